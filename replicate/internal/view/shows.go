package view

import (
	"slices"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/message"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// This file answers the messages of format 2: what the client has, as of which tick.

// ForMessages returns the view as a session needs it.
func (v *View) ForMessages() message.Entities { return (*messageView)(v) }

type messageView View

// Nameable holds for an entity in view, and for one destroyed since the last Update.
func (v *messageView) Nameable(key schema.Key) bool {
	sh, r, _ := v.ledger.lookUp(key)
	return sh != 0 || r.destroyed && r.since == v.updated
}

// Shows takes, until the batch is written, an awaited entity to be in it.
func (v *messageView) Shows(key schema.Key, tick schema.Tick) bool {
	place, found := v.ledger.find(key)
	if !found {
		return true
	}
	st, n := v.ledger.stream, &v.ledger.entries[place]
	r := v.ledger.recordOf(n)
	var arriving bool
	var packet codec.Seq
	switch v.requests.phase {
	case asking:
		arriving = r.asked&askCopy != 0
	case written:
		arriving, packet = r.Sent.Has(st.Next()), st.Next()
		r.Sent &^= conn.Only(st.Next()) // whose place in st.Arrived is still an older packet's
	}
	if h := v.second.client.Of(n.record); h != nil && n.shape != 0 {
		v.second.client.Settle(h, v.shared.world.Table(n.kind).Layout) // a reliable stream's base has just moved
		if !h.Shows(tick, packet) {
			return false
		}
	}
	if n.shape != 0 && r.orphan && v.mayWithhold(n, &r, arriving) {
		return false
	}
	return arriving || v.acknowledged(n, &r, tick)
}

// mayWithhold reports whether the client may be keeping an orphan from the game: for
// want of its parent, or of an earlier one, until it is sent whole to say so.
func (v *messageView) mayWithhold(n *entry, r *record, arriving bool) bool {
	w, st := v.shared.world, v.ledger.stream
	told := w.Attached(n.index) <= r.since && (arriving || r.HeldAfter(st, st.Arrived()) >= r.since)
	parent := w.Parent(n.index)
	return !told || parent != 0 && !v.Shows(parent, 1)
}

// acknowledged reports whether the client is known to have an entity's plain fields
// as of a tick, or to have let it go.
func (v *messageView) acknowledged(n *entry, r *record, tick schema.Tick) bool {
	w, st := v.shared.world, v.ledger.stream
	held := r.HeldAfter(st, st.Arrived())
	if n.shape == 0 {
		return held == 0 && r.Sent&^r.Gone&st.Flying() == 0
	}
	t, e := w.Table(n.kind), w.Entity(n.index)
	changed := max(e.Changed(), t.PrivateChange(e, n.shape), r.since)
	return r.Present(st) && held >= min(tick, changed)
}

// Await asks for an update, which comes first, unless the client has one new enough.
func (v *messageView) Await(key schema.Key, tick schema.Tick) {
	place, found := v.ledger.find(key)
	if !found {
		return
	}
	n := &v.ledger.entries[place]
	r := v.ledger.recordOf(n)
	if n.shape != 0 && v.shared.world.Entity(n.index).HasPrivate() {
		r.since = max(r.since, v.reshapedAt(n))
	}
	if !v.acknowledged(n, &r, tick) {
		v.requests.add(&v.ledger, place, askFirst|askCopy)
	}
	if parent := v.shared.world.Parent(n.index); n.shape != 0 && parent != 0 {
		v.Await(parent, 1)
	}
}

// reshapedAt returns this tick if Collect is about to change what an entry shows, or 0.
func (v *messageView) reshapedAt(n *entry) schema.Tick {
	w := v.shared.world
	if n.shape&schema.Access != v.Interest.Access(n.index, w.Table(n.kind).Layout) {
		return w.Tick()
	}
	return 0
}

// AwaitOwn finds what the viewer follows, controls or owns, and awaits it.
func (v *messageView) AwaitOwn(tick schema.Tick) {
	s := v.second
	s.own, s.ownShown = s.own[:0], 0
	for i := range v.ledger.entries {
		n := &v.ledger.entries[i] // whose shape may not say yet that it is controlled
		if n.shape.Has(schema.Followed) || n.shape != 0 && v.Interest.Controls(n.index) || v.Interest.Owns(n.key()) {
			s.own = append(s.own, n.key())
			v.Await(n.key(), tick)
		}
	}
}

// ShowsOwn is Shows for what AwaitOwn found.
func (v *messageView) ShowsOwn(tick schema.Tick) bool {
	s := v.second
	if tick > s.ownShown && !slices.ContainsFunc(s.own, func(key schema.Key) bool { return !v.Shows(key, tick) }) {
		s.ownShown = tick
	}
	return tick <= s.ownShown
}

// followFirstView tells the client once it has all that was in its view at first.
func (v *View) followFirstView() {
	s, st := v.second, v.ledger.stream
	if s.joining == beforeFirstView {
		s.firstView, s.joining = s.firstView[:0], duringFirstView
		for i := range v.ledger.entries {
			s.firstView = append(s.firstView, v.ledger.entries[i].key())
		}
	}
	for len(s.firstView) > 0 {
		if place, found := v.ledger.find(s.firstView[0]); found {
			n := &v.ledger.entries[place]
			r, h := v.ledger.recordOf(n), s.client.Of(n.record)
			if n.shape != 0 && (!r.Present(st) || r.orphan || h != nil && !h.Shows(1, 0)) {
				return
			}
		}
		s.firstView = s.firstView[1:]
	}
	s.firstView, s.joining = nil, afterFirstView
	s.session.SendComplete(st.Epoch())
}
