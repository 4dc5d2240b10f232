package main

import (
	"context"
	"log/slog"
	"time"

	"github.com/earshot-go/earshot/examples/outpost/game"
	"github.com/earshot-go/earshot/replicate/transport"
)

// host joins the game to its clients' connections.
type host struct {
	world  *game.World
	server *transport.Server
	login  *login
}

func newHost(logger *slog.Logger) (*host, error) {
	world, err := game.NewWorld()
	if err != nil {
		return nil, err
	}
	h := &host{world: world, login: newLogin()}
	// Every client comes from loopback, so the limit for one address must leave room for all.
	h.server, err = transport.NewServer(world.Server, transport.Config{Authenticate: h.login.authenticate, MaxPerAddress: 128, Logger: logger})
	return h, err
}

// run ticks until the context ends.
func (h *host) run(ctx context.Context) (err error) {
	began := time.Now()
	for ticks := time.Tick(time.Second / game.TickRate); ctx.Err() == nil && err == nil; <-ticks {
		err = h.tick(time.Since(began))
	}
	return err
}

func (h *host) tick(now time.Duration) error {
	for _, event := range h.server.Receive(now) {
		switch event.Kind {
		case transport.Joined:
			h.world.Join(event.Peer.Viewer(), event.Peer.Subject())
		case transport.Left:
			h.world.Leave(event.Peer.Viewer())
		}
	}
	err := h.world.Tick(now)
	h.world.Server.Serve(0, h.server.Send)
	return err
}
