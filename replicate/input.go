package replicate

import (
	"errors"

	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Input is what a client sends each tick, such as its stick and buttons, as a T.
//
// Every acknowledgement repeats the inputs that the server has not confirmed, so
// one is lost only if many packets in a row are. Each is stamped for a tick just
// far enough ahead, by a lead that the server keeps adjusting. The server runs
// each at most once and in order, and accepts on average hardly more than one a
// tick, counting any ticks that it has missed, so a client cannot speed itself up.
type Input[T any] struct{ binding *binding.Binding }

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
	b := bind(schema, name, fields)
	if schema.definitions.Input != nil {
		schema.report(name, errors.New("the schema already has an input"))
	}
	schema.definitions.Input, schema.definitions.Catalog.Input = b, b.Layout
	return &Input[T]{b}
}

// check refuses a server or replica that was made without the input.
func (in *Input[T]) check(d *binding.Definitions) error {
	return checkDefined([]*binding.Binding{d.Input}, 0, in.binding)
}

// Send queues an input for [Replica.AppendAck] and returns its number, counting
// from 1. Call it once for each tick, and [Replica.Advance] each frame: without
// its clock, an input that follows a silence is stamped too early. It fails with
// [ErrNotConnected] until a packet has been applied, and in format 2, until the server's
// schema has arrived.
func (in *Input[T]) Send(p *Replica, input T) (seq uint64, err error) {
	match, err := p.connected(in.check(p.core.Definitions()))
	if err != nil {
		return 0, err
	}
	if match.Input == nil {
		return 0, errUnknownToServer(in.binding)
	}
	state, err := quantize(&p.encoder, match.Input, &input)
	if err != nil {
		return 0, err
	}
	return p.core.SendInput(state), nil
}

// AppendDue appends, in order, the viewer's inputs that are due in the tick that
// the next [Server.Tick] will close. There is usually one. Run them all, and set
// the followed entity before that call: the client is told that its state
// includes them, unless the game uses [Viewer.ConfirmInputs].
func (in *Input[T]) AppendDue(dst []Command[T], v *Viewer) []Command[T] {
	if v.server == nil || in.check(v.server.definitions) != nil {
		return dst
	}
	for _, due := range v.sender.Inputs.TakeDue(v.server.world.Tick()) {
		command := Command[T]{Seq: due.Seq, Saw: instantOf(due.Saw)}
		binding.Restore(in.binding, &command.Input, due.State, schema.AllFields, nil)
		dst = append(dst, command)
	}
	return dst
}

// ConfirmInputs is for a gateway, which passes inputs on to the server that runs them. It
// says that the followed entity, as set for the next tick, includes those up to the one
// whose [Command.Seq] is seq. From the first call on, a [Predictor] replays every input
// that has come due until it is confirmed. So call it with 0 when the viewer is added.
func (v *Viewer) ConfirmInputs(seq uint64) {
	if v.server != nil {
		v.sender.Inputs.Confirm(seq, v.server.world.Tick())
	}
}

// Held returns the viewer's newest input that has come due, for controls that
// stay in force: a lost input then neither releases a button nor presses it
// again. It reports false before the first, and after a second without one. Use
// it beside [Input.AppendDue] or instead of it.
func (in *Input[T]) Held(v *Viewer) (input T, ok bool) {
	if v.server == nil || in.check(v.server.definitions) != nil {
		return input, false
	}
	state, ok := v.sender.Inputs.Held(v.server.world.Tick())
	if ok {
		binding.Restore(in.binding, &input, state, schema.AllFields, nil)
	}
	return input, ok
}
