package view

import (
	"github.com/earshot-go/earshot/replicate/internal/batch"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/deltacache"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// encoder gives updates their bodies.
type encoder struct {
	shared  *Shared
	world   *world.World
	stream  *conn.Stream
	scratch *Scratch
	history schema.Tick
	second  *second // nil in format 1
}

func (c *collector) encodeDeparture(n *entry, r *record, held schema.Tick, u *batch.Update) {
	from := c.batch.Arena.Len()
	body := codec.Keyed{Generation: n.generation, Leaves: true, Destroyed: r.destroyed}
	body.Write(&c.batch.Arena, c.shared.catalog)
	if c.second != nil {
		c.encodeFarewell(n, r, held)
	}
	u.ID = n.index
	c.batch.EndBody(u, from, batch.Departure)
}

func (c *collector) encodeWhole(n *entry, r *record, held schema.Tick, u *batch.Update) {
	b, t, entity := c.batch, c.world.Table(n.kind), c.world.Entity(n.index)
	from := b.Arena.Len()
	body := codec.Keyed{Generation: n.generation, Kind: n.kind, Shape: n.shape, Timing: t.Timing(entity, held, r.Earliest(c.stream, r.since), c.world.Tick())}
	body.Write(&b.Arena, c.shared.catalog)
	if c.second != nil {
		c.tiesOf(n, r).Write(&b.Arena, n.shape)
	}
	codec.WriteState(&b.Arena, t.Layout, t.Current(entity), n.shape)
	c.appendCollections(t)
	u.ID = n.index
	b.EndBody(u, from, batch.Whole)
}

// packedAges returns the ages of an entity's baselines, the newest being of the tick
// held, if its difference is the same for all viewers with those. Otherwise it returns zero.
func (e *encoder) packedAges(n *entry, r *record, held schema.Tick) deltacache.Ages {
	switch now := e.world.Tick(); {
	case held < r.since || n.shape > schema.Sighting || !e.shared.fastPaths:
	case e.second == nil:
		if older := e.older(r); older != 0 {
			return deltacache.Format1(now-held, now-older)
		}
	case !e.world.Table(n.kind).ShowsCollections(n.shape):
		if base := e.baselines(r, held); base.B != 0 {
			return deltacache.Format2(base.A, base.B, base.C)
		}
	}
	return 0
}

// older returns the tick of format 1's second baseline, or 0.
func (e *encoder) older(r *record) schema.Tick {
	if older := r.Older(e.stream); older >= r.since && e.world.Tick()-older < e.history {
		return older
	}
	return 0
}

func (e *encoder) usePacked(p codec.Packed, ages deltacache.Ages, u *batch.Update) {
	u.Body, u.Size, u.Form = p.Body(), p.Size(), batch.Packed
	e.scratch.usage.Add(ages, 1)
}

// encodeDifference encodes an entity against the state of the tick held. It
// reports false if the entity is better sent whole.
func (e *encoder) encodeDifference(n *entry, r *record, held schema.Tick, u *batch.Update) bool {
	if e.second != nil {
		return e.encodeMotion(n, r, held, u)
	}
	b, t, entity, now, older := &e.scratch.Batch, e.world.Table(n.kind), e.world.Entity(n.index), e.world.Tick(), e.older(r)
	newer, ok := t.StateAt(entity, n.shape, held, now, e.history)
	if !ok {
		return false
	}
	base, timing := codec.Baselines{Newer: newer}, t.Timing(entity, held, 0, now)
	if older != 0 && timing == (schema.Timing{}) && t.LastJump(entity) <= older {
		base.Older, base.Slope = t.Ago(entity, now-older), codec.NewSlope(now-held, now-older)
	}
	mark, from := b.Arena.Mark(), b.Arena.Len()
	codec.WriteDifference(&b.Arena, t.Layout, t.Current(entity), n.shape, &base, timing)
	if codec.Bits(b.Arena.Len()-from) > e.shared.maxBody[n.kind] {
		b.Arena.Undo(mark)
		return false
	}
	b.EndBody(u, from, batch.Difference)
	return true
}
