package view

import (
	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/batch"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// request is a set of things that messages ask about one entity, for one packet.
// They ask between Update and Collect.
type request uint8

const (
	askFirst        request = 1 << iota // its update outranks the others
	askCopy                             // it has one, whatever is in flight
	askRetain                           // its departure waits
	askRetainIfFull                     // its departure waits if the batch is ranked
)

const (
	// firstScore is so far above any rate times wait that its fractions are too.
	firstScore = 1 << 60
	// maxLead is how many packets in a row awaited entities may lead. The next is
	// ranked as usual, so that a flood of messages starves nothing.
	maxLead = 2
)

// requests lists the entries whose records hold a request.
type requests struct {
	list    []requested // in the order of asking
	leading bool        // awaited entities lead this packet
	led     int         // and led so many before it
	phase   phase
}

// phase is how far the work on a packet has got.
type phase uint8

const (
	asking  phase = iota
	written       // the ledger has its mentions
	finished
)

type requested struct {
	entry, record uint32
	first         bool // or else it is retained
}

func (q *requests) clear(l *ledger) {
	for _, r := range q.list {
		l.records[r.record].asked = 0
	}
	q.list, q.leading, q.phase = q.list[:0], false, asking
}

func (q *requests) add(l *ledger, place int, what request) {
	n := &l.entries[place]
	r := l.open(n)
	if r.asked == 0 {
		q.list = append(q.list, requested{uint32(place), n.record, what&askFirst != 0})
	}
	r.asked |= what
}

// rescore puts awaited entities first, in the order of asking, and leaves out the
// departures of retained ones.
func (q *requests) rescore(updates []batch.Update, scores []float32) {
	for n, r := range q.list {
		switch i, found := sliceutil.Search(updates, r.entry, func(u *batch.Update) uint32 { return u.Entry }); {
		case !found:
		case !r.first:
			scores[i] = 0
		case q.led < maxLead:
			scores[i], q.leading = firstScore/float32(n+1), true
		}
	}
}

func (q *requests) sent() {
	if q.leading {
		q.led++
	} else {
		q.led = 0
	}
}

// Await says that a message waits for an entity. If that is in view and the client
// may lack it, it goes first in this packet, even if a copy is in flight. The
// ancestors that it waits for in turn go first too.
func (v *View) Await(key schema.Key) {
	for what := askFirst | askCopy; key != 0; key, what = v.shared.world.Parent(key.Index()), askFirst {
		place, found := v.ledger.find(key)
		if sh, r, _ := v.ledger.lookUp(key); !found || sh == 0 || r.Present(v.ledger.stream) {
			return
		}
		v.requests.add(&v.ledger, place, what)
	}
}

// Retain says that a message needs the client to go on holding an entity. If that
// has left the view, this packet does not say so.
func (v *View) Retain(key schema.Key) { v.retain(key, askRetain) }

// RetainIfFull is Retain for a message that is sure to go in this packet unless the
// batch has to be ranked. A client reports departures after messages.
func (v *View) RetainIfFull(key schema.Key) { v.retain(key, askRetainIfFull) }

func (v *View) retain(key schema.Key, what request) {
	if place, found := v.ledger.find(key); found && v.ledger.entries[place].shape == 0 {
		v.requests.add(&v.ledger, place, what)
	}
}

// RefStatus says how the client stands with an entity, for a message that was queued
// after the given tick. A destroyed entity counts only for the messages of its own
// time, so that later ones cannot retain it for ever.
func (v *View) RefStatus(key schema.Key, after schema.Tick) conn.RefStatus {
	if key == 0 {
		return conn.RefUnseen
	}
	w, st := v.shared.world, v.ledger.stream
	sh, r, _ := v.ledger.lookUp(key)
	arriving := v.requests.phase == written && r.Sent.Has(st.Next())
	if v.requests.phase == written {
		r.Sent &^= conn.Only(st.Next()) // whose place in st.Arrived is still an older packet's
	}
	inView, justDestroyed := sh != 0, sh == 0 && r.destroyed && after <= r.since
	switch {
	case inView && arriving, (inView || justDestroyed) && r.Present(st):
		return conn.RefHeld
	case inView && v.ledger.parentPresent(w, key.Index()):
		return conn.RefOffered
	case inView, justDestroyed && r.HeldAfter(st, st.Arrived()|st.Flying()) != 0:
		return conn.RefAwaited
	case w.Alive(key) && !w.Live(key): // its first tick is to come
		return conn.RefAwaited
	}
	return conn.RefUnseen
}
