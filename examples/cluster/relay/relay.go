// Package relay is what a gateway and a node say to each other about players.
//
// Each tick, the gateway sends an [Order] for each player to the node that has its
// avatar, and the node sends a [Report]. Each repeats whatever the other has yet to
// acknowledge, so NATS may lose, repeat or reorder any of them.
//
// No command runs twice, because:
//
//   - a node runs the commands of a [Stay] by their numbers, each once;
//   - it runs none until it has claimed the stay in the store, which allows that once; and
//   - a gateway gives a command to a second stay only if the first has said that it ended
//     before that command.
package relay

import (
	"cmp"

	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/pack"
	"github.com/earshot-go/earshot/examples/cluster/world"
)

const (
	// MaxCommands is the most commands in an order. Any more wait for the next.
	MaxCommands = 64
	// MaxResults is the most results in a report.
	MaxResults = 64

	maxRefusal, maxNotices = 255, 16
)

// Stay is one spell of an avatar on one node, for one login. A later one ends it.
type Stay struct {
	Login uint64 // from the store: rises each time the player joins any gateway
	Hop   uint64 // from the gateway: rises each time it asks a node for the avatar
}

// Compare orders stays by time.
func (s Stay) Compare(t Stay) int {
	return cmp.Or(cmp.Compare(s.Login, t.Login), cmp.Compare(s.Hop, t.Hop))
}

// Pack writes or reads the stay.
func (s *Stay) Pack(c *pack.Coder) {
	pack.Uint(c, &s.Login)
	pack.Uint(c, &s.Hop)
}

// Command is an input or a request. A login's commands are numbered from 1.
type Command struct {
	IsRequest bool
	Input     game.Input
	Request   game.Request
}

func (m *Command) pack(c *pack.Coder) {
	if c.Bool(&m.IsRequest); m.IsRequest {
		m.Request.Pack(c)
	} else {
		m.Input.Pack(c)
	}
}

// Order asks a node to hold a player's avatar, and to run commands on it.
type Order struct {
	Player   string
	Stay     Stay
	Done     uint64    // the gateway knows what became of the commands up to this one
	Commands []Command // those after Done
	Answered uint64    // it has the results up to this command
}

func (o *Order) pack(c *pack.Coder) {
	c.String(&o.Player, world.MaxName)
	o.Stay.Pack(c)
	pack.Uint(c, &o.Done)
	pack.List(c, &o.Commands, MaxCommands, (*Command).pack)
	pack.Uint(c, &o.Answered)
}

// State says how a stay stands. It starts as Loading, and the last three are final.
type State uint8

const (
	// Loading means that the node is waiting for the store, and has run nothing.
	Loading State = iota
	// Playing means that it holds the avatar.
	Playing
	// Moved means that the avatar is saved in another region. No later command has run.
	Moved
	// Gone means that the stay was claimed before, or has lost the avatar. Nothing is
	// known of its commands.
	Gone
	// Replaced means that the player has logged in again.
	Replaced
)

// Result is the outcome of a request, once that is saved.
type Result struct {
	Number  uint64 // of the command
	Refusal string
	Reply   game.Reply
	Notices []game.Notice
}

func (r *Result) pack(c *pack.Coder) {
	pack.Uint(c, &r.Number)
	c.String(&r.Refusal, maxRefusal)
	r.Reply.Pack(c)
	pack.List(c, &r.Notices, maxNotices, (*game.Notice).Pack)
}

// Report tells a gateway how a stay stands.
type Report struct {
	Player string
	Stay   Stay
	State  State

	// The rest is only for Playing and Moved.
	Done    uint64      // the last command run
	Avatar  game.Avatar // just after that
	Results []Result    // the oldest that the gateway lacks
}

func (r *Report) pack(c *pack.Coder) {
	c.String(&r.Player, world.MaxName)
	r.Stay.Pack(c)
	if pack.Bits(c, &r.State, 3); r.State == Playing || r.State == Moved {
		pack.Uint(c, &r.Done)
		r.Avatar.Pack(c)
		pack.List(c, &r.Results, MaxResults, (*Result).pack)
	}
}
