//go:build !js

package websocket

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"

	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/internal/listen"
)

// Listen serves wss:// on a TCP address, at every path, until the server is closed. It
// returns the address that it got.
func Listen(server *transport.Server, address string, cfg Config) (net.Addr, error) {
	if err := listen.CheckTLS(cfg.TLS); err != nil {
		return nil, err
	}
	if cfg.Forwarded != nil {
		return nil, fmt.Errorf("%w: behind a proxy, use websocket.Handler", transport.ErrConfig)
	}
	handler, err := Handler(server, cfg)
	if err != nil {
		return nil, err
	}
	socket, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	gate := server.Gate()
	settings := gate.Config()
	admitting := &listener{Listener: socket, gate: gate}
	web := &http.Server{
		Handler:        handler,
		ReadTimeout:    settings.HandshakeTimeout,
		WriteTimeout:   settings.HandshakeTimeout,
		MaxHeaderBytes: 16 << 10,
		ErrorLog:       slog.NewLogLogger(settings.Logger.Handler(), slog.LevelDebug),
		ConnContext: func(ctx context.Context, c net.Conn) context.Context {
			return context.WithValue(ctx, ticketKey{}, tcpUnder(c).(*admitted).ticket)
		},
		ConnState: func(c net.Conn, state http.ConnState) {
			if state == http.StateClosed {
				tcpUnder(c).(*admitted).ticket.Fail(errors.New("websocket: closed before the upgrade"))
			}
			if state == http.StateClosed || state == http.StateHijacked {
				admitting.running.Done()
			}
		},
	}
	// A ticket is good for one request.
	web.SetKeepAlivesEnabled(false)
	secure := cfg.TLS.Clone()
	secure.NextProtos = []string{"http/1.1"}
	admitting.running.Go(func() {
		if err := web.Serve(tls.NewListener(admitting, secure)); !errors.Is(err, http.ErrServerClosed) {
			settings.Logger.Error("the websocket listener failed", "error", err)
		}
	})
	return socket.Addr(), gate.OnClose(func() {
		web.Close()
		admitting.running.Wait()
	})
}

type ticketKey struct{}

// listener admits each connection before its TLS handshake.
type listener struct {
	net.Listener
	gate    *transport.Gate
	running sync.WaitGroup // the accepting goroutine, and each connection until its upgrade
}

type admitted struct {
	net.Conn
	ticket *transport.Ticket
}

func (l *listener) Accept() (net.Conn, error) {
	for {
		c, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		ticket, err := l.gate.Admit(listen.AddrPort(c.RemoteAddr().String()))
		if err == nil {
			l.running.Add(1)
			return &admitted{c, ticket}, nil
		}
		c.Close()
	}
}
