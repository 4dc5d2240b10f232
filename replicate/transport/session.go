package transport

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/earshot-go/earshot/replicate/transport/internal/frame"
)

// session is the server's end of one connection, off the tick's goroutine. It takes the
// client's Join or Resume, has the token checked, and asks [Server.Receive] for a seat.
type session struct {
	*link
	ticket *Ticket

	asked     bool // a Join or a Resume has come; only the reader uses it
	login     sync.WaitGroup
	welcome   atomic.Pointer[frame.Frame]
	confirmed atomic.Bool // the client has shown that it has the Welcome
}

// request is a session's wish for a seat.
type request struct {
	session *session
	hello   frame.Frame // a Join or a Resume, without its body
	grant   Grant       // for a Join
}

func (s *session) run() {
	gate := s.ticket.gate
	defer context.AfterFunc(gate.ctx, func() { s.end(because(Shutdown, "")) })()
	defer context.AfterFunc(s.ticket.ctx, s.expire)()
	s.link.run(s.allow, s.handle)
	s.login.Wait()
}

// expire ends a session whose handshake has run out of time.
func (s *session) expire() {
	if errors.Is(s.ticket.ctx.Err(), context.DeadlineExceeded) {
		s.refuse(because(Timeout, "the login took too long"))
	}
}

// allow keeps the client to its rates.
func (s *session) allow(bytes int) bool {
	if !s.conn.Reliable {
		return s.ticket.allow(bytes)
	}
	if pause := s.ticket.Charge(bytes); pause > 0 {
		select {
		case <-time.After(pause):
		case <-s.aborted:
		}
	}
	return true
}

func (s *session) handle(f frame.Frame) {
	switch f.Type {
	case frame.Join, frame.Resume:
		s.hello(f)
	case frame.Packet, frame.Ping, frame.Pong:
		if s.welcome.Load() == nil {
			s.refuse(because(Protocol, "a connection begins with Join or Resume"))
			return
		}
		s.confirmed.Store(true)
		s.play(f)
	}
}

// hello takes the first Join or Resume. It answers a repeat with the Welcome, or until
// there is one, with a sign of life.
func (s *session) hello(f frame.Frame) {
	switch welcome := s.welcome.Load(); {
	case welcome != nil:
		s.send(welcome)
	case s.asked:
		s.send(&frame.Frame{Type: frame.Pong})
	default:
		s.asked = true
		token := string(f.Body)
		f.Body = nil
		s.login.Go(func() { s.ask(&request{session: s, hello: f}, token) })
	}
}

func (s *session) ask(r *request, token string) {
	if r.hello.Type == frame.Join {
		var err error
		r.grant, err = s.ticket.gate.cfg.Authenticate(s.ticket.ctx, Login{Token: token, Carrier: s.conn.Carrier, Remote: s.conn.Remote})
		if s.ticket.ctx.Err() != nil {
			return // the session is ending for that reason
		}
		if err != nil {
			s.refuse(refusal(err))
			return
		}
	}
	select {
	case s.ticket.gate.requests <- r:
	case <-s.ending:
	}
}

// refusal is what a client is told of an error from [Config.Authenticate].
func refusal(err error) *CloseError {
	if own, ok := errors.AsType[*CloseError](err); ok && own.Reason == Refused {
		return because(Refused, own.Text)
	}
	return &CloseError{Reason: Refused, Text: "the token was not accepted", Err: err}
}

func (s *session) refuse(cause *CloseError) {
	gate := s.ticket.gate
	gate.links.counters.refused.Add(1)
	gate.cfg.Logger.LogAttrs(gate.ctx, slog.LevelDebug, "login refused",
		slog.String("carrier", s.conn.Carrier), slog.Any("remote", s.conn.Remote), slog.Any("cause", cause))
	s.end(cause)
}

// seat tells the client that it has its seat.
func (s *session) seat(format int, secret frame.Secret) {
	welcome := &frame.Frame{Type: frame.Welcome, Format: uint8(format), Secret: secret}
	s.ticket.endHandshake()
	s.welcome.Store(welcome)
	s.send(welcome)
	s.seated.Store(true)
}
