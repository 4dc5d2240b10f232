package gateway

import (
	"context"
	"slices"

	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/relay"
	"github.com/earshot-go/earshot/examples/cluster/store"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
)

// player is one client's seat, and its avatar.
type player struct {
	peer *transport.Peer

	stay  relay.Stay
	node  int    // that the stay is on
	heard uint64 // the tick of its last report, or in which it began
	lost  bool   // the player has been told so, and no node has had the avatar since
	commands

	avatar  game.Avatar // as last reported
	placed  bool        // one has been
	entry   *entry      // of the avatar in the mirror; nil before that, and while it is lost
	private replicate.Key
}

const replaced = "you have logged in somewhere else"

// admit runs off the tick. It checks the token, and waits for the store to number the login.
func (g *Gateway) admit(ctx context.Context, avatars *store.Store, login transport.Login) (transport.Grant, error) {
	grant, err := g.cfg.Transport.Authenticate(ctx, login)
	if err != nil {
		return grant, err
	}
	if grant.Subject == "" || len(grant.Subject) > world.MaxName {
		return grant, transport.Refuse("your name is empty or too long")
	}
	number, node, err := avatars.Login(ctx, grant.Subject)
	grant.Viewer = g.cfg.Viewer
	grant.Viewer.Tag = number*uint64(g.cfg.Layout.Nodes()) + uint64(node) // which join takes apart
	return grant, err
}

// seat follows the transport's seats. While one is merely held, its avatar stays in play.
func (g *Gateway) seat(event transport.Event) {
	switch event.Kind {
	case transport.Joined:
		g.join(event.Peer)
	case transport.Left:
		if p := g.playerOf(event.Peer); p != nil {
			g.leave(p)
		}
	}
}

func (g *Gateway) playerOf(peer *transport.Peer) *player {
	if p := g.byName[peer.Subject()]; p != nil && p.peer == peer {
		return p
	}
	return nil
}

func (g *Gateway) join(peer *transport.Peer) {
	tag, nodes := peer.Viewer().Tag(), uint64(g.cfg.Layout.Nodes())
	p := &player{peer: peer, stay: relay.Stay{Login: tag / nodes}, node: int(tag % nodes), heard: g.stats.Ticks}
	if other := g.byName[peer.Subject()]; other != nil {
		if other.stay.Login > p.stay.Login {
			peer.Kick(replaced)
			return
		}
		other.peer.Kick(replaced)
		g.leave(other)
	}
	peer.Viewer().ConfirmInputs(0)
	g.byName[peer.Subject()], g.players = p, append(g.players, p)
}

// leave needs to tell no node: one that gets no more orders saves the avatar and removes it.
func (g *Gateway) leave(p *player) {
	p.unpin()
	if p.private != 0 {
		_ = g.server.Despawn(p.private) // the key is live
	}
	delete(g.byName, p.peer.Subject())
	g.players = slices.DeleteFunc(g.players, func(other *player) bool { return other == p })
}

// unpin lets the avatar be an entity like any other.
func (p *player) unpin() {
	if p.entry != nil {
		p.entry.pinned, p.entry = false, nil
	}
}

// show gives the viewer its avatar, and says which of its inputs that includes.
func (g *Gateway) show(p *player) {
	viewer := p.peer.Viewer()
	viewer.ConfirmInputs(p.lastInput)
	if p.entry == nil {
		_ = viewer.Follow(0) // the eye stays where it was
		return
	}
	if viewer.Follow(p.entry.key) != nil || g.showPrivate(p) != nil {
		g.stats.Refused++
	}
}

func (g *Gateway) showPrivate(p *player) (err error) {
	if p.private != 0 {
		return g.schema.Private.Set(g.server, p.private, p.avatar.Private)
	}
	// It has no position, so it is in no view but that of the viewer that subscribes.
	if p.private, err = g.schema.Private.Spawn(g.server, p.avatar.Private); err != nil {
		return err
	}
	if err := g.server.SetOwner(p.private, p.peer.Viewer()); err != nil {
		return err
	}
	return p.peer.Viewer().Subscribe(p.private)
}

// tell sends a reliable event, and sends away a client that has no room for it.
func tell[T any](g *Gateway, p *player, kind *replicate.Event[T], event T) {
	if err := kind.Send(g.server, replicate.ToViewer(p.peer.Viewer()), event); err != nil {
		p.peer.Kick("an event could not be sent")
	}
}
