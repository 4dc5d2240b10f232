package replicate

import (
	"errors"
	"slices"
)

// Input is what a client sends each tick, such as its stick and buttons, as a T.
//
// Every acknowledgement repeats the inputs that the server has not confirmed, so
// one is lost only if many packets in a row are. Each is stamped for a tick just
// far enough ahead, by a lead that the server keeps adjusting. The server runs
// each at most once and in order, and accepts on average hardly more than one a
// tick, so a client cannot speed itself up.
type Input[T any] struct{ layout *layout }

// Command is an input that is due on the server.
type Command[T any] struct {
	Input T
	// Seq is the number that [Input.Send] gave it.
	Seq uint64
	// Saw is what the client says it was drawing, for [Kind.Rewind].
	Saw Instant
}

// DefineInput gives the schema its one kind of input. A [Ref] in it is whatever
// the client claims: check it with [Viewer.Sees].
func DefineInput[T any](schema *Schema, name string, fields ...Field[T]) *Input[T] {
	l := defineMessage(schema, name, fields)
	if schema.catalog.input != nil {
		schema.report(l, errors.New("the schema already has an input"))
	}
	schema.catalog.input = l
	return &Input[T]{l}
}

// Send queues an input for [Replica.AppendAck] and returns its number, counting
// from 1. Call it once for each tick, and [Replica.Advance] each frame: without
// its clock, an input that follows a silence is stamped too early. It fails with [ErrNotConnected] until a
// packet has been applied.
func (in *Input[T]) Send(p *Replica, input T) (seq uint64, err error) {
	if p.catalog.input != in.layout {
		return 0, errForeign(in.layout)
	}
	if p.seq == 0 {
		return 0, ErrNotConnected
	}
	if err := quantize(in.layout, p.inputs.scratch, &input); err != nil {
		return 0, err
	}
	return p.queueInput(), nil
}

// AppendDue appends, in order, the viewer's inputs that are due in the tick that
// the next [Server.Tick] will close. There is usually one. Run them all, and set
// the followed entity before that call: the client is told that its state
// includes them.
func (in *Input[T]) AppendDue(dst []Command[T], v *Viewer) []Command[T] {
	if v.server == nil || v.server.catalog.input != in.layout {
		return dst
	}
	q := &v.inputs
	q.drain(v.server.tick)
	dst = slices.Grow(dst, len(q.due))
	for _, c := range q.due {
		command := Command[T]{Seq: c.seq, Saw: c.saw}
		restore(in.layout, &command.Input, q.state(c.slot), shapeAll, nil)
		dst = append(dst, command)
	}
	q.due = q.due[:0]
	return dst
}

// Held returns the viewer's newest input that has come due, for controls that
// stay in force: a lost input then neither releases a button nor presses it
// again. It reports false before the first, and after a second without one. Use
// it beside [Input.AppendDue] or instead of it.
func (in *Input[T]) Held(v *Viewer) (input T, ok bool) {
	if v.server == nil || v.server.catalog.input != in.layout {
		return input, false
	}
	q := &v.inputs
	q.drain(v.server.tick)
	if q.heldAt == 0 || v.server.tick+1-q.heldAt > v.server.cfg.ticks(holdFor) {
		return input, false
	}
	restore(in.layout, &input, q.held, shapeAll, nil)
	return input, true
}
