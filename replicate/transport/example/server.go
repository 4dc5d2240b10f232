//go:build !js

package main

import (
	"context"
	"crypto/tls"
	"errors"
	"time"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/dtls"
	"github.com/earshot-go/earshot/replicate/transport/websocket"
	"github.com/earshot-go/earshot/replicate/transport/webtransport"
)

// addresses has a host and port for each carrier.
type addresses struct{ dtls, webtransport, websocket string }

// serve runs the game until the context ends. It sends ready the addresses that it got.
func serve(ctx context.Context, at addresses, secure *tls.Config, key []byte, ready chan<- addresses) error {
	world, err := replicate.NewServer(schema, replicate.Config{TickRate: 30})
	if err != nil {
		return err
	}
	server, err := transport.NewServer(world, transport.Config{Authenticate: checkToken(key)})
	if err != nil {
		return err
	}
	defer server.Close()
	udp, err1 := dtls.Listen(server, at.dtls, dtls.Config{TLS: secure})
	quic, err2 := webtransport.Listen(server, at.webtransport, webtransport.Config{TLS: secure})
	tcp, err3 := websocket.Listen(server, at.websocket, websocket.Config{TLS: secure})
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	ready <- addresses{udp.String(), quic.String(), tcp.String()}

	game, began := newGame(world), time.Now()
	for ticks := time.Tick(time.Second / 30); ctx.Err() == nil; <-ticks {
		now := time.Since(began)
		if err := game.update(server.Receive(now)); err != nil {
			return err
		}
		world.Tick(now)
		world.Serve(0, server.Send)
	}
	return nil
}
