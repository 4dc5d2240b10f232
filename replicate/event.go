package replicate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/earshot-go/earshot/wire"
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
// want more. One with [Ref] fields waits until the client holds those entities;
// a reference to an entity out of view arrives as the zero Key.
type Event[T any] struct {
	layout *layout
	index  int
}

// DefineEvent adds a kind of event to the schema.
func DefineEvent[T any](schema *Schema, name string, delivery Delivery, fields ...Field[T]) *Event[T] {
	l := defineMessage(schema, name, fields)
	if delivery != Reliable && delivery != Unreliable {
		schema.report(l, errors.New("its delivery is neither Reliable nor Unreliable"))
	}
	if slices.ContainsFunc(schema.catalog.events, func(e eventLayout) bool { return e.name == name }) {
		schema.report(l, errors.New("the name is taken"))
	}
	schema.catalog.events = append(schema.catalog.events, eventLayout{l, delivery == Reliable})
	return &Event[T]{l, len(schema.catalog.events) - 1}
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
// end before despawning it.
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
	if !s.catalog.hasEvent(e.index, e.layout) {
		return errForeign(e.layout)
	}
	s.state = resized(s.state, e.layout.width)
	if err := quantize(e.layout, s.state, &value); err != nil {
		return err
	}
	return s.send(e.index, to)
}

// send queues the event whose state is in s.state.
func (s *Server) send(kind int, to Audience) error {
	l, m := s.catalog.events[kind], &s.draft
	var w wire.Writer
	w.Reset(m.payload[:0])
	l.writeWhole(&w, s.state, 0)
	*m = message{kind: uint8(kind), payload: w.Bytes(), payloadBits: w.Len(), refs: m.refs[:0], subject: to.subject, deadline: s.tick + 1 + s.cfg.ticks(eventLife)}
	for i := range l.refs {
		m.refs = append(m.refs, l.target(s.state, i))
	}
	m.maxBits = 1 + choiceBits(len(s.catalog.events)) + eventIDBits + len(l.refs)*(1+keyBits) + m.payloadBits
	if maxFrameBits+m.maxBits > s.packetBits() {
		return fmt.Errorf("%w: this %q may need %d bytes with its headers, and PacketLimit leaves %d", ErrTooLarge, l.name, bytesFor(maxFrameBits+m.maxBits), s.packetBits()/8)
	}

	viewers := s.viewers
	switch {
	case to.viewer != nil && to.viewer.server != s:
		return ErrNoViewer
	case to.viewer != nil:
		viewers = []*Viewer{to.viewer}
	case to.subject != 0 && !s.Alive(to.subject):
		return s.check(to.subject)
	}
	var refused *DeliveryError
	for _, v := range viewers {
		if !to.includes(v) {
			continue
		}
		if err := v.enqueue(m, l.reliable); err != nil {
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

func (a Audience) includes(v *Viewer) bool {
	return v != a.except && (a.all || a.viewer == v || slices.Contains(v.groups, a.group) || a.subject != 0 && v.observes(a.subject))
}

// On sets the function that [Replica.Apply] calls with each event of this kind.
// Events that arrive while there is none are dropped.
func (e *Event[T]) On(p *Replica, handle func(event T)) error {
	if !p.catalog.hasEvent(e.index, e.layout) {
		return errForeign(e.layout)
	}
	p.inbox.handlers[e.index] = nil
	if handle != nil {
		p.inbox.handlers[e.index] = func(state []uint32) {
			var value T
			restore(e.layout, &value, state, shapeAll, nil)
			handle(value)
		}
	}
	return nil
}
