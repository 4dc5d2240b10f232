package view

import (
	"github.com/earshot-go/earshot/replicate/internal/batch"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/mention"
	"github.com/earshot-go/earshot/replicate/internal/motion"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// baselines returns those of format 2, when A is of the tick held.
func (e *encoder) baselines(r *record, held schema.Tick) mention.Baselines {
	now := e.world.Tick()
	base, _ := mention.FindBaselines(e.stream, r.Sent&e.stream.Arrived(), held, now, e.history)
	if now-base.Oldest() < r.since {
		base.B, base.C = 0, 0 // what the client makes of an earlier shape is not known
	}
	return base
}

// encodeMotion is encodeDifference in format 2.
func (e *encoder) encodeMotion(n *entry, r *record, held schema.Tick, u *batch.Update) bool {
	t, entity, now, base := e.world.Table(n.kind), e.world.Entity(n.index), e.world.Tick(), e.baselines(r, held)
	a, ok := t.StateAt(entity, n.shape, held, now, e.history)
	if !ok || now-held > motion.MaxAge {
		return false
	}
	ages := motion.NewAges(base.A, base.B, base.C)
	from := motion.Baselines{A: a, Ages: &ages}
	if base.B != 0 && t.LastJump(entity) <= now-base.Oldest() {
		from.B, from.C = t.Ago(entity, base.B), t.Ago(entity, base.Oldest())
	}
	b, state := &e.scratch.Batch, t.Current(entity)
	mode := motion.ModeFor(t.Layout, state, n.shape, &from, t.Timing(entity, held, 0, now))
	mark, start := b.Arena.Mark(), b.Arena.Len()
	motion.Write(&b.Arena, t.Layout, state, n.shape, &from, mode)
	if codec.Bits(b.Arena.Len()-start) > e.shared.maxBody[n.kind] {
		b.Arena.Undo(mark)
		return false
	}
	e.appendCollections(t)
	b.EndBody(u, start, batch.Difference)
	if mode.Flagged {
		u.Form = batch.Flagged
	}
	return true
}
