package view

import (
	"github.com/earshot-go/earshot/replicate/internal/codec"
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
	inline  codec.Bits // the most for the collections in one update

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
	s.joining = beforeFirstView
}

// planCollections writes the end of an entity's update to the scratch's side, and
// reports whether that alone is news.
func (e *encoder) planCollections(n *entry, entity *world.Entity, sh schema.Shape, final bool) bool {
	s, t, w := e.second, e.world.Table(n.kind), &e.scratch.side
	w.Reset(w.Bytes()[:0])
	h, value := s.client.Of(n.record), t.CurrentCollections(entity)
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
		h = s.client.Add(n.record)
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
	h, body := s.client.Of(n.record), codec.Keyed{Kind: n.kind}
	if kept && r.destroyed && c.interest.MaySee(&corpse) {
		body.Shape = c.withRefs(schema.Near|c.interest.AccessTo(corpse.Owner, corpse.Group, t.Layout), t, &corpse.Entity)
		changed := max(corpse.Changed(), t.PrivateChange(&corpse.Entity, body.Shape))
		last := max(changed, corpse.Died-1)
		f.Age, f.Final = now-last, held < changed || h != nil && !h.Shows(changed, 0)
		body.Timing = t.Timing(&corpse.Entity, min(held, last), min(r.Earliest(c.stream, r.since), last), last)
	}
	f.Write(w)
	if f.Final {
		body.WriteWhole(w, c.shared.catalog)
		format2.Ties{}.Write(w, body.Shape)
		codec.WriteState(w, t.Layout, t.Current(&corpse.Entity), body.Shape)
		c.planCollections(n, &corpse.Entity, body.Shape, true)
		c.appendCollections(t)
	}
	if h = s.client.Of(n.record); h != nil {
		h.Leaves()
	}
}

// tiesOf returns what follows a whole entity's timing. One whose parent the client may
// lack says so, and is then an orphan until that is known to have arrived.
func (c *collector) tiesOf(n *entry, r *record) format2.Ties {
	ties := format2.Ties{Controlled: n.shape.Has(schema.Controlled)}
	if n.shape.Has(schema.Owner) {
		ties.Claim = c.interest.Claim(n.index)
	}
	if !c.ledger.parentPresent(c.world, n.index) {
		ties.Parent, r.orphan = c.world.Parent(n.index), true
	}
	return ties
}

// followOrphan ends an entry's wait for its parent, or if it has another by now, has
// it sent whole again to say so.
func (c *collector) followOrphan(n *entry, r *record, held schema.Tick) {
	switch {
	case c.world.Attached(n.index) > r.since:
		r.since = c.world.Tick()
	case held >= r.since && c.ledger.parentPresent(c.world, n.index):
		r.orphan = false
	}
}
