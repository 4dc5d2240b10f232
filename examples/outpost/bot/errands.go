package bot

import (
	"fmt"
	"iter"
	"math"

	"github.com/earshot-go/earshot/examples/outpost/game"
	"github.com/earshot-go/earshot/replicate"
)

// patience is the most ticks that a bot spends on one thing.
const patience = 12 * game.TickRate

func (b *Bot) runErrands() {
	clear(b.Settled)
	b.ride()
	b.gather(game.Wood)
	b.gather(game.Stone)
	me, _ := b.me()
	ask(b, game.Craft, game.Stack{Item: game.Arrows, Count: min(me.Bag[game.Wood], me.Bag[game.Stone])})
	b.hunt(2)
	b.frame(game.Controls{Recall: true})
	b.delve()
	me, _ = b.me()
	if b.frame(game.Controls{}) && game.Say.Send(b.Replica, game.Line{Text: fmt.Sprintf("Wolves so far: %d", me.Score)}) == nil {
		b.Stats.Said++
		b.Stats.Rounds++
	}
}

// play plays what decide says, until that is done or the bot's patience ends.
func (b *Bot) play(decide func() (controls game.Controls, done bool)) {
	for range patience {
		if controls, done := decide(); done || !b.frame(controls) {
			return
		}
	}
}

// towards returns a direction of length at most 1, and the distance.
func towards(dx, dz float32) (x, z, distance float32) {
	distance = game.Length(dx, dz)
	return dx / max(1, distance), dz / max(1, distance), distance
}

// goTo walks or drives to a point.
func (b *Bot) goTo(x, z float32) {
	b.play(func() (game.Controls, bool) {
		me, _ := b.me()
		if cart, driving := b.Carts.Logical(me.Cart); driving {
			me.X, me.Z = cart.X, cart.Z
		}
		dx, dz, distance := towards(x-me.X, z-me.Z)
		return game.Controls{MoveX: dx, MoveZ: dz}, distance < 1
	})
}

// best returns the entity that costs the least, if any costs less than infinity.
func best[T any](all iter.Seq2[replicate.Key, T], cost func(T) float32) (key replicate.Key, value T) {
	least := never
	for k, v := range all {
		if c := cost(v); c < least {
			key, value, least = k, v, c
		}
	}
	return key, value
}

var never = float32(math.Inf(1))

func (b *Bot) gather(item game.Item) {
	me, _ := b.me()
	key, deposit := best(game.Deposits.All(b.Replica), func(d game.Deposit) float32 {
		if d.Item != item || d.Left == 0 {
			return never
		}
		return game.Length(d.X-me.X, d.Z-me.Z)
	})
	if key != 0 && me.Bag[item]+me.Bag[game.Arrows] < 6 {
		b.goTo(deposit.X, deposit.Z)
		ask(b, game.Gather, game.Target{Key: key})
		ask(b, game.Gather, game.Target{Key: key})
	}
}

// hunt shoots some arrows, each at the nearest wolf.
func (b *Bot) hunt(arrows int) {
	me, _ := b.me()
	keep := max(0, me.Bag[game.Arrows]-arrows)
	b.play(func() (game.Controls, bool) {
		me, _ := b.me()
		_, wolf := best(game.Wolves.Drawn(b.Replica), func(w game.Wolf) float32 { return game.Length(w.X-me.X, w.Z-me.Z) })
		x, z, _ := towards(wolf.X-me.X, wolf.Z-me.Z)
		return game.Controls{AimX: x, AimZ: z, Shoot: true}, me.Bag[game.Arrows] <= keep
	})
}

func (b *Bot) delve() {
	b.goTo(game.GateX, game.GateZ)
	if me, _ := b.me(); me.InDungeon || ask(b, game.Travel, game.Place{Dungeon: true}) {
		b.play(func() (game.Controls, bool) { return game.Controls{}, b.Ground[game.Place{Dungeon: true}] != nil })
		b.hunt(4)
		b.goTo(game.GateX, game.GateZ)
		ask(b, game.Travel, game.Place{})
	}
}

// ride boards a cart, and drives a lap when its turn comes. The first aboard waits for company.
func (b *Bot) ride() {
	for try := 0; !b.board(); try++ {
		if try == 2 {
			return
		}
	}
	me, _ := b.me()
	_, first := b.Carts.Logical(me.Cart)
	b.play(func() (game.Controls, bool) {
		cart, driving := b.Carts.Logical(me.Cart)
		return game.Controls{}, driving && (!first || cart.Passenger != 0)
	})
	if start, driving := b.Carts.Logical(me.Cart); driving {
		for _, corner := range [][2]float32{{30, 12}, {0, 34}, {-30, 12}, {start.X, start.Z}} {
			b.goTo(corner[0], corner[1])
		}
	}
	ask(b, game.Ride, game.Target{})
}

// board tries for a seat in a cart that stands still, if it can beside a driver.
func (b *Bot) board() bool {
	key, cart := best(game.Carts.All(b.Replica), func(c game.Cart) float32 {
		switch {
		case c.Passenger != 0 || c.VX != 0 || c.VZ != 0:
			return never
		case c.Driver != 0:
			return 0
		}
		return 1
	})
	if key == 0 {
		return false
	}
	b.goTo(cart.X, cart.Z)
	return ask(b, game.Ride, game.Target{Key: key})
}
