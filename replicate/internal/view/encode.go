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

// encodeDifference encodes an entity against the state of the tick held. It
// reports false if the entity is better sent whole.
func (e *encoder) encodeDifference(n *entry, r *record, held schema.Tick, u *batch.Update) bool {
	if e.second != nil {
		return e.encodeMotion(n, r, held, u)
	}
	now, older := e.world.Tick(), r.Older(e.stream)
	if older < r.since || now-older >= e.history {
		older = 0
	}
	if older != 0 && n.shape <= schema.Sighting {
		packed := e.encodePacked(n.index, deltacache.Format1(now-held, now-older), u)
		if packed {
			return true
		}
	}
	return e.encodeUnpacked(n, held, older, u)
}

// encodePacked reports false if the difference cannot be packed.
func (e *encoder) encodePacked(index uint32, ages deltacache.Ages, u *batch.Update) bool {
	if ages == 0 || !e.shared.fastPaths {
		return false
	}
	p := e.shared.cache.Get(e.scratch.packers.For(&e.shared.cache, ages), index)
	if p != 0 {
		u.Body, u.Size, u.Form = p.Body(), p.Size(), batch.Packed
		e.scratch.usage.Add(ages, 1)
	}
	return p != 0
}

func (e *encoder) encodeUnpacked(n *entry, held, older schema.Tick, u *batch.Update) bool {
	b, t, entity, now := &e.scratch.Batch, e.world.Table(n.kind), e.world.Entity(n.index), e.world.Tick()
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
