package game

import (
	"math"
	"math/rand/v2"

	"github.com/earshot-go/earshot/examples/cluster/world"
)

// Bot is a player for the command and its tests. It walks in a circle, and digs.
type Bot struct {
	heading, turn float64
	serial        uint32
}

// NewBot returns a bot whose circle has a radius of 4 to 16 m.
func NewBot(rng *rand.Rand) *Bot {
	return &Bot{heading: 2 * math.Pi * rng.Float64(), turn: pace * world.Step / (4 + 12*rng.Float64())}
}

// Input returns the bot's input for the next tick.
func (b *Bot) Input() Input {
	b.heading += b.turn
	sin, cos := math.Sincos(b.heading)
	return Input{int8(math.Round(pace * cos)), int8(math.Round(pace * sin))}
}

// Request returns a request that differs from all of the bot's earlier ones.
func (b *Bot) Request() Request {
	b.serial++
	return Request{Serial: b.serial}
}
