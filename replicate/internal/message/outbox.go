package message

import (
	"github.com/earshot-go/earshot/internal/ring"
	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Entities is what a viewer's messages need to know of its view.
type Entities interface {
	// Nameable reports whether a message made now may name an entity.
	Nameable(key schema.Key) bool
	// Shows reports whether the client has an entity as of a tick, or never will. What
	// is in the packet being built counts.
	Shows(key schema.Key, tick schema.Tick) bool
	// ShowsOwn is Shows for all that the viewer follows or owns.
	ShowsOwn(tick schema.Tick) bool
	// Await and AwaitOwn hurry what those wait for.
	Await(key schema.Key, tick schema.Tick)
	AwaitOwn(tick schema.Tick)
}

// Draft is an event or a reply, ready to be queued for any number of viewers.
type Draft struct {
	Head    format2.Head
	Body    format2.Body
	Subject schema.Key  // an entity that must arrive first, or zero
	Tick    schema.Tick // whose state must arrive first
}

// draftQueue holds copies of drafts, oldest first.
type draftQueue struct {
	ring.Ring[*Draft]
	spare sliceutil.FreeList[*Draft]
}

func (q *draftQueue) add(d *Draft) {
	own, ok := q.spare.Take()
	if !ok {
		own = new(Draft)
	}
	own.Head, own.Subject, own.Tick = d.Head, d.Subject, d.Tick
	own.Body.CopyFrom(&d.Body)
	q.Push(own)
}

func (q *draftQueue) at(i int) *Draft { return *q.At(i) }

func (q *draftQueue) drop() { q.spare.Put(q.PopFront()) }

// keys yields the entities that a draft waits for.
func (d *Draft) keys(yield func(schema.Key) bool) {
	if d.Subject != 0 && !yield(d.Subject) {
		return
	}
	for _, key := range d.Body.Refs {
		if key != 0 && !yield(key) {
			return
		}
	}
}

// name drops the references that the viewer may not be told.
func (d *Draft) name(view Entities) {
	for i, key := range d.Body.Refs {
		if !view.Nameable(key) {
			d.Body.Refs[i] = 0
		}
	}
}

func (d *Draft) shown(view Entities) bool {
	for key := range d.keys {
		if !view.Shows(key, d.Tick) {
			return false
		}
	}
	return true
}

func (d *Draft) await(view Entities) {
	for key := range d.keys {
		view.Await(key, d.Tick)
	}
}

// outbox is the events, or the replies, of one session. Each waits for its tick to
// close, is then encoded into the channel, and is kept until the client has taken it.
type outbox struct {
	stream  format2.StreamID
	drafts  draftQueue
	first   uint64 // the number in the stream of the first draft
	encoded int    // how many drafts are in the channel
}

// draft returns that of a message in the channel.
func (o *outbox) draft(message uint64) *Draft { return o.drafts.at(int(message - o.first)) }

// next returns the first draft that is not in the channel, if its tick has closed.
func (o *outbox) next(tick schema.Tick) *Draft {
	if o.encoded == o.drafts.Len() || o.drafts.at(o.encoded).Tick > tick {
		return nil
	}
	return o.drafts.at(o.encoded)
}

func (o *outbox) drop() {
	o.drafts.drop()
	o.first, o.encoded = o.first+1, o.encoded-1
}

// unreliable holds the events that are sent at most once, in a numbered packet.
type unreliable struct {
	drafts  draftQueue
	named   int // how many of the first have had their tick, and their references settled
	expired uint64
}

// gone is the tick of an unreliable event that has been sent.
const gone = 0

func (u *unreliable) prepare(tick, life schema.Tick, view Entities) {
	for ; u.named < u.drafts.Len() && u.drafts.at(u.named).Tick <= tick; u.named++ {
		u.drafts.at(u.named).name(view)
	}
	for ; u.named > 0; u.named-- {
		d := u.drafts.at(0)
		if d.Tick != gone && tick-d.Tick < life {
			break
		}
		if d.Tick != gone {
			u.expired++
		}
		u.drafts.drop()
	}
	for d := range u.unsent {
		d.await(view)
	}
}

func (u *unreliable) unsent(yield func(*Draft) bool) {
	for i := range min(u.named, format2.MaxUnreliable) {
		if d := u.drafts.at(i); d.Tick != gone && !yield(d) {
			return
		}
	}
}

// UnreliableBits bounds an unreliable event in a packet.
func UnreliableBits(d *Draft) codec.Bits { return 1 + format2.MaxUnreliableHeadBits + d.Body.MaxBits() }
