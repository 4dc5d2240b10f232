package replicate

import (
	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/message"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// encoder turns the game's values into messages.
type encoder struct {
	message.Draft // its body is the last one encoded
	state         []uint32
	workspace     binding.Workspace
}

// room returns a place for a state, which is valid until the next call.
func (e *encoder) room(b *binding.Binding) []uint32 {
	if len(e.state) < b.Width {
		e.state = make([]uint32, b.Width)
	}
	return e.state[:b.Width]
}

// quantize returns the state of a value's plain fields, in the encoder's room.
func quantize[T any](e *encoder, b *binding.Binding, value *T) ([]uint32, error) {
	state := e.room(b)
	return state, binding.Quantize(b, state, value)
}

// encodeBody leaves a value in e.Body. The binding is nil if the server lacks the definition.
func encodeBody[T any](e *encoder, b, definition *binding.Binding, value *T) (err error) {
	if b == nil {
		return errUnknownToServer(definition)
	}
	var v format2.Value
	if v.State, err = quantize(e, b, value); err == nil && b.HasCollections() {
		v.Collections, err = binding.Gather(b, &e.workspace, value, nil)
	}
	if err == nil {
		e.Body.Encode(b.Layout, v)
	}
	return err
}

func decode[T any](b *binding.Binding, v format2.Value) (value T) {
	binding.Restore(b, &value, v.State, schema.AllFields, nil)
	binding.Unpack(b, &value, v.Collections)
	return value
}
