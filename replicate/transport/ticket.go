package transport

import (
	"context"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Ticket is one connection's place within a server's limits. It is held until
// [Ticket.Serve] returns or [Ticket.Fail] is called.
type Ticket struct {
	gate           *Gate
	remote         netip.AddrPort
	packets, bytes *rate.Limiter

	ctx          context.Context
	endHandshake func()
	released     sync.Once
	admitted     time.Time
}

func newTicket(g *Gate, remote netip.AddrPort) *Ticket {
	ctx, cancel := context.WithTimeout(g.ctx, g.cfg.HandshakeTimeout)
	return &Ticket{
		gate: g, remote: remote, ctx: ctx, admitted: time.Now(),
		packets: rate.NewLimiter(rate.Limit(g.cfg.PacketsPerSecond), g.cfg.PacketsPerSecond),
		bytes:   rate.NewLimiter(rate.Limit(g.cfg.BytesPerSecond), g.cfg.BytesPerSecond),
		endHandshake: sync.OnceFunc(func() {
			cancel()
			g.endHandshake()
		}),
	}
}

// Context bounds the carrier's handshake. It ends after [Config.HandshakeTimeout], when
// the server closes, or when the client has its seat.
func (t *Ticket) Context() context.Context { return t.ctx }

// Fail gives the ticket back, and counts and logs the error. After [Ticket.Serve] has
// returned, or another Fail, it does nothing.
func (t *Ticket) Fail(err error) {
	t.released.Do(func() {
		t.gate.Reject(t.remote, err)
		t.release()
	})
}

func (t *Ticket) release() {
	t.endHandshake()
	t.gate.release(network(t.remote), time.Since(t.admitted))
}

// Serve runs a connection, and returns once it is closed.
func (t *Ticket) Serve(conn Conn) {
	if !t.gate.enter() {
		conn.Close(Shutdown)
		t.Fail(ErrClosed)
		return
	}
	defer t.gate.serving.Done()
	defer t.released.Do(t.release)
	(&session{ticket: t, link: newLink(conn, t.gate.links)}).run()
}

// Charge counts one packet of some bytes against the connection's rates, and returns
// for how long its reader should pause. Frames are counted already: this is for a
// reliable carrier's own traffic, such as pings.
func (t *Ticket) Charge(bytes int) time.Duration {
	now := time.Now()
	pause := max(t.packets.ReserveN(now, 1).DelayFrom(now), t.bytes.ReserveN(now, min(bytes, t.bytes.Burst())).DelayFrom(now))
	if pause > 0 {
		t.gate.links.counters.limited.Add(1)
	}
	return pause
}

// allow is Charge for a datagram, which is dropped if it is over a rate.
func (t *Ticket) allow(bytes int) bool {
	now := time.Now()
	allowed := t.packets.AllowN(now, 1) && t.bytes.AllowN(now, bytes)
	if !allowed {
		t.gate.links.counters.limited.Add(1)
	}
	return allowed
}
