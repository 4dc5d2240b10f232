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
	g := &p.packet
	if g.restart {
		p.reset()
	} else {
		p.inputs.Confirm(g.status)
	}
	p.stats.Packets++
	p.stats.Bits += uint64(codec.BitsIn(len(data)))
	p.commit(g)
	p.notify(g)
	p.store.sweep(g.Base)
	return nil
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
	for _, e := range p.store.entries {
		if e.Track.Held() {
			p.leave(e.Track, Disconnected)
		}
	}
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
	for i := range g.changes {
		if c := &g.changes[i]; c.leave == 0 {
			p.commitState(g, c)
		}
	}
	p.store.merge()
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
		p.stats.Entered++
	} else if last := t.Newest(); last.Shape != c.shape || !slices.Equal(t.state(t.count-1), state) {
		c.notify = p.handlers[c.kind].Change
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

// notify tells the game: its predictor, then of entries and changes, of events,
// and of departures, each of which it commits.
func (p *Replica) notify(g *packet) {
	if p.onSynced != nil && g.synced && p.followed != 0 {
		p.onSynced(p.Track(p.followed), p.inputs.Run())
	}
	for i := range g.changes {
		if c := &g.changes[i]; c.notify != nil {
			c.notify(c.track)
		}
	}
	p.inbox.Deliver(&g.events)
	for i := range g.changes {
		if c := &g.changes[i]; c.leave != 0 {
			p.leave(c.track, c.leave)
			c.track.push(&g.Position, 0, schema.Timing{}, nil)
		}
	}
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
