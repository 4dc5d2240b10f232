package replica

import (
	"slices"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/message"
)

// This file tells the game what a packet has brought.

// addReferrers adds a change for each entity that has none, and whose reference read
// as zero until this packet brought its target.
func (p *Replica) addReferrers(g *packet) {
	if !p.store.hasRefs {
		return
	}
	for _, e := range p.store.entries {
		t := e.Track
		if t.held && t.entered != 0 && t.changed != g.visit && p.handlers[t.kind.own].Change != nil && p.namesEntrant(t, g.Seq) {
			g.changes = append(g.changes, change{track: t, notify: p.handlers[t.kind.own].Change})
		}
	}
}

func (p *Replica) namesEntrant(t *Track, seq codec.Seq) bool {
	for i, ref := range t.kind.layout.Refs {
		if pose := t.NewestPose(); pose.Shape.Has(ref.Need) {
			if target := p.Held(t.kind.layout.Target(pose.State, i)); target != nil && target.entered == seq {
				return true
			}
		}
	}
	return false
}

func (p *Replica) reportSynced() {
	if p.onApplied != nil {
		p.onApplied(p.inputs.Run(), p.packet.synced)
	}
}

func (p *Replica) reportChanges() {
	each(len(p.packet.changes), func(i int) {
		if c := &p.packet.changes[i]; c.notify != nil {
			c.notify(c.track)
		}
	})
}

func (p *Replica) reportEvents() {
	g := &p.packet
	if p.session != nil {
		defer persist(p.session.DeliverEvents)
		each(len(g.unreliable), func(i int) { p.events.arrive(&g.unreliable[i], &p.match.Events) })
		return
	}
	due := p.inbox.Take(&g.events)
	each(len(due), func(i int) {
		p.events.arrive(&message.Event{Kind: int(due[i].Kind), Tick: g.Tick, Value: format2.Value{State: due[i].State}}, &p.match.Events)
	})
}

// reportDepartures leaves out those that still wait for an event.
func (p *Replica) reportDepartures() {
	defer func() { p.leaving = slices.DeleteFunc(p.leaving, func(l leaving) bool { return !l.track.held }) }()
	each(len(p.leaving), func(i int) {
		if l := p.leaving[i]; l.waitsFor == 0 || l.waitsFor <= p.session.Events() {
			p.leave(l.track, l.why)
		}
	})
}

func (p *Replica) reportReplies() {
	if p.session != nil {
		defer persist(p.session.DeliverPayloads)
		persist(p.session.DeliverReplies)
	}
}

// leave tells the game that an entity has gone. Its last state is its newest sample.
func (p *Replica) leave(t *Track, why Departure) {
	t.held = false
	p.stats.Left++
	if p.followed == t.key {
		p.followed = 0
	}
	if leave := p.handlers[t.kind.own].Leave; leave != nil {
		leave(t, why)
	}
}
