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
	After    schema.Tick // the last tick before it was queued
	Deadline schema.Tick // at which an unreliable one is dropped
}

// queued is a message in one viewer's queue.
type queued struct {
	Message
	delivery Delivery
	maxBits  codec.Bits
	named    keySet // when it was last sent
}

// keySet is a set of a message's keys: bit i for Refs[i], and the next for its subject.
type keySet uint16

func (m *Message) keyCount() int { return len(m.Refs) + 1 }

func (m *Message) key(i int) schema.Key {
	if i == len(m.Refs) {
		return m.Subject
	}
	return m.Refs[i]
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

// The statuses of a reference, from the least hindrance to the greatest.
const (
	RefUnseen  RefStatus = iota // not in view: the event goes without it
	RefHeld                     // held by any client that applies the packet being built
	RefOffered                  // yet to arrive, but in that packet if there is room
	RefAwaited                  // yet to arrive: the event waits
)

// References is the view, as an outbox needs it.
type References interface {
	// RefStatus is asked for an event that was queued after the given tick.
	RefStatus(key schema.Key, after schema.Tick) RefStatus
	// Await puts an entity that has yet to arrive first in the packet.
	Await(key schema.Key)
	// Retain keeps an entity's departure out of the packet.
	Retain(key schema.Key)
	// RetainIfFull does so unless the packet has room for everything.
	RetainIfFull(key schema.Key)
}

// Demand is how many bits of messages are ready to be sent.
type Demand struct {
	First codec.Bits // the one at the head; 0 if there is none
	Total codec.Bits // all of them and those that wait only for room, or enough to fill the packet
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
	tick    schema.Tick // of the packet being built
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
	*q = queued{Message: Message{q.Event, m.Subject, m.After, m.Deadline}, maxBits: m.MaxBits(o.catalog)}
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

// Prepare begins a packet. It asks for the entities that events wait for, and keeps
// on the client those that events name, until they have been handed to the game.
func (o *Outbox) Prepare(tick schema.Tick, refs References) {
	o.tick = tick
	o.expire(tick)
	reliable, unreliable := &o.queues[ReliableQueue], &o.queues[UnreliableQueue]
	unblocked := true
	for i := range reliable.Len() {
		unblocked = o.prepare(*reliable.At(i), i < codec.EventWindow, unblocked, refs)
	}
	for i := range unreliable.Len() {
		if q := *unreliable.At(i); q.delivery.Due() {
			o.prepare(q, i < codec.EventWindow, true, refs)
		}
	}
}

// prepare reports whether a packet with room for everything gets an event handed to
// the game, given whether it does so for those that the event must follow.
func (o *Outbox) prepare(q *queued, inWindow, unblocked bool, refs References) (handed bool) {
	named, arrives := q.named, q.delivery.done
	if q.delivery.Due() {
		var worst RefStatus
		named, worst = o.resolve(q, refs)
		arrives = inWindow && worst <= RefOffered
		for i := 0; inWindow && worst >= RefOffered && i < q.keyCount(); i++ {
			refs.Await(q.key(i))
		}
	}
	handed = unblocked && arrives
	for i := range q.keyCount() {
		switch {
		case named>>i&1 == 0:
		case handed:
			refs.RetainIfFull(q.key(i))
		default:
			refs.Retain(q.key(i))
		}
	}
	return handed
}

// expire drops the unreliable events that have been sent or have waited too long.
func (o *Outbox) expire(tick schema.Tick) {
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
		if !q.delivery.Due() {
			continue
		}
		if _, worst := o.resolve(q, refs); worst <= RefHeld {
			d.Add(q.maxBits)
		} else if worst == RefOffered {
			d.Total += q.maxBits
		}
	}
}

// Send writes a queue's ready events into the packet seq, while that stays within limit.
func (o *Outbox) Send(w *wire.Writer, seq codec.Seq, from Queue, limit codec.Bits, refs References) {
	queue := &o.queues[from]
	for i := range min(queue.Len(), codec.EventWindow) {
		q := *queue.At(i)
		if !q.delivery.Due() {
			continue
		}
		named, worst := o.resolve(q, refs)
		if worst > RefHeld {
			continue
		}
		if codec.Written(w)+q.maxBits > limit {
			return
		}
		q.Write(w, o.catalog, o.firstID+uint8(i), uint8(named))
		q.named = named
		if from == ReliableQueue {
			q.delivery.Sent(seq)
		} else {
			q.delivery.Finish()
		}
	}
}

// resolve returns the keys that an event is to name, and the status that hinders it most.
func (o *Outbox) resolve(q *queued, refs References) (named keySet, worst RefStatus) {
	for i := range q.keyCount() {
		if status := refs.RefStatus(q.key(i), q.After); status != RefUnseen {
			named, worst = named|1<<i, max(worst, status)
		}
	}
	if q.Subject != 0 && named>>len(q.Refs) == 0 && o.tick <= q.After {
		worst = RefAwaited // the next tick brings its subject into view
	}
	return named, worst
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
