package transport

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport/internal/frame"
)

// Server connects clients to the viewers of a world. It listens on nothing until it is
// passed to a carrier.
//
// [Server.Gate] and [Server.Stats] are for any goroutine. The rest uses the world, and
// is for the tick's.
type Server struct {
	world *replicate.Server
	cfg   Config
	links linkConfig
	gate  *Gate

	peers    []*Peer // in the order they joined
	byViewer map[*replicate.Viewer]*Peer
	secrets  secrets
	left     []*Peer // reported by the last Receive, with viewers still open
	kicked   []*Peer // whose secrets still fetch the reason, oldest first
	events   []Event
}

// NewServer returns a server for a world, which may have other viewers as well.
func NewServer(world *replicate.Server, cfg Config) (*Server, error) {
	if world == nil {
		return nil, fmt.Errorf("%w: the world is nil", ErrConfig)
	}
	if err := cfg.resolve(); err != nil {
		return nil, err
	}
	s := &Server{
		world: world, cfg: cfg, byViewer: map[*replicate.Viewer]*Peer{}, secrets: secrets{},
		links: linkConfig{timeout: cfg.Timeout, queueBytes: cfg.QueueBytes, began: time.Now()},
	}
	s.gate = newGate(&s.cfg, &s.links)
	return s, nil
}

// Gate returns what a carrier needs of the server.
func (s *Server) Gate() *Gate { return s.gate }

// Receive gives each viewer the packets that have arrived, calls its
// [replicate.Viewer.Dispatch], and seats the clients that wait. Call it at the start of
// each tick, with the time that [replicate.Server.Tick] will be given. The events are
// valid until the next call.
func (s *Server) Receive(now time.Duration) []Event {
	clear(s.events)
	s.events = s.events[:0]
	if s.gate.ctx.Err() != nil {
		return nil
	}
	own := s.links.now()
	s.closeLeft()
	s.forgetKicks(own)
	for _, p := range s.peers {
		s.attend(p, own, now)
	}
	for _, p := range s.peers {
		if p.ended != nil {
			s.retire(p, own)
		}
	}
	s.peers = slices.DeleteFunc(s.peers, func(p *Peer) bool { return p.ended != nil })
	for range len(s.gate.requests) {
		s.answer(<-s.gate.requests)
	}
	return s.events
}

// attend brings a seat up to date. The time is given on the links' clock and the game's.
func (s *Server) attend(p *Peer, own, now time.Duration) {
	var closed *CloseError
	if session := p.session; session != nil {
		closed = session.cause.Load() // first, so that nothing that came before it is missed
		if session.confirmed.Load() {
			s.secrets.acknowledge(p)
		}
		for b, arrived := range session.in.take() {
			s.countBad(p.viewer.ReceiveAt(b[frame.Header:], now-max(own-arrived, 0)))
		}
	}
	if p.ended == nil {
		err := p.viewer.Dispatch()
		if errors.Is(err, replicate.ErrNoViewer) {
			p.Kick("")
		}
		s.countBad(err)
	}
	if closed != nil && p.ended == nil {
		s.drop(p, closed, own)
	}
	if p.dropped != nil && own >= p.expires {
		p.end(p.dropped)
	}
}

func (s *Server) countBad(err error) {
	if err != nil && !errors.Is(err, replicate.ErrStale) && !errors.Is(err, replicate.ErrNoViewer) {
		s.links.counters.badPackets.Add(1)
	}
}

// drop holds or ends a seat whose connection has closed.
func (s *Server) drop(p *Peer, cause *CloseError, own time.Duration) {
	if cause.Remote && !cause.Reason.resumable() && cause.Reason != Protocol {
		cause = &CloseError{Reason: Quit, Text: cause.Text, Remote: true} // the others are not a client's to give
	}
	if !cause.Reason.resumable() || s.cfg.Grace < 0 {
		p.end(cause)
		return
	}
	p.session, p.dropped, p.expires = nil, cause, own+s.cfg.Grace
	s.report(Dropped, p, cause)
}

// retire reports a seat that has ended.
func (s *Server) retire(p *Peer, own time.Duration) {
	if p.ended.Reason == Kicked {
		p.expires = own + s.cfg.Timeout + s.cfg.Grace
		s.kicked = append(s.kicked, p)
	} else {
		s.secrets.forget(p)
	}
	s.left = append(s.left, p)
	s.report(Left, p, p.ended)
}

func (s *Server) closeLeft() {
	for _, p := range s.left {
		delete(s.byViewer, p.viewer)
		p.viewer.Close()
	}
	clear(s.left)
	s.left = s.left[:0]
}

func (s *Server) forgetKicks(own time.Duration) {
	for len(s.kicked) > 0 && own >= s.kicked[0].expires {
		s.secrets.forget(s.kicked[0])
		s.kicked[0], s.kicked = nil, s.kicked[1:]
	}
}

func (s *Server) report(kind EventKind, p *Peer, cause *CloseError) {
	s.links.counters.events[kind].Add(1)
	s.events = append(s.events, Event{Kind: kind, Peer: p, Carrier: p.carrier, Cause: cause})
	attrs := []slog.Attr{slog.String("subject", p.Subject()), slog.String("carrier", p.carrier), slog.Any("remote", p.remote)}
	if cause != nil {
		attrs = append(attrs, slog.Any("cause", cause))
	}
	s.cfg.Logger.LogAttrs(s.gate.ctx, slog.LevelInfo, "client "+kind.String(), attrs...)
}

// Send queues a copy of a viewer's packet for its client, and never blocks. Pass it to
// [replicate.Server.Serve]. It ignores a viewer that has no connection, or is not this
// server's.
func (s *Server) Send(viewer *replicate.Viewer, packet []byte) {
	if p := s.byViewer[viewer]; p != nil && p.session != nil && len(packet) > 0 {
		p.session.send(&frame.Frame{Type: frame.Packet, Body: packet})
	}
}

// Peer returns the seat that a viewer belongs to, as for the sender of a message.
func (s *Server) Peer(viewer *replicate.Viewer) (*Peer, bool) {
	p, ok := s.byViewer[viewer]
	return p, ok
}

// Stats describes the server.
func (s *Server) Stats() Stats {
	stats := s.links.counters.stats()
	s.gate.mu.Lock()
	defer s.gate.mu.Unlock()
	stats.Connections, stats.Handshakes = s.gate.connections, s.gate.handshakes
	if s.gate.ctx.Err() == nil && stats.Joined > stats.Left {
		stats.Seats = int(stats.Joined - stats.Left)
	}
	return stats
}

// Close tells every client that the server is shutting down, closes the seats' viewers
// and the carriers, and waits for their goroutines. A client that does not answer delays
// it by up to about two seconds. It reports no events, and closing twice does nothing.
func (s *Server) Close() {
	s.gate.close()
	for _, p := range s.peers {
		p.end(because(Shutdown, ""))
	}
	s.left = append(s.left, s.peers...)
	s.closeLeft()
	s.peers, s.kicked, s.secrets = nil, nil, nil
}
