package replicate

import (
	"errors"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Input is what a client sends each tick, such as its stick and buttons, as a T.
//
// Every acknowledgement repeats the inputs that the server has not confirmed, so
// one is lost only if many packets in a row are. Each is stamped for a tick just
// far enough ahead, by a lead that the server keeps adjusting. The server runs
// each at most once and in order, and accepts on average hardly more than one a
// tick, counting any ticks that it has missed, so a client cannot speed itself up.
type Input[T any] struct{ binding *schema.Binding }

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
	b := bindMessage(schema, name, fields)
	if schema.catalog.Input != nil {
		schema.report(name, errors.New("the schema already has an input"))
	}
	schema.catalog.Input = b.Layout
	return &Input[T]{b}
}

// check refuses a server or replica that was made without the input.
func (in *Input[T]) check(c *schema.Catalog) error {
	if c.Input != in.binding.Layout {
		return errForeign(in.binding.Name)
	}
	return nil
}

// Send queues an input for [Replica.AppendAck] and returns its number, counting
// from 1. Call it once for each tick, and [Replica.Advance] each frame: without
// its clock, an input that follows a silence is stamped too early. It fails with [ErrNotConnected] until a
// packet has been applied.
func (in *Input[T]) Send(p *Replica, input T) (seq uint64, err error) {
	if err := in.check(p.catalog); err != nil {
		return 0, err
	}
	if !p.core.Connected() {
		return 0, ErrNotConnected
	}
	p.input = sliceutil.Resized(p.input, in.binding.Width)
	if err := schema.Quantize(in.binding, p.input, &input); err != nil {
		return 0, err
	}
	return p.core.SendInput(p.input), nil
}

// AppendDue appends, in order, the viewer's inputs that are due in the tick that
// the next [Server.Tick] will close. There is usually one. Run them all, and set
// the followed entity before that call: the client is told that its state
// includes them.
func (in *Input[T]) AppendDue(dst []Command[T], v *Viewer) []Command[T] {
	if v.server == nil || in.check(v.server.catalog) != nil {
		return dst
	}
	for _, due := range v.inputs.TakeDue(v.server.world.Tick()) {
		command := Command[T]{Seq: due.Seq, Saw: instantOf(due.Saw)}
		schema.Restore(in.binding, &command.Input, due.State, schema.AllFields, nil)
		dst = append(dst, command)
	}
	return dst
}

// Held returns the viewer's newest input that has come due, for controls that
// stay in force: a lost input then neither releases a button nor presses it
// again. It reports false before the first, and after a second without one. Use
// it beside [Input.AppendDue] or instead of it.
func (in *Input[T]) Held(v *Viewer) (input T, ok bool) {
	if v.server == nil || in.check(v.server.catalog) != nil {
		return input, false
	}
	state, ok := v.inputs.Held(v.server.world.Tick())
	if ok {
		schema.Restore(in.binding, &input, state, schema.AllFields, nil)
	}
	return input, ok
}
