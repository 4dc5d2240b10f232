package replicate

import (
	"cmp"
	"fmt"
	"time"

	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/compose"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/replica"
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
// A reference to an entity out of view arrives as the zero Key. In format 2, the
// entities that it names are also at least as new as its tick.
type Event[T any] struct {
	binding *binding.Binding
	index   int
}

// DefineEvent adds a kind of event to the schema.
func DefineEvent[T any](schema *Schema, name string, delivery Delivery, fields ...Field[T]) *Event[T] {
	b := bind(schema, name, fields)
	return &Event[T]{b, schema.addEvent(b, delivery)}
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
// cannot take is a [*DeliveryError]. In format 2 a reliable event may span packets.
func (e *Event[T]) Send(s *Server, to Audience, value T) error {
	if err := cmp.Or(checkDefined(s.definitions.Events, e.index, e.binding), s.checkIdle()); err != nil {
		return err
	}
	if err := encodeBody(&s.encoder, e.binding, e.binding, &value); err != nil {
		return err
	}
	tick, event := s.world.Tick(), compose.Event{First: &s.draft, Second: &s.encoder.Draft}
	event.Second.Head, event.Second.Subject, event.Second.Tick = format2.Head{Kind: e.index}, to.subject, tick+1
	event.First.Encode(s.catalog, uint8(e.index), s.encoder.state)
	event.First.Subject, event.First.After, event.First.Deadline = to.subject, tick, tick+1+s.cfg.ticks(eventLife)
	if need := event.Need(s.catalog, s.cfg.Format); need > s.cfg.packetBits() {
		return s.cfg.checkFits(need, fmt.Sprintf("this %q", e.binding.Name))
	}
	return s.send(event, to)
}

// eventLife is how long an unreliable event waits for room.
const eventLife = time.Second

func (s *Server) send(event compose.Event, to Audience) error {
	switch {
	case to.viewer != nil && to.viewer.server != s:
		return ErrNoViewer
	case to.subject != 0 && !s.Alive(to.subject):
		return s.world.Check(to.subject)
	}
	if to.all || to.group != 0 || to.subject != 0 {
		s.shared.TellObservers(event)
	}
	var refused *DeliveryError
	for _, v := range s.candidates(to) {
		if v == to.except || to.subject != 0 && !v.sender.View.Observes(to.subject) {
			continue
		}
		if err := v.sender.SendEvent(event); err != nil {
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

// On sets the function that [Replica.Apply] calls with each event of this kind.
// Events that arrive while there is none are dropped.
func (e *Event[T]) On(p *Replica, handle func(event T)) error {
	return e.on(p, p.core.OnEvent, replica.Guard[T], handle)
}

// OnDrawn sets the function that [Replica.Advance] calls with each event of this kind,
// once its tick is being drawn: an explosion then shows when the grenade gets there. In
// format 2 the event may name an entity that is drawn though it has left.
func (e *Event[T]) OnDrawn(p *Replica, handle func(event T)) error {
	return e.on(p, p.core.OnDrawnEvent, replica.GuardDrawn[T], handle)
}

func (e *Event[T]) on(p *Replica, set func(int, replica.EventHandler), guard func(*replica.Replica, *binding.Binding, T) T, handle func(T)) error {
	if err := checkDefined(p.core.Definitions().Events, e.index, e.binding); err != nil {
		return err
	}
	set(e.index, nil)
	if handle != nil {
		set(e.index, func(b *binding.Binding, v format2.Value) { handle(guard(&p.core, b, decode[T](b, v))) })
	}
	return nil
}

// EventTick returns, to an event's handler, the tick that the event belongs to: the one
// that the server closed next after it was sent. In format 1 it is that of its packet.
func (p *Replica) EventTick() uint64 { return uint64(p.core.EventTick()) }
