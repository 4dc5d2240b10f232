package view

import (
	"cmp"

	"github.com/earshot-go/earshot/replicate/internal/batch"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/deltacache"
	"github.com/earshot-go/earshot/replicate/internal/motion"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// baselines are the ticks of the states that a difference refers to; 0 for absent.
type baselines struct{ a, b, c schema.Tick }

// findBaselines picks B and C among acknowledged mentions as a client does, and
// returns the age of the older that it finds.
func findBaselines(st *conn.Stream, mentions conn.AgeSet, a, now, history schema.Tick) (found baselines, oldest conn.Age) {
	before := func(from conn.Age, tick, gap schema.Tick) (conn.Age, schema.Tick) {
		for age := mentions.NewestFrom(from); age < conn.NoAge-1; age = mentions.NewestFrom(age + 1) {
			if at := st.TickAt(age); now-at >= history {
				break
			} else if at+gap <= tick {
				return age, at
			}
		}
		return from, 0
	}
	found.a = a
	oldest, found.b = before(0, a, motion.GapToB(now-a))
	if found.b != 0 {
		oldest, found.c = before(oldest, found.b, motion.GapToC)
	}
	return found, oldest
}

func (b baselines) ages(now schema.Tick) (a, older, oldest schema.Tick) {
	ago := func(tick schema.Tick) schema.Tick { return (now - tick) * min(tick, 1) }
	return ago(b.a), ago(b.b), ago(b.c)
}

// encodeMotion is encodeDifference in format 2.
func (e *encoder) encodeMotion(n *entry, r *record, held schema.Tick, u *batch.Update) bool {
	t, entity, now := e.world.Table(n.kind), e.world.Entity(n.index), e.world.Tick()
	base, _ := findBaselines(e.stream, e.stream.ByAge(r.sent&e.stream.Arrived()), held, now, e.history)
	oldest := cmp.Or(base.c, base.b)
	if oldest < r.since {
		base.b, base.c = 0, 0 // what the client makes of an earlier shape is not known
	}
	if base.b != 0 && n.shape <= schema.Sighting && !t.ShowsCollections(n.shape) {
		packed := e.encodePacked(n.index, deltacache.Format2(base.ages(now)), u)
		if packed {
			return true
		}
	}

	a, ok := t.StateAt(entity, n.shape, held, now, e.history)
	if !ok || now-held > motion.MaxAge {
		return false
	}
	ageA, ageB, ageC := base.ages(now)
	ages := motion.NewAges(ageA, ageB, ageC)
	from := motion.Baselines{A: a, Ages: &ages}
	if base.b != 0 && t.LastJump(entity) <= oldest {
		from.B, from.C = t.Ago(entity, ageB), t.Ago(entity, max(ageB, ageC))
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
