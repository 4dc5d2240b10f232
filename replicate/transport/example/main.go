//go:build !js

// Example runs a secure server on loopback, and visits it by each carrier, and once with
// a token that has expired.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/dtls"
	"github.com/earshot-go/earshot/replicate/transport/websocket"
	"github.com/earshot-go/earshot/replicate/transport/webtransport"
)

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer) error {
	secure, pin, err := transport.SelfSigned()
	if err != nil {
		return err
	}
	key := make([]byte, 32)
	rand.Read(key)

	const anyPort = "127.0.0.1:0"
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	ready, served := make(chan addresses), make(chan error)
	go func() { served <- serve(ctx, addresses{anyPort, anyPort, anyPort}, secure, key, ready) }()
	select {
	case at := <-ready:
		err = visitAll(out, at, transport.Trust{Pins: []transport.Pin{pin}}, key)
		stop()
		return errors.Join(err, <-served)
	case err := <-served:
		return err
	}
}

func visitAll(out io.Writer, at addresses, trust transport.Trust, key []byte) error {
	udp := dtls.Dialer(at.dtls, trust)
	quic := webtransport.Dialer("https://"+at.webtransport, trust)
	tcp := websocket.Dialer("wss://"+at.websocket, trust)
	for _, visitor := range []struct {
		name string
		life time.Duration
		dial transport.Dialer
	}{{"ann", time.Minute, udp}, {"bob", time.Minute, quic}, {"cat", time.Minute, tcp}, {"dan", -time.Minute, udp}} {
		token, err := signToken(key, visitor.name, visitor.life)
		if err != nil {
			return err
		}
		report, err := visit(visitor.name, token, visitor.dial)
		if cause, ok := errors.AsType[*transport.CloseError](err); ok && cause.Reason == transport.Refused {
			report = visitor.name + " was told: " + cause.Text
		} else if err != nil {
			return err
		}
		fmt.Fprintln(out, report)
	}
	return nil
}
