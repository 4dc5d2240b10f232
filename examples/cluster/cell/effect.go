package cell

import (
	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/pack"
	"github.com/earshot-go/earshot/examples/cluster/world"
)

const effectFormat = 2

// Effect is an event for whoever sees an entity. It is a message of its own.
type Effect struct {
	At     world.ID
	Effect game.Effect
}

func (e *Effect) pack(c *pack.Coder) {
	c.Format(effectFormat)
	e.At.Pack(c)
	e.Effect.Pack(c)
}

// Append appends the effect's message.
func (e Effect) Append(dst []byte) []byte {
	var c pack.Coder
	c.Write(dst)
	e.pack(&c)
	return c.W.Bytes()
}

// DecodeEffect reports false for any other message.
func DecodeEffect(message []byte) (e Effect, ok bool) {
	var c pack.Coder
	c.Read(message)
	e.pack(&c)
	return e, c.Done()
}
