//go:build js && wasm

package main

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"syscall/js"

	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/websocket"
	"github.com/earshot-go/earshot/replicate/transport/webtransport"
)

// token lasts as long as the tab, so that a reload returns to the same seat.
func token() string {
	storage := js.Global().Get("sessionStorage")
	if !storage.Get("token").Truthy() {
		storage.Set("token", rand.Text())
	}
	return storage.Get("token").String()
}

// dialers returns the ways to the page's own server, best first.
func dialers() []transport.Dialer {
	location := js.Global().Get("location")
	socket := websocket.Dialer(strings.Replace(location.Get("origin").String(), "http", "ws", 1)+"/play", transport.Trust{})
	if js.Global().Get("URLSearchParams").New(location.Get("search")).Call("has", websocket.Name).Bool() {
		return []transport.Dialer{socket}
	}
	datagrams := func(ctx context.Context) (transport.Conn, error) {
		trust, err := fetchTrust(ctx) // each time, since a restarted server has a new certificate
		if err != nil {
			return transport.Conn{}, err
		}
		return webtransport.Dialer("https://"+location.Get("host").String()+"/play", trust)(ctx)
	}
	return []transport.Dialer{datagrams, socket}
}

// fetchTrust asks the page's server for its pin, which is empty if an authority signed its certificate.
func fetchTrust(ctx context.Context) (transport.Trust, error) {
	answer := make(chan js.Value, 1)
	var done js.Func
	done = js.FuncOf(func(_ js.Value, args []js.Value) any {
		answer <- args[0]
		done.Release()
		return nil
	})
	js.Global().Call("arenaPin").Call("then", done, done)
	select {
	case <-ctx.Done():
		return transport.Trust{}, ctx.Err()
	case text := <-answer:
		if text.Type() != js.TypeString {
			return transport.Trust{}, errors.New("the pin could not be fetched")
		}
		if text.String() == "" {
			return transport.Trust{}, nil
		}
		pin, err := transport.ParsePin(text.String())
		return transport.Trust{Pins: []transport.Pin{pin}}, err
	}
}
