package view

import (
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// encoder gives updates their bodies.
type encoder struct {
	shared  *Shared
	world   *world.World
	stream  *conn.Stream
	scratch *Scratch
}

func (e *encoder) encodeDeparture(n *entry, r *record, u *update) {
	b := &e.scratch.Batch
	from := b.arena.Len()
	body := codec.Keyed{Generation: n.generation, Leaves: true, Destroyed: r.destroyed}
	body.Write(&b.arena, e.shared.catalog)
	u.id = n.index
	b.endBody(u, from, formDeparture)
}

func (e *encoder) encodeWhole(n *entry, r *record, held schema.Tick, u *update) {
	b, t, entity := &e.scratch.Batch, e.world.Table(n.kind), e.world.Entity(n.index)
	from := b.arena.Len()
	body := codec.Keyed{Generation: n.generation, Kind: n.kind, Shape: n.shape, Timing: t.Timing(entity, held, r.since, e.world.Tick())}
	body.Write(&b.arena, e.shared.catalog)
	codec.WriteState(&b.arena, t.Layout, t.Current(entity), n.shape)
	u.id = n.index
	b.endBody(u, from, formWhole)
}

// encodeDifference encodes an entity against the state of the tick held. It
// reports false if the entity is better sent whole.
func (e *encoder) encodeDifference(n *entry, r *record, held schema.Tick, u *update) bool {
	now, older := e.world.Tick(), r.older(e.stream)
	if older < r.since || now-older >= e.shared.history {
		older = 0
	}
	if older != 0 && n.shape <= schema.Sighting && e.shared.fastPaths {
		a := newAges(now-held, now-older)
		if p := e.packed(n.index, a); p != 0 {
			u.body, u.size, u.form = p.Body(), p.Size(), formPacked
			e.scratch.usage.add(a, 1)
			return true
		}
	}
	return e.encodeUnpacked(n, held, older, u)
}

func (e *encoder) packed(index uint32, a ages) codec.Packed {
	if column := e.shared.cache.column(a); column != nil {
		return column[index]
	}
	return packSteady(e.world, e.world.Entity(index), a, a.slope())
}

func (e *encoder) encodeUnpacked(n *entry, held, older schema.Tick, u *update) bool {
	b, t, entity, now := &e.scratch.Batch, e.world.Table(n.kind), e.world.Entity(n.index), e.world.Tick()
	newer, ok := t.StateAt(entity, n.shape, held, now)
	if !ok {
		return false
	}
	base, timing := codec.Baselines{Newer: newer}, t.Timing(entity, held, 0, now)
	if older != 0 && timing == (schema.Timing{}) && t.LastJump(entity) <= older {
		base.Older, base.Slope = t.Recent(entity, older), codec.NewSlope(now-held, now-older)
	}
	mark, from := b.arena.Mark(), b.arena.Len()
	codec.WriteDifference(&b.arena, t.Layout, t.Current(entity), n.shape, &base, timing)
	if codec.Bits(b.arena.Len()-from) > e.shared.maxBody[n.kind] {
		b.arena.Undo(mark)
		return false
	}
	b.endBody(u, from, formDifference)
	return true
}
