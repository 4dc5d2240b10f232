package replicate

import (
	"fmt"
	"time"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/replica"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// Delivery says what an event promises.
type Delivery uint8

const (
	// Reliable events arrive exactly once, in the order they were sent, whatever
	// their kinds.
	Reliable Delivery = iota + 1
	// Unreliable events arrive at most once. One that finds no room within a
	// second is dropped.
	Unreliable
)

// Event is one kind of message from the server to clients, whose content is a T.
// Events share the viewer's budget with entities, each taking half when both
// want more.
//
// A [Ref] field names an entity that the client holds, or is the zero Key. One that
// is in view and has yet to arrive is sent ahead of other entities, and the event
// waits for it. One that is despawned after the event is sent leaves after the event.
// A reference to an entity out of view arrives as the zero Key.
type Event[T any] struct {
	binding *schema.Binding
	index   int
}

// DefineEvent adds a kind of event to the schema.
func DefineEvent[T any](schema *Schema, name string, delivery Delivery, fields ...Field[T]) *Event[T] {
	b := bindMessage(schema, name, fields)
	return &Event[T]{b, schema.addEvent(b.Layout, delivery)}
}

// check refuses a server or replica that was made without the event.
func (e *Event[T]) check(c *schema.Catalog) error {
	if !c.HasEvent(e.index, e.binding.Layout) {
		return errForeign(e.binding.Name)
	}
	return nil
}

// Audience is who an event is for. The zero Audience is nobody.
type Audience struct {
	all     bool
	viewer  *Viewer
	group   Group
	subject Key
	except  *Viewer
}

// ToViewer addresses one viewer.
func ToViewer(v *Viewer) Audience { return Audience{viewer: v} }

// ToGroup addresses the viewers that have joined a group.
func ToGroup(group Group) Audience { return Audience{group: group} }

// ToObservers addresses the viewers that see a living entity, or will from the
// next tick. The event arrives after that entity. Send the news of an entity's
// end before despawning it, and it arrives before the entity leaves.
func ToObservers(key Key) Audience { return Audience{subject: key} }

// ToAll addresses every viewer.
func ToAll() Audience { return Audience{all: true} }

// Except leaves one viewer out, such as the one that has predicted the event. With
// nil it leaves out nobody.
func (a Audience) Except(v *Viewer) Audience {
	a.except = v
	return a
}

// DeliveryError lists the viewers that could not take an event. The rest of its
// audience did. A viewer that misses a reliable event should be closed or reset.
type DeliveryError struct {
	Viewers []*Viewer
	// Err is why the first of them could not: [ErrQueueFull], or [ErrTooLarge] if
	// the event exceeds a whole second of its budget.
	Err error
}

func (e *DeliveryError) Error() string {
	return fmt.Sprintf("%v, for %d of the event's viewers", e.Err, len(e.Viewers))
}

// Unwrap returns e.Err.
func (e *DeliveryError) Unwrap() error { return e.Err }

// Send queues an event for the audience's next packets. One too large for any
// packet is an [ErrTooLarge] and goes to nobody; one that only some viewers
// cannot take is a [*DeliveryError].
func (e *Event[T]) Send(s *Server, to Audience, value T) error {
	if err := e.check(s.catalog); err != nil {
		return err
	}
	state, err := quantize(s, e.binding, &value)
	if err != nil {
		return err
	}
	m := &s.draft
	m.Encode(s.catalog, uint8(e.index), state)
	m.Subject, m.After, m.Deadline = to.subject, s.world.Tick(), s.world.Tick()+1+s.cfg.ticks(eventLife)
	need := codec.MaxFrameBits + m.MaxBits(s.catalog)
	if need > s.cfg.packetBits() {
		return s.cfg.checkFits(fmt.Sprintf("this %q", e.binding.Name), need)
	}
	return s.send(m, need, to)
}

// eventLife is how long an unreliable event waits for room.
const eventLife = time.Second

// send queues a message, which needs a packet of the given size, for an audience.
func (s *Server) send(m *conn.Message, need codec.Bits, to Audience) error {
	viewers := s.viewers
	switch {
	case to.viewer != nil && to.viewer.server != s:
		return ErrNoViewer
	case to.viewer != nil:
		viewers = []*Viewer{to.viewer}
	case to.subject != 0 && !s.Alive(to.subject):
		return s.world.Check(to.subject)
	}
	var refused *DeliveryError
	for _, v := range viewers {
		if !to.includes(v) {
			continue
		}
		if err := v.enqueue(m, need); err != nil {
			if refused == nil {
				refused = &DeliveryError{Err: err}
			}
			refused.Viewers = append(refused.Viewers, v)
		}
	}
	if refused != nil {
		return refused
	}
	return nil
}

func (v *Viewer) enqueue(m *conn.Message, need codec.Bits) error {
	if need > v.maxRoom() {
		return ErrTooLarge
	}
	return v.outbox.Push(m)
}

func (a Audience) includes(v *Viewer) bool {
	return v != a.except && (a.all || a.viewer == v || v.view.Interest.Joined(world.Group(a.group)) || a.subject != 0 && v.view.Observes(a.subject))
}

// On sets the function that [Replica.Apply] calls with each event of this kind.
// Events that arrive while there is none are dropped.
func (e *Event[T]) On(p *Replica, handle func(event T)) error {
	if err := e.check(p.catalog); err != nil {
		return err
	}
	if handle == nil {
		handle = func(T) {}
	}
	p.core.OnEvent(e.index, func(state []uint32) {
		var value T
		schema.Restore(e.binding, &value, state, schema.AllFields, nil)
		handle(replica.Guard(&p.core, e.binding, value))
	})
	return nil
}
