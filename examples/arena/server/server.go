package server

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
)

const (
	// maxViewers lets every page have its two connections, and be reloaded at once.
	maxViewers = 4 * game.Seats
	// FrameRate is the most frames a second that are taken from one connection.
	FrameRate = 4 * game.TickRate
)

// Server runs one game for any clients that connect to it.
type Server struct {
	// Transport is for the carriers to listen on.
	Transport *transport.Server
	room      *room
}

// New returns a server, which stands still until [Server.Run].
func New(cfg Config) (*Server, error) {
	r, err := newRoom(cfg)
	if err != nil {
		return nil, err
	}
	t, err := transport.NewServer(r.net, transport.Config{
		Authenticate:     authenticate,
		MaxPerAddress:    maxViewers, // a whole room may share one
		PacketsPerSecond: FrameRate,
		Logger:           cfg.Logger,
	})
	if err != nil {
		return nil, err
	}
	return &Server{Transport: t, room: r}, nil
}

// authenticate lets anyone in. A token only tells one visitor from another, and since
// subjects are logged, it is hashed.
func authenticate(_ context.Context, login transport.Login) (transport.Grant, error) {
	token, watching := strings.CutPrefix(login.Token, game.WatchPrefix)
	if len(token) < game.MinToken {
		return transport.Grant{}, transport.Refuse("the token is short enough to guess")
	}
	hash := sha256.Sum256([]byte(token))
	grant := transport.Grant{Subject: fmt.Sprintf("%x", hash[:16]), Viewer: replicate.ViewerConfig{Format: 2, Margin: margin}}
	if watching {
		grant.Subject = game.WatchPrefix + grant.Subject
	}
	return grant, nil
}

// Run ticks the game until ctx ends. It then tells the clients, and closes the carriers.
func (s *Server) Run(ctx context.Context) error {
	defer s.Transport.Close()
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
			if err := s.tick(s.room.now + game.Tick); err != nil {
				return err
			}
		}
		last = now
	}
}

func (s *Server) tick(now time.Duration) error {
	for _, event := range s.Transport.Receive(now) {
		s.handle(event.Kind, event.Peer)
	}
	if err := s.room.tick(now); err != nil {
		return err
	}
	s.room.net.Serve(1, s.Transport.Send)
	return nil
}

func (s *Server) handle(kind transport.EventKind, peer *transport.Peer) {
	c := connection{peer.Viewer(), peer.Kick}
	switch kind {
	case transport.Joined:
		if visitor, watching := strings.CutPrefix(peer.Subject(), game.WatchPrefix); watching {
			s.room.addWatcher(visitor, c)
		} else {
			s.room.join(visitor, c)
		}
	case transport.Dropped, transport.Resumed:
		s.room.setPresent(c.viewer, kind == transport.Resumed)
	case transport.Left:
		s.room.leave(c.viewer)
	}
}
