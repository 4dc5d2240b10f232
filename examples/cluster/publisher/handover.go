package publisher

// Between each pair of nodes, handovers are numbered. The sender repeats them every
// tick, from the oldest unacknowledged, and the receiver takes each number once. So
// while both live, an entity is neither lost nor doubled, whatever NATS drops.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/earshot-go/earshot/examples/cluster/game"
)

// MaxHeld is the most entities that wait for one node to acknowledge them.
const MaxHeld = 1 << 16

// ErrBacklog reports that [MaxHeld] entities are already waiting.
var ErrBacklog = errors.New("publisher: too many handovers are waiting")

// peer is the traffic with one other node.
type peer struct {
	subject string

	offered []game.Entity // as the peer will get them
	held    []game.Entity // the same, as this node last had them
	first   uint64        // the number of offered[0]

	ended uint64 // the peer's previous run
	run   uint64 // its present one
	taken uint64 // how many of that run's handovers have been taken
	owed  bool   // an acknowledgement
}

// HandOver gives an entity to the node in whose region it now is. The caller stops
// simulating it, unless there is an error. It is published as it was, inside this
// region, until the other node acknowledges it, however long that node is away.
func (p *Publisher) HandOver(was, now game.Entity) error {
	to, ok := p.cfg.Layout.Owner(now.X, now.Z)
	if !ok || to == p.cfg.Node || !p.owns(was) {
		return fmt.Errorf("%w: %v goes from (%v, %v) to (%v, %v)", ErrRegion, now.ID, was.X, was.Z, now.X, now.Z)
	}
	peer := &p.peers[to]
	if len(peer.held) == MaxHeld {
		return fmt.Errorf("%w for node %d", ErrBacklog, to)
	}
	now.ID, now.Term = was.ID, was.Term+1
	peer.offered, peer.held = append(peer.offered, now), append(peer.held, was)
	p.stats.Held++
	return nil
}

// AppendHeld appends the entities that [Publisher.HandOver] is still publishing.
func (p *Publisher) AppendHeld(dst []game.Entity) []game.Entity {
	for i := range p.peers {
		dst = append(dst, p.peers[i].held...)
	}
	return dst
}

// AppendArrivals appends the entities that other nodes have handed over since the
// last call. They are the caller's to simulate and publish from this tick on.
func (p *Publisher) AppendArrivals(dst []game.Entity) []game.Entity {
	for range len(p.inbox) {
		dst = p.receive(dst, (<-p.inbox).Data)
	}
	return dst
}

func (p *Publisher) receive(dst []game.Entity, message []byte) []game.Entity {
	l := &p.letter
	if !l.decode(message) || l.from >= uint64(len(p.peers)) || l.from == uint64(p.cfg.Node) ||
		slices.ContainsFunc(l.entities, func(e game.Entity) bool { return !p.owns(e) }) {
		p.stats.Refused++
		return dst
	}
	peer := &p.peers[l.from]
	if done := l.taken - peer.first; l.yourRun == p.cfg.Run && done <= uint64(len(peer.held)) {
		peer.offered, peer.held = slices.Delete(peer.offered, 0, int(done)), slices.Delete(peer.held, 0, int(done))
		peer.first = l.taken
		p.stats.Held -= int(done)
	}
	if l.run != peer.run {
		if l.run == peer.ended {
			return dst // overtaken on the way from another server
		}
		peer.ended, peer.run, peer.taken = peer.run, l.run, 0
	}
	for i, e := range l.entities {
		if number := l.first + uint64(i); number >= peer.taken {
			dst, peer.taken = append(dst, e), number+1
			p.stats.Adopted++
		}
		peer.owed = true
	}
	return dst
}

func (p *Publisher) sendLetters() {
	for i := range p.peers {
		if peer := &p.peers[i]; peer.owed || len(peer.offered) > 0 {
			l := letter{uint64(p.cfg.Node), p.cfg.Run, peer.first, peer.run, peer.taken, peer.offered}
			p.buffer = l.append(p.buffer[:0], p.nc.Limit())
			p.send(peer.subject)
			peer.owed = false
		}
	}
}
