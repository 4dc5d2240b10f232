package server

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/replicate"
)

// What one client can cost the server.
const (
	maxSockets      = 2 * game.Seats // so that everyone can reconnect at once
	maxMessageBytes = 2048
	messageRate     = 4 * game.TickRate // a second; a faster client is read no faster
	helloTimeout    = 10 * time.Second
	socketTimeout   = 30 * time.Second // for any one read or write after that
)

// statusTakenOver tells a page not to reconnect, or two pages would fight over a seat for ever.
const statusTakenOver websocket.StatusCode = 4000

var errBadMessage = errors.New("bad message")

// Server runs one game for any clients that connect to it.
type Server struct {
	sockets                     chan struct{} // holds a value for each open socket
	helloTimeout, socketTimeout time.Duration

	mu   sync.Mutex
	room *room
}

// New returns a server, which stands still until [Server.Run].
func New(cfg Config) (*Server, error) {
	r, err := newRoom(cfg)
	if err != nil {
		return nil, err
	}
	return &Server{room: r, sockets: make(chan struct{}, maxSockets), helloTimeout: helloTimeout, socketTimeout: socketTimeout}, nil
}

// Run ticks the game until ctx ends, and then returns nil.
func (s *Server) Run(ctx context.Context) error {
	ticker := time.NewTicker(game.Tick / 4)
	defer ticker.Stop()
	// Clients count on a steady tick rate, so ticks missed on a busy machine are made up.
	steps := clientutils.NewFixedTimestep(clientutils.TimestepConfig{Step: game.Tick})
	for last := time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		now := time.Now()
		for range steps.Advance(now.Sub(last)) {
			if err := s.withRoom(func(r *room) error { return r.tick(r.now + game.Tick) }); err != nil {
				return err
			}
		}
		last = now
	}
}

func (s *Server) withRoom(f func(*room) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return f(s.room)
}

// ServeHTTP plays the game over a WebSocket, until it closes or the request's context ends.
func (s *Server) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	select {
	case s.sockets <- struct{}{}:
		defer func() { <-s.sockets }()
	default:
		http.Error(w, "too many connections", http.StatusServiceUnavailable)
		return
	}
	conn, err := websocket.Accept(w, req, nil) // by default, it refuses pages of any other origin
	if err != nil {
		return // Accept has answered
	}
	conn.SetReadLimit(maxMessageBytes)
	hangUp(conn, s.converse(req.Context(), conn))
}

func (s *Server) converse(ctx context.Context, conn *websocket.Conn) error {
	m, err := read(ctx, conn, s.helloTimeout)
	if err != nil {
		return err
	}
	var hello game.Hello
	if !m.text || json.Unmarshal(m.data, &hello) != nil {
		return errBadMessage
	}
	var g *guest
	if err := s.withRoom(func(r *room) (err error) { g, err = r.join(hello); return err }); err != nil {
		return err
	}

	var writer sync.WaitGroup
	defer writer.Wait()
	writer.Go(func() { hangUp(conn, s.speak(ctx, conn, g)) })
	err = s.listen(ctx, conn, g)
	return s.withRoom(func(r *room) error {
		r.leave(g, err) // which stops the writer
		return err
	})
}

// listen hands the room each message, until one is bad or the socket fails.
func (s *Server) listen(ctx context.Context, conn *websocket.Conn, g *guest) error {
	limiter := rate.NewLimiter(messageRate, messageRate)
	for {
		if err := limiter.Wait(ctx); err != nil {
			return err
		}
		m, err := read(ctx, conn, s.socketTimeout)
		if err != nil {
			return err
		}
		if err := s.withRoom(func(r *room) error { return r.receive(g, m) }); err != nil {
			return err
		}
	}
}

// receive takes an acknowledgement with its inputs, or new settings.
func (r *room) receive(g *guest, m message) error {
	if m.text {
		var settings game.Settings
		if json.Unmarshal(m.data, &settings) != nil {
			return errBadMessage
		}
		r.configure(g, settings)
		return nil
	}
	err := g.viewer.Receive(m.data)
	if err == nil || errors.Is(err, replicate.ErrStale) || errors.Is(err, replicate.ErrNoViewer) {
		return nil // a dismissed guest's writer is already hanging up, with the true reason
	}
	return errBadMessage
}

// speak empties the guest's outbox, until it is dismissed or the socket fails.
func (s *Server) speak(ctx context.Context, conn *websocket.Conn, g *guest) error {
	for {
		select {
		case why := <-g.dismissed:
			return why
		case m := <-g.outbox:
			if err := write(ctx, conn, m, s.socketTimeout); err != nil {
				return err
			}
		}
	}
}

func read(ctx context.Context, conn *websocket.Conn, timeout time.Duration) (message, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	kind, data, err := conn.Read(ctx)
	return message{data: data, text: kind == websocket.MessageText}, err
}

func write(ctx context.Context, conn *websocket.Conn, m message, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if m.text {
		return conn.Write(ctx, websocket.MessageText, m.data)
	}
	return conn.Write(ctx, websocket.MessageBinary, m.data)
}

// hangUp closes a socket, with a reason if the client can use one. The first call wins.
func hangUp(conn *websocket.Conn, why error) {
	switch {
	case errors.Is(why, errTakenOver):
		conn.Close(statusTakenOver, why.Error())
	case errors.Is(why, errFull), errors.Is(why, errBehind):
		conn.Close(websocket.StatusTryAgainLater, why.Error())
	case errors.Is(why, errBadMessage):
		conn.Close(websocket.StatusPolicyViolation, why.Error())
	default:
		_ = conn.CloseNow()
	}
}
