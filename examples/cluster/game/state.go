// Package game is all that is particular to the example's game, in which creatures
// wander and wear out, and players walk about and dig for coins. The rest of the cluster
// uses its exported names, and of [Entity]'s fields only ID, Term, X and Z.
//
//	state.go     what the world is made of
//	messages.go  what players ask, and what they are told
//	schema.go    how those go between gateways and clients
//	rules.go     what a node does
//	bot.go       what the command's own players do
//
// Each type is copied by assignment, so its values must share no memory that changes.
// Its Pack method is how it goes between processes, and into the store.
package game

import (
	"math"

	"github.com/earshot-go/earshot/examples/cluster/pack"
	"github.com/earshot-go/earshot/examples/cluster/world"
)

const headingBits = 8

// Entity is one thing in the world: a creature, or the public part of an avatar.
type Entity struct {
	ID world.ID
	// Term counts its owners. Nodes share no clock, so this is what says which
	// of two nodes has the later news. Clients are not told it.
	Term uint32
	X, Z float32

	Heading float32 // in radians
	Health  uint8
}

// Pack writes or reads all of the entity, exactly, for its next owner.
func (e *Entity) Pack(c *pack.Coder) {
	e.ID.Pack(c)
	pack.Bits(c, &e.Term, 32)
	c.Float(&e.X)
	c.Float(&e.Z)
	c.Float(&e.Heading)
	pack.Bits(c, &e.Health, 8)
}

// PackPublic writes or reads what clients see of the entity, besides its ID and position.
func (e *Entity) PackPublic(c *pack.Coder) {
	c.Angle(&e.Heading, headingBits)
	pack.Bits(c, &e.Health, 8)
}

// Rounded returns a value that is the same for an entity and for a true replica of it.
// The command's check uses it, so it shares no code with the quantisers that it checks.
func (e Entity) Rounded() Entity {
	const turn = 1 << headingBits
	e.Term, e.X, e.Z = 0, world.Snap(e.X), world.Snap(e.Z)
	e.Heading = float32(int(math.Round(float64(e.Heading)/(2*math.Pi)*turn)) & (turn - 1))
	return e
}

// Private is the part of an avatar that only its player sees. It is in no cell's message.
type Private struct {
	Coins   uint32
	Minutes uint32 // of play
}

// Avatar is all that is saved of a player.
type Avatar struct {
	Entity
	Private Private
}

// NewAvatar returns the avatar of a player who has none.
func NewAvatar(l world.Layout, player string) Avatar {
	middle := float32(l.Size()) / 2
	return Avatar{Entity: Entity{ID: world.AvatarID(player), X: middle, Z: middle, Health: math.MaxUint8}}
}

// Pack writes or reads the avatar.
func (a *Avatar) Pack(c *pack.Coder) {
	a.Entity.Pack(c)
	pack.Uint(c, &a.Private.Coins)
	pack.Uint(c, &a.Private.Minutes)
}
