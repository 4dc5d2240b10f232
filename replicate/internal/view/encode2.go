package view

import (
	"cmp"

	"github.com/earshot-go/earshot/replicate/internal/batch"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/deltacache"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/holdings"
	"github.com/earshot-go/earshot/replicate/internal/message"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// This file encodes what format 2 does otherwise than format 1.

// second is the part of a view that only format 2 has.
type second struct {
	session *message.Server
	client  *holdings.Client
	// holdings go by record. One is nil, or beyond the end, while all of its
	// entity's collections have been empty.
	holdings []*holdings.Holding
	inline   codec.Bits // the most for the collections in one update

	own       []schema.Key // followed or owned, as of the last AwaitOwn
	ownShown  schema.Tick  // ShowsOwn is known to hold for this tick, in this phase
	firstView []schema.Key // those of it that the client may still lack
	joining   joinState
}

type joinState uint8

const (
	beforeFirstView joinState = iota
	duringFirstView
	afterFirstView
)

// UseSession puts the view in format 2, with a new session.
func (v *View) UseSession(s *message.Server) {
	v.second = &second{session: s, client: holdings.NewClient(v.ledger.stream, s.Sender())}
	v.history = v.shared.longHistory
}

// SetInline sets the most bits for the collections in one update.
func (v *View) SetInline(limit codec.Bits) { v.second.inline = limit }

func (s *second) reset() {
	s.client.Restart()
	s.holdings, s.joining = nil, beforeFirstView
}

func (s *second) holding(record uint32) *holdings.Holding {
	if int(record) >= len(s.holdings) {
		return nil
	}
	return s.holdings[record]
}

func (s *second) addHolding(record uint32) *holdings.Holding {
	if grow := int(record) + 1 - len(s.holdings); grow > 0 {
		s.holdings = append(s.holdings, make([]*holdings.Holding, grow)...)
	}
	s.holdings[record] = new(holdings.Holding)
	return s.holdings[record]
}

func (s *second) dropHolding(record uint32) {
	if h := s.holding(record); h != nil {
		s.client.Abandon(h)
		s.holdings[record] = nil
	}
}

// behind settles an entry's collections, and reports whether they are out of date.
func (s *second) behind(n *entry, l *schema.Layout) bool {
	h := s.holding(n.record)
	if h == nil {
		return false
	}
	s.client.Settle(h, l)
	return h.Behind()
}

// planCollections writes the end of an entity's update to the scratch's side, and
// reports whether that alone is news.
func (e *encoder) planCollections(n *entry, entity *world.Entity, sh schema.Shape, final bool) bool {
	s, t, w := e.second, e.world.Table(n.kind), &e.scratch.side
	w.Reset(w.Bytes()[:0])
	h, value := s.holding(n.record), t.CurrentCollections(entity)
	switch {
	case !t.ShowsCollections(sh):
		if h != nil {
			s.client.PlanNone(h)
		}
		return false
	case h == nil && value.SameShown(nil, t.Layout, sh):
		format2.Source{}.Write(w)
		return false
	case h == nil:
		h = s.addHolding(n.record)
	}
	return s.client.Plan(w, h, &holdings.Target{Layout: t.Layout, Shape: sh, Value: value, Tick: e.world.Tick(), Inline: s.inline, Final: final})
}

// appendCollections ends an update of a kind that has any with what planCollections wrote.
func (e *encoder) appendCollections(t *world.Table) {
	if side := &e.scratch.side; len(t.Collections) > 0 {
		e.scratch.Batch.Arena.Copy(side.Bytes(), 0, side.Len())
	}
}

// encodeFarewell follows a departure's flags with when it happened, and how the
// entity ended, unless the client has that already.
func (c *collector) encodeFarewell(n *entry, r *record, held schema.Tick) {
	s, t, w, now := c.second, c.world.Table(n.kind), &c.batch.Arena, c.world.Tick()
	f := format2.Farewell{Age: now - r.since + 1}
	events, waits := s.session.LastNaming(n.key())
	f.Waits, f.Events = waits, format2.SerialOf(events)

	corpse, kept := c.world.Corpse(n.key())
	h, body := s.holding(n.record), codec.Keyed{Kind: n.kind}
	if kept && r.destroyed && c.interest.MaySee(&corpse) {
		body.Shape = c.withRefs(schema.Near|c.interest.AccessTo(corpse.Owner, corpse.Group, t.Layout), t, &corpse.Entity)
		changed := max(corpse.Changed(), t.PrivateChange(&corpse.Entity, body.Shape))
		last := max(changed, corpse.Died-1)
		f.Age, f.Final = now-last, held < changed || h != nil && !h.Shows(changed, 0)
		body.Timing = t.Timing(&corpse.Entity, min(held, last), last, last)
	}
	f.Write(w)
	if f.Final {
		body.WriteWhole(w, c.shared.catalog)
		codec.WriteState(w, t.Layout, t.Current(&corpse.Entity), body.Shape)
		c.planCollections(n, &corpse.Entity, body.Shape, true)
		c.appendCollections(t)
	}
	if h = s.holding(n.record); h != nil {
		h.Leaves()
	}
}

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
	oldest, found.b = before(0, a, format2.GapToB(now-a))
	if found.b != 0 {
		oldest, found.c = before(oldest, found.b, format2.GapToC)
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
	if !ok || now-held > format2.MaxAge {
		return false
	}
	ageA, ageB, ageC := base.ages(now)
	ages := format2.NewAges(ageA, ageB, ageC)
	motion := format2.Motion{A: a, Ages: &ages}
	if base.b != 0 && t.LastJump(entity) <= oldest {
		motion.B, motion.C = t.Ago(entity, ageB), t.Ago(entity, max(ageB, ageC))
	}
	b, state := &e.scratch.Batch, t.Current(entity)
	mode := format2.MotionMode(t.Layout, state, n.shape, &motion, t.Timing(entity, held, 0, now))
	mark, from := b.Arena.Mark(), b.Arena.Len()
	format2.WriteMotion(&b.Arena, t.Layout, state, n.shape, &motion, mode)
	if codec.Bits(b.Arena.Len()-from) > e.shared.maxBody[n.kind] {
		b.Arena.Undo(mark)
		return false
	}
	e.appendCollections(t)
	b.EndBody(u, from, batch.Difference)
	if mode.Flagged {
		u.Form = batch.Flagged
	}
	return true
}
