package conn

import (
	"github.com/earshot-go/earshot/internal/ring"
	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// Message is an event, ready to be queued for any number of viewers.
type Message struct {
	codec.Event
	Subject  schema.Key  // an entity that must arrive first, or zero
	Deadline schema.Tick // at which an unreliable one is dropped
}

// queued is a message in one viewer's queue.
type queued struct {
	Message
	delivery Delivery
	maxBits  codec.Bits
	held     uint8 // bit i: the client is known to have had Refs[i]
}

// Queue is one of an outbox's two queues.
type Queue uint8

// The queues.
const (
	ReliableQueue Queue = iota
	UnreliableQueue
)

// RefStatus is how a client stands with an entity that an event names.
type RefStatus uint8

// The statuses of a reference.
const (
	RefUnseen   RefStatus = iota // not in view: the event goes without it
	RefAwaited                   // in view, and yet to arrive: the event waits
	RefArriving                  // in the packet being built
	RefHeld                      // held, or held until it was destroyed
)

// References tells an outbox about the entities that its events name.
type References interface {
	RefStatus(key schema.Key) RefStatus
}

// Demand is how many bits of messages are ready to be sent.
type Demand struct {
	First codec.Bits // the one at the head; 0 if there is none
	Total codec.Bits // all of them, or enough to fill the packet
}

// Add counts one more message.
func (d *Demand) Add(size codec.Bits) {
	d.Total += size
	if d.First == 0 {
		d.First = size
	}
}

// Outbox holds a viewer's events. A reliable one is sent again only once its
// packet is known to be lost, so a replica never gets one twice.
type Outbox struct {
	catalog *schema.Catalog
	limit   int                   // of each queue
	queues  [2]ring.Ring[*queued] // oldest first; only the first EventWindow of each are ever sent
	firstID uint8                 // of the oldest reliable event
	spare   sliceutil.FreeList[*queued]
	expired uint64
}

// NewOutbox returns an empty outbox, whose queues each hold limit events.
func NewOutbox(c *schema.Catalog, limit int) Outbox { return Outbox{catalog: c, limit: limit} }

// Push queues a copy of m.
func (o *Outbox) Push(m *Message) error {
	queue := &o.queues[UnreliableQueue]
	if o.catalog.Events[m.Kind].Reliable {
		queue = &o.queues[ReliableQueue]
	}
	if queue.Len() >= o.limit {
		return errs.ErrQueueFull
	}
	q, ok := o.spare.Take()
	if !ok {
		q = new(queued)
	}
	*q = queued{Message: Message{q.Event, m.Subject, m.Deadline}, maxBits: m.MaxBits(o.catalog)}
	q.CopyFrom(&m.Event)
	queue.Push(q)
	return nil
}

// Len returns how many events are unsent, or reliable and unacknowledged.
func (o *Outbox) Len() int { return o.queues[0].Len() + o.queues[1].Len() }

// Expired returns how many unreliable events have found no room in time.
func (o *Outbox) Expired() uint64 { return o.expired }

// Largest returns the size of the largest queued event.
func (o *Outbox) Largest() (size codec.Bits) {
	for q := range o.queues {
		for i := range o.queues[q].Len() {
			size = max(size, (*o.queues[q].At(i)).maxBits)
		}
	}
	return size
}

// Reset drops every event, for a new stream.
func (o *Outbox) Reset() {
	for q := range o.queues {
		for o.queues[q].Len() > 0 {
			o.spare.Put(o.queues[q].PopFront())
		}
	}
	o.firstID = 0
}

// Settle lets go of the reliable events that have arrived, and makes lost ones due.
func (o *Outbox) Settle(s *Stream) {
	queue := &o.queues[ReliableQueue]
	for i := range min(queue.Len(), codec.EventWindow) {
		(*queue.At(i)).delivery.Settle(s)
	}
	for queue.Len() > 0 && (*queue.At(0)).delivery.done {
		o.spare.Put(queue.PopFront())
		o.firstID++
	}
}

// Expire drops the unreliable events that have been sent or have waited too long.
func (o *Outbox) Expire(tick schema.Tick) {
	for queue := &o.queues[UnreliableQueue]; queue.Len() > 0; {
		q := *queue.At(0)
		if !q.delivery.done && tick < q.Deadline {
			return
		}
		if !q.delivery.done {
			o.expired++
		}
		o.spare.Put(queue.PopFront())
	}
}

// Measure adds a queue's ready events to d, until it exceeds room.
func (o *Outbox) Measure(d *Demand, from Queue, room codec.Bits, refs References) {
	queue := &o.queues[from]
	for i := 0; i < min(queue.Len(), codec.EventWindow) && d.Total <= max(room, 0); i++ {
		q := *queue.At(i)
		if _, ready := q.resolve(refs); ready {
			d.Add(q.maxBits)
		}
	}
}

// Send writes a queue's ready events into the packet seq, while that stays within limit.
func (o *Outbox) Send(w *wire.Writer, seq codec.Seq, from Queue, limit codec.Bits, refs References) {
	queue := &o.queues[from]
	for i := range min(queue.Len(), codec.EventWindow) {
		q := *queue.At(i)
		named, ready := q.resolve(refs)
		if !ready {
			continue
		}
		if codec.Written(w)+q.maxBits > limit {
			return
		}
		q.Write(w, o.catalog, o.firstID+uint8(i), named)
		if from == ReliableQueue {
			q.delivery.Sent(seq)
		} else {
			q.delivery.Finish()
		}
	}
}

// resolve returns which references may be named in the packet being built, and
// whether the event can go in it. It remembers those that the client has had.
func (q *queued) resolve(refs References) (named uint8, ready bool) {
	if !q.delivery.Due() {
		return 0, false
	}
	ready = refs.RefStatus(q.Subject) != RefAwaited
	for i, key := range q.Refs {
		switch refs.RefStatus(key) {
		case RefHeld:
			q.held |= 1 << i
		case RefArriving:
			named |= 1 << i
		case RefAwaited:
			ready = false
		}
	}
	return named | q.held, ready
}

// InFlight counts the reliable events that are in the packet seq, whose fate is unknown.
func (o *Outbox) InFlight(seq codec.Seq) (n int) {
	for queue, i := &o.queues[ReliableQueue], 0; i < queue.Len(); i++ {
		if (*queue.At(i)).delivery.sentIn == seq {
			n++
		}
	}
	return n
}
