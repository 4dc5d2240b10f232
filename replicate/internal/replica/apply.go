package replica

import (
	"fmt"
	"slices"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Apply takes a packet whole or not at all.
func (p *Replica) Apply(data []byte) error {
	if p.applying {
		return fmt.Errorf("%w: Apply was called from a handler", errs.ErrConfig)
	}
	if err := p.parse(data); err != nil {
		return err
	}
	p.applying = true
	defer func() { p.applying = false }()
	p.stats.Packets++
	p.stats.Bits += uint64(codec.BitsIn(len(data)))
	if g := &p.packet; g.restart {
		inTurn(p.reset, p.take)
	} else {
		p.inputs.Confirm(g.status)
		p.take()
	}
	return nil
}

// take commits the parsed packet and tells the game: its predictor, then of entries
// and changes, of events, and of departures.
func (p *Replica) take() {
	g := &p.packet
	p.commit(g)
	defer p.store.sweep(g.Base)
	inTurn(p.reportSynced, p.reportChanges, p.reportEvents, p.reportDepartures)
}

// Reset ends the stream, unless it is called from a handler.
func (p *Replica) Reset() {
	if !p.applying {
		p.applying = true
		defer func() { p.applying = false }()
		p.reset()
	}
}

func (p *Replica) reset() {
	defer p.forget()
	each(len(p.store.entries), func(i int) {
		if t := p.store.entries[i].Track; t.Held() {
			p.leave(t, Disconnected)
		}
	})
}

func (p *Replica) forget() {
	p.store.clear()
	p.crowd = p.crowd[:0]
	p.stream.Reset()
	p.inbox.Reset()
	p.inputs.Reset()
	p.clock.reset()
}

// commit stores everything but the departures, and calls no handler.
func (p *Replica) commit(g *packet) {
	p.stream.Applied(g.Position)
	if g.hasCrowd {
		p.crowd = append(p.crowd[:0], g.crowd...)
	}
	entered := p.stats.Entered
	for i := range g.changes {
		if c := &g.changes[i]; c.leave == 0 {
			p.commitState(g, c)
		}
	}
	p.store.merge()
	if p.stats.Entered != entered {
		p.addReferrers(g)
	}
	p.clock.observe(&g.Position)
}

func (p *Replica) commitState(g *packet, c *change) {
	if c.track == nil {
		c.track = p.store.add(c.key, c.kind)
	} else if !c.track.Held() {
		p.store.lingering--
	}
	t := c.track
	state := g.states[c.at:][:t.layout.Width]
	if !t.Held() {
		t.entered, c.notify = g.Seq, p.handlers[c.kind].Enter
		t.changed = g.visit
		p.stats.Entered++
	} else if last := t.Newest(); last.Shape != c.shape || !slices.Equal(t.state(t.count-1), state) {
		t.changed, c.notify = g.visit, p.handlers[c.kind].Change
		p.clock.countGap(g.Tick-last.Tick, c.timing)
	}
	t.push(&g.Position, c.shape, c.timing, state)
	p.stats.Updates++
	if c.shape.Has(schema.Followed) {
		p.followed = c.key
	} else if p.followed == c.key {
		p.followed = 0
	}
}

// addReferrers adds a change for each entity that has none, and whose reference read
// as zero until this packet brought its target.
func (p *Replica) addReferrers(g *packet) {
	if !p.hasRefs {
		return
	}
	for _, e := range p.store.entries {
		t := e.Track
		if notify := p.handlers[t.kind].Change; notify != nil && t.Held() && t.changed != g.visit && p.namesEntrant(t, g.Seq) {
			g.changes = append(g.changes, change{track: t, notify: notify})
		}
	}
}

func (p *Replica) namesEntrant(t *Track, seq codec.Seq) bool {
	for i, ref := range t.layout.Refs {
		if pose := t.NewestPose(); pose.Shape.Has(ref.Need) {
			if target := p.Track(t.layout.Target(pose.State, i)); target != nil && target.entered == seq {
				return true
			}
		}
	}
	return false
}

func (p *Replica) reportSynced() {
	if p.onSynced != nil && p.packet.synced && p.followed != 0 {
		p.onSynced(p.Track(p.followed), p.inputs.Run())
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
	due := p.inbox.Take(&p.packet.events)
	each(len(due), func(i int) {
		if handle := p.onEvent[due[i].Kind]; handle != nil {
			handle(due[i].State)
		}
	})
}

// reportDepartures also commits them.
func (p *Replica) reportDepartures() {
	each(len(p.packet.changes), func(i int) {
		if c := &p.packet.changes[i]; c.leave != 0 {
			defer c.track.push(&p.packet.Position, 0, schema.Timing{}, nil)
			p.leave(c.track, c.leave)
		}
	})
}

// leave ends an entity's stay. Its last state is still its newest sample.
func (p *Replica) leave(t *Track, why Departure) {
	t.entered = 0
	p.store.lingering++
	p.stats.Left++
	if p.followed == t.key {
		p.followed = 0
	}
	if leave := p.handlers[t.kind].Leave; leave != nil {
		leave(t, why)
	}
}
