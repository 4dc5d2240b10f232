//go:build !js

package webtransport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/internal/listen"
	"github.com/earshot-go/earshot/replicate/transport/internal/origin"
)

// Config configures the server's end.
type Config struct {
	// TLS holds the certificate, and is required.
	TLS *tls.Config
	// Origins are the pages that may connect, besides those on the host and port that is
	// dialled: patterns of [path.Match], such as "*.example.com" or "https://example.com:8443".
	Origins []string
}

// Listen serves WebTransport on a UDP address, at every path, until the server is closed.
// It returns the address that it got.
func Listen(server *transport.Server, address string, cfg Config) (net.Addr, error) {
	if err := listen.CheckTLS(cfg.TLS); err != nil {
		return nil, err
	}
	if err := origin.Validate(cfg.Origins); err != nil {
		return nil, fmt.Errorf("%w: %w", transport.ErrConfig, err)
	}
	socket, err := net.ListenPacket("udp", address)
	if err != nil {
		return nil, err
	}
	l := &listener{gate: server.Gate(), origins: cfg.Origins, socket: socket}
	// Each client must answer a Retry, so an address is proved before it costs any state.
	l.quic = &quic.Transport{Conn: socket, VerifySourceAddress: func(net.Addr) bool { return true }, ConnContext: l.admit}
	l.web = &webtransport.Server{
		H3:                &http3.Server{Handler: l, MaxHeaderBytes: 16 << 10},
		CheckOrigin:       func(*http.Request) bool { return true }, // ServeHTTP does
		ReorderingTimeout: l.gate.Config().HandshakeTimeout,
	}
	accepting, err := l.quic.ListenEarly(http3.ConfigureTLSConfig(cfg.TLS), quicConfig(l.gate.Config().HandshakeTimeout))
	if err != nil {
		socket.Close()
		return nil, err
	}
	l.running.Go(func() { l.accept(accepting) })
	return socket.LocalAddr(), l.gate.OnClose(l.close)
}

type listener struct {
	gate    *transport.Gate
	origins []string
	socket  net.PacketConn
	quic    *quic.Transport
	web     *webtransport.Server
	running sync.WaitGroup
}

// admission is a QUIC connection's ticket, which goes to whoever claims it first: its
// session, its deadline or its end.
type admission struct {
	ticket  *transport.Ticket
	conn    *quic.Conn // set before any request is served
	claimed atomic.Bool
}

type admissionKey struct{}

// fail gives back a ticket that is unclaimed, and reports whether it was.
func (a *admission) fail(err error) bool {
	first := a.claimed.CompareAndSwap(false, true)
	if first {
		a.ticket.Fail(err)
	}
	return first
}

func (l *listener) admit(ctx context.Context, client *quic.ClientInfo) (context.Context, error) {
	ticket, err := l.gate.Admit(listen.AddrPort(client.RemoteAddr.String()))
	if err != nil {
		return nil, err
	}
	a := &admission{ticket: ticket}
	context.AfterFunc(ctx, func() { a.fail(context.Cause(ctx)) })
	return context.WithValue(ctx, admissionKey{}, a), nil
}

func (l *listener) accept(from *quic.EarlyListener) {
	for {
		c, err := from.Accept(context.Background())
		if err != nil {
			if !errors.Is(err, quic.ErrTransportClosed) && !errors.Is(err, quic.ErrServerClosed) {
				l.gate.Config().Logger.Error("the webtransport listener failed", "error", err)
			}
			return
		}
		l.running.Go(func() { l.serve(c) })
	}
}

func (l *listener) serve(c *quic.Conn) {
	a := c.Context().Value(admissionKey{}).(*admission)
	a.conn = c
	defer context.AfterFunc(a.ticket.Context(), func() {
		if a.fail(a.ticket.Context().Err()) {
			hangUp(c, "no session was opened")
		}
	})()
	if err := l.web.ServeQUICConn(c); err != nil {
		a.fail(err)
	}
	hangUp(c, "")
}

// ServeHTTP opens a connection's one session. A connection whose request is refused keeps
// its ticket until it closes, or its time is up.
func (l *listener) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a := r.Context().Value(admissionKey{}).(*admission)
	if err := origin.Check(r, l.origins); err != nil {
		l.gate.Config().Logger.Debug("request refused", "remote", r.RemoteAddr, "error", err)
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	session, err := l.web.Upgrade(w, r)
	if err != nil {
		http.Error(w, "this is a game's WebTransport endpoint", http.StatusBadRequest)
		return
	}
	if a.claimed.CompareAndSwap(false, true) {
		a.ticket.Serve(carrier(session, a.conn))
	}
}

func (l *listener) close() {
	l.web.Close()
	l.quic.Close()
	l.socket.Close()
	l.running.Wait()
}
