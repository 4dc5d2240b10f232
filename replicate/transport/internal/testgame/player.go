package testgame

import (
	"cmp"
	"context"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
)

// Player is a client, and all that it has been told.
type Player struct {
	Name    string
	Replica *replicate.Replica
	Client  *transport.Client
	Walking bool // it sends an input each frame
	Frozen  bool // its frames do nothing

	Events  []transport.Event
	News    []int32
	Replies []int32
	Files   [][]byte
}

// Join starts a player, whose token is by default its name.
func (g *Game) Join(name string, dialers ...transport.Dialer) *Player {
	return g.JoinWith(name, transport.ClientConfig{Dialers: dialers})
}

// JoinWith is [Game.Join] with a client's configuration.
func (g *Game) JoinWith(name string, cfg transport.ClientConfig) *Player {
	if cfg.Token == nil {
		cfg.Token = func(context.Context) (string, error) { return name, nil }
	}
	cfg.Logger, cfg.Timeout, cfg.Reconnect = Quiet, cmp.Or(cfg.Timeout, Patience), cmp.Or(cfg.Reconnect, Patience)
	cfg.DialTimeout, cfg.HandshakeTimeout = cmp.Or(cfg.DialTimeout, Patience), cmp.Or(cfg.HandshakeTimeout, Patience)

	p := &Player{Name: name}
	var err error
	p.Replica, err = replicate.NewReplica(Schema, replicate.ReplicaConfig{})
	require.NoError(g.t, err)
	require.NoError(g.t, News.On(p.Replica, func(n Number) { p.News = append(p.News, n.N) }))
	require.NoError(g.t, Files.On(p.Replica, func(_ Number, t replicate.Transfer) {
		t.OnDone(func(data []byte, _ error) { p.Files = append(p.Files, data) })
	}))
	p.Client, err = transport.NewClient(p.Replica, cfg)
	require.NoError(g.t, err)
	g.Players = append(g.Players, p)
	return p
}

// Frame runs one frame of the client.
func (p *Player) Frame() {
	if p.Frozen {
		return
	}
	if p.Walking {
		_, _ = Walk.Send(p.Replica, Number{}) // it fails only until the first packet
	}
	p.Events = append(p.Events, p.Client.Receive()...)
	p.Client.Send()
}

// Ask sends a request, whose reply goes to Replies, as -1 if it fails.
func (p *Player) Ask(n int32) error {
	return Ask.Send(p.Replica, Number{n}, func(reply Number, err error) {
		if err != nil {
			reply.N = -1
		}
		p.Replies = append(p.Replies, reply.N)
	})
}

// Left reports whether the client has ended.
func (p *Player) Left() bool { return p.Client.Err() != nil }

// Cause returns the cause of the last event.
func (p *Player) Cause() *transport.CloseError { return Last(p.Events).Cause }
