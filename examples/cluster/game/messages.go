package game

import (
	"github.com/earshot-go/earshot/examples/cluster/pack"
	"github.com/earshot-go/earshot/examples/cluster/world"
)

// Input is what a player sends each tick: how many [world.Step] to walk.
type Input struct{ DX, DZ int8 }

// Pack writes or reads the input.
func (in *Input) Pack(c *pack.Coder) {
	pack.Int(c, &in.DX)
	pack.Int(c, &in.DZ)
}

// Request asks to dig. A game with several requests adds a field that says which.
type Request struct {
	Serial uint32 // the client's own count, by which a journal tells its requests apart
}

// Pack writes or reads the request.
func (q *Request) Pack(c *pack.Coder) { pack.Uint(c, &q.Serial) }

// Reply answers a [Request].
type Reply struct {
	Serial uint32
	Coins  uint32 // that the player now has
}

// Pack writes or reads the reply.
func (r *Reply) Pack(c *pack.Coder) {
	pack.Uint(c, &r.Serial)
	pack.Uint(c, &r.Coins)
}

// Notice is an event for one player, which is as reliable as a reply: a new rank.
type Notice struct{ Rank uint32 }

// Pack writes or reads the notice.
func (n *Notice) Pack(c *pack.Coder) { pack.Uint(c, &n.Rank) }

// Effect is an event for all who see an avatar, which may be lost: it has dug.
type Effect struct{ Digger world.ID }

// Pack writes or reads the effect.
func (e *Effect) Pack(c *pack.Coder) { e.Digger.Pack(c) }

// Outcome is what came of a [Request].
type Outcome struct {
	Refusal string // if it is not empty, the player gets it in place of Reply
	Reply   Reply
	Notices []Notice // at most 16
	Effects []Effect
}
