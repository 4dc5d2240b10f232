//go:build !js

package websocket

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/internal/listen"
	"github.com/earshot-go/earshot/replicate/transport/internal/origin"
)

// Config configures the server's end.
type Config struct {
	// TLS holds the certificate. [Listen] requires it, and [Handler] does not use it.
	TLS *tls.Config
	// Origins are the pages that may connect, besides those on the host and port that is
	// dialled: patterns of [path.Match], such as "*.example.com" or "https://example.com:8443".
	Origins []string
	// Forwarded is for a [Handler] behind a proxy that ends TLS. It returns the client's
	// address, as that proxy reports it. Without it, a request that is not encrypted is
	// refused unless it comes from loopback.
	Forwarded func(r *http.Request) (netip.AddrPort, error)
}

// Handler returns a handler that connects clients to a server, for a game that has an
// HTTP server of its own. The limits on handshakes then begin at the request, and what
// comes before it is for that server to bound.
func Handler(server *transport.Server, cfg Config) (http.Handler, error) {
	if err := origin.Validate(cfg.Origins); err != nil {
		return nil, fmt.Errorf("%w: %w", transport.ErrConfig, err)
	}
	return &handler{server.Gate(), cfg}, nil
}

type handler struct {
	gate *transport.Gate
	cfg  Config
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	remote, err := h.remote(r)
	if err == nil {
		err = origin.Check(r, h.cfg.Origins)
	}
	if err != nil {
		h.gate.Reject(remote, err)
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	ticket, admitted := r.Context().Value(ticketKey{}).(*transport.Ticket)
	if !admitted {
		ticket, err = h.gate.Admit(remote)
	}
	if err != nil {
		http.Error(w, "the server is busy", http.StatusServiceUnavailable)
		return
	}
	serve(w, r, ticket, remote)
}

func (h *handler) remote(r *http.Request) (netip.AddrPort, error) {
	if h.cfg.Forwarded != nil {
		return h.cfg.Forwarded(r)
	}
	remote := listen.AddrPort(r.RemoteAddr)
	if r.TLS == nil && !remote.Addr().IsLoopback() {
		return remote, errors.New("the connection is not encrypted")
	}
	return remote, nil
}

func serve(w http.ResponseWriter, r *http.Request, ticket *transport.Ticket, remote netip.AddrPort) {
	m := &metered{ResponseWriter: w, ticket: ticket}
	socket, err := websocket.Accept(m, r, &websocket.AcceptOptions{
		InsecureSkipVerify: true, // of the origin, which has been checked
		OnPingReceived:     func(context.Context, []byte) bool { m.charge(0); return true },
		OnPongReceived:     func(context.Context, []byte) { m.charge(0) },
	})
	if err != nil {
		ticket.Fail(err)
		return
	}
	c := &conn{socket: socket, raw: m.raw}
	carrier := c.carrier(remote)
	carrier.Read = func() ([]byte, error) {
		frame, err := c.read()
		m.explain(len(frame))
		return frame, err
	}
	ticket.Serve(carrier)
}

// metered hijacks a connection, and charges the client for what it sends that is no
// frame: pings, pongs and empty fragments.
type metered struct {
	http.ResponseWriter
	raw         net.Conn
	ticket      *transport.Ticket
	unexplained atomic.Int64 // bytes read, less those of frames
}

func (m *metered) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	raw, buffers, err := http.NewResponseController(m.ResponseWriter).Hijack()
	m.raw = raw
	return meteredConn{raw, m}, buffers, err
}

func (m *metered) charge(bytes int) { time.Sleep(m.ticket.Charge(bytes)) }

func (m *metered) explain(frame int) {
	const clientHeader = 8
	if m.unexplained.Add(-int64(frame+clientHeader)) < 0 {
		m.unexplained.Store(0)
	}
}

type meteredConn struct {
	net.Conn
	meter *metered
}

func (c meteredConn) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	if c.meter.unexplained.Add(int64(n)) > 2*frameLimit {
		c.meter.unexplained.Add(-int64(n))
		c.meter.charge(n)
	}
	return n, err
}
