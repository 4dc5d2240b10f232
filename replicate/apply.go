package replicate

import (
	"fmt"
	"slices"
)

// Apply takes a packet from [Viewer.AppendPacket], whole or not at all, and keeps
// no reference to it. [ErrStale] is routine: a packet that was overtaken is
// refused, and whatever it carried that still matters is sent again.
//
// Once every state in the packet is in place it calls the handlers: for entities
// that entered or changed, then for events, then for entities that left. They may
// read the replica and send inputs, but not apply a packet.
func (p *Replica) Apply(packet []byte) error {
	if p.applying {
		return fmt.Errorf("%w: Apply was called from a handler", ErrConfig)
	}
	if err := p.parse(packet); err != nil {
		return err
	}
	p.applying = true
	defer func() { p.applying = false }()
	g := &p.staging
	if g.restart {
		p.reset()
	} else {
		p.inputs.status = g.status
	}
	p.greeting, p.seq, p.base, p.tick = g.greeting, g.seq, g.base, g.tick
	p.applied.Observe(g.seq)
	p.ticks[g.seq%window] = g.tick
	p.stats.Packets++
	p.stats.Bits += 8 * uint64(len(packet))
	if g.hasCrowd {
		p.crowds = append(p.crowds[:0], g.crowds...)
	}

	g.added = g.added[:0]
	for i := range g.changes {
		if c := &g.changes[i]; c.leave == 0 {
			p.store(c)
		}
	}
	p.tracks = merge(p.tracks, g.added, entryKey)
	p.clock.observe(p)
	if p.predictor != nil && g.synced && p.followed != 0 {
		p.predictor.reconcile(p.track(p.followed), p.inputs.status.run)
	}
	p.notify()
	p.sweep()
	return nil
}

func (p *Replica) store(c *change) {
	g := &p.staging
	if c.track == nil {
		c.track = p.newTrack(c.key, c.kind)
		g.added = append(g.added, trackEntry{c.key, c.track})
	} else if c.track.entered == 0 {
		p.departed--
	}
	t, w := c.track, &p.watchers[c.kind]
	state := g.states[c.at:][:t.width]
	if t.entered == 0 {
		t.entered, c.notify = g.seq, w.enter
		p.stats.Entered++
	} else if last := t.at(t.count - 1); last.shape != c.shape || !slices.Equal(t.state(t.count-1), state) {
		c.notify = w.change
		p.clock.count(g.tick-last.tick, c.timing)
	}
	t.push(sample{g.seq, g.tick, c.shape, c.timing}, state, g.base, g.history)
	p.stats.Updates++
	for i := range t.texts {
		if words := state[p.catalog.kinds[c.kind].texts[i].word:]; !textIs(words, t.texts[i]) {
			t.texts[i] = unpackText(words)
		}
	}
	if c.shape.has(shapeFollowed) {
		p.followed = c.key
	} else if p.followed == c.key {
		p.followed = 0
	}
}

func (p *Replica) notify() {
	g := &p.staging
	for i := range g.changes {
		if c := &g.changes[i]; c.notify != nil {
			c.notify(c.track)
		}
	}
	p.inbox.deliver(p.catalog)
	for i := range g.changes {
		if c := &g.changes[i]; c.leave != 0 {
			p.leave(c.track, c.leave)
			c.track.push(sample{seq: g.seq, tick: g.tick}, nil, g.base, g.history)
		}
	}
}

// sweep lets go of the entities whose departure the server now builds on.
func (p *Replica) sweep() {
	if p.departed == 0 {
		return
	}
	p.tracks = slices.DeleteFunc(p.tracks, func(e trackEntry) bool {
		spent := e.track.spent(p.base)
		if spent {
			p.release(e.track)
			p.departed--
		}
		return spent
	})
}
