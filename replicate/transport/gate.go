package transport

import (
	"context"
	"fmt"
	"log/slog"
	"net/netip"
	"sync"
	"time"
)

// Gate is a server as its carriers see it. Any goroutine may use it.
//
// For each client a carrier calls [Gate.Admit], does its own handshake, and then calls
// [Ticket.Serve], or [Ticket.Fail] if the handshake failed.
type Gate struct {
	cfg      *Config
	links    *linkConfig
	requests chan *request // for Server.Receive

	ctx     context.Context // ends when the server closes
	cancel  context.CancelFunc
	serving sync.WaitGroup

	mu          sync.Mutex // guards the rest, and orders serving.Add before cancel
	handshakes  int
	connections int
	byAddress   map[netip.Prefix]int
	closers     []func()
}

func newGate(cfg *Config, links *linkConfig) *Gate {
	g := &Gate{cfg: cfg, links: links, requests: make(chan *request, cfg.MaxHandshakes), byAddress: map[netip.Prefix]int{}}
	g.ctx, g.cancel = context.WithCancel(context.Background())
	return g
}

// Config returns the server's configuration, with its defaults filled in.
func (g *Gate) Config() Config { return *g.cfg }

// Admit counts a new connection against the server's limits, or fails with [ErrBusy] or
// [ErrClosed]. Call it before any costly handshake, but only once the client has proved
// that it receives at that address. The zero address has no limit of its own.
func (g *Gate) Admit(remote netip.AddrPort) (*Ticket, error) {
	if err := g.reserve(network(remote)); err != nil {
		g.Reject(remote, err)
		return nil, err
	}
	return newTicket(g, remote), nil
}

// Reject counts and logs a client that a carrier turned away without a ticket.
func (g *Gate) Reject(remote netip.AddrPort, err error) {
	g.links.counters.rejected.Add(1)
	g.cfg.Logger.LogAttrs(g.ctx, slog.LevelDebug, "connection rejected", slog.Any("remote", remote), slog.Any("error", err))
}

// OnClose has [Server.Close] call stop, once every connection has ended. It should close
// the carrier's sockets and wait for its goroutines. If the server is already closed,
// OnClose calls it now and returns [ErrClosed].
func (g *Gate) OnClose(stop func()) error {
	g.mu.Lock()
	closed := g.ctx.Err() != nil
	if !closed {
		g.closers = append(g.closers, stop)
	}
	g.mu.Unlock()
	if closed {
		stop()
		return ErrClosed
	}
	return nil
}

// network returns the addresses that count as one client's.
func network(remote netip.AddrPort) netip.Prefix {
	addr := remote.Addr().Unmap()
	prefix, _ := addr.Prefix(min(addr.BitLen(), 64)) // that length suits any address
	return prefix
}

func (g *Gate) reserve(from netip.Prefix) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.ctx.Err() != nil:
		return ErrClosed
	case g.handshakes >= g.cfg.MaxHandshakes:
		return fmt.Errorf("%w: %d are in a handshake", ErrBusy, g.handshakes)
	case from.IsValid() && g.byAddress[from] >= g.cfg.MaxPerAddress:
		return fmt.Errorf("%w: %d from %v", ErrBusy, g.byAddress[from], from)
	}
	g.handshakes++
	g.connections++
	g.byAddress[from]++
	return nil
}

func (g *Gate) endHandshake() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.handshakes--
}

// release undoes reserve. A connection counts against its address for at least a second,
// which caps how many the address can begin in one.
func (g *Gate) release(from netip.Prefix, age time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.connections--
	if age >= time.Second {
		g.forget(from)
		return
	}
	time.AfterFunc(time.Second-age, func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.forget(from)
	})
}

func (g *Gate) forget(from netip.Prefix) {
	g.byAddress[from]--
	if g.byAddress[from] == 0 {
		delete(g.byAddress, from)
	}
}

// enter adds to serving, unless the server is closed.
func (g *Gate) enter() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.ctx.Err() != nil {
		return false
	}
	g.serving.Add(1)
	return true
}

// close ends every connection, and then the carriers.
func (g *Gate) close() {
	g.mu.Lock()
	g.cancel()
	closers := g.closers
	g.closers = nil
	g.mu.Unlock()

	g.serving.Wait()
	for _, stop := range closers {
		stop()
	}
}
