package replicate

import (
	"time"

	"github.com/earshot-go/earshot/internal/ring"
)

const (
	eventIDBits = 8
	// eventWindow is how far sending may run ahead of the oldest event not yet
	// acknowledged, and so how many a replica may have to hold back.
	eventWindow = 1 << eventIDBits
	eventLife   = time.Second
	keyBits     = indexBits + generationBits
)

// message is an event in one viewer's queue.
type message struct {
	delivery
	kind        uint8
	shown       uint8  // bit i: refs[i] may be named in the packet being built
	met         uint8  // bit i: the client is known to have had refs[i]
	payload     []byte // every field but the references
	payloadBits int
	maxBits     int // on the wire
	refs        []Key
	subject     Key
	deadline    uint64 // the tick at which an unreliable one is dropped
}

// outbox holds a viewer's events. A reliable one is sent again only once its
// packet is known to be lost, so a replica never gets one twice.
type outbox struct {
	queues  [2]ring.Ring[*message] // reliable, unreliable
	firstID uint64                 // of the oldest reliable event
	spare   []*message
	turn    int // the lane that goes first
}

// Messages travel in lanes, which take turns to go first when room is short.
const (
	reliableQueue = iota
	unreliableQueue
	crowdLane
	messageLanes
)

func (v *Viewer) enqueue(m *message, reliable bool) error {
	o := &v.outbox
	queue := &o.queues[unreliableQueue]
	if reliable {
		queue = &o.queues[reliableQueue]
	}
	if maxFrameBits+m.maxBits > v.maxPacketBits() {
		return ErrTooLarge
	}
	if queue.Len() >= v.server.cfg.EventLimit {
		return ErrQueueFull
	}
	var own *message
	if n := len(o.spare); n > 0 {
		own, o.spare = o.spare[n-1], o.spare[:n-1]
	} else {
		own = new(message)
	}
	payload, refs := append(own.payload[:0], m.payload...), append(own.refs[:0], m.refs...)
	*own = *m
	own.payload, own.refs = payload, refs
	queue.Push(own)
	return nil
}

func (o *outbox) len() int { return o.queues[0].Len() + o.queues[1].Len() }

// largest returns the size of the largest queued event.
func (o *outbox) largest() (bits int) {
	for q := range o.queues {
		for i := range o.queues[q].Len() {
			bits = max(bits, (*o.queues[q].At(i)).maxBits)
		}
	}
	return bits
}

func (o *outbox) reset() {
	for q := range o.queues {
		for o.queues[q].Len() > 0 {
			o.spare = append(o.spare, o.queues[q].PopFront())
		}
	}
	o.firstID = 0
}

func (o *outbox) settle(st *stream) {
	queue := &o.queues[reliableQueue]
	for i := range min(queue.Len(), eventWindow) {
		(*queue.At(i)).settle(st)
	}
	for queue.Len() > 0 && (*queue.At(0)).done {
		o.spare = append(o.spare, queue.PopFront())
		o.firstID++
	}
}

// expire drops the unreliable events that have been sent or have waited too long.
func (o *outbox) expire(tick uint64, stats *ViewerStats) {
	for queue := &o.queues[unreliableQueue]; queue.Len() > 0; {
		m := *queue.At(0)
		if !m.done && tick < m.deadline {
			return
		}
		if !m.done {
			stats.EventsExpired++
		}
		o.spare = append(o.spare, queue.PopFront())
	}
}
