package game_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/arena/game"
)

var schema = game.NewSchema()

func repeat(p *game.Player, in game.Input, ticks int, solids ...game.Prop) (shots int) {
	for range ticks {
		if schema.Step(p, in, solids) {
			shots++
		}
	}
	return shots
}

func TestWalkingDiagonallyIsNoFaster(t *testing.T) {
	for _, in := range []game.Input{{DX: 1}, {DZ: -1}, {DX: 1, DZ: 1}} {
		var p game.Player
		repeat(&p, in, game.TickRate)
		assert.InDelta(t, 8, game.Length(p.X, p.Z), 0.1, "%+v", in)
	}
}

func TestSolidsAndTheEdgeStopAPlayer(t *testing.T) {
	var p game.Player
	repeat(&p, game.Input{DX: 1}, 100, game.Prop{X: 5, Radius: 2, Look: game.Tree})
	assert.InDelta(t, 3-game.PlayerRadius, p.X, 0.02)
	repeat(&p, game.Input{DX: -1, DZ: 1}, 1000)
	assert.InDelta(t, -game.Edge+game.PlayerRadius, p.X, 0.02)
	assert.InDelta(t, game.Edge-game.PlayerRadius, p.Z, 0.02)
}

func TestTheGunEmptiesAndReloads(t *testing.T) {
	p := game.Player{Ammo: game.Magazine}
	fire := game.Input{Fire: true}
	require.Equal(t, game.Magazine, repeat(&p, fire, (game.Magazine-1)*game.ShotTicks+1))
	assert.Zero(t, repeat(&p, fire, game.ReloadTicks))
	assert.Equal(t, game.Magazine, p.Ammo)

	repeat(&p, game.Input{Reload: true}, 1)
	assert.Equal(t, game.Magazine, p.Ammo, "a full gun has no need to reload")
	require.Equal(t, 1, repeat(&p, fire, game.ShotTicks))
	repeat(&p, game.Input{Reload: true}, 1)
	assert.Zero(t, repeat(&p, fire, game.ReloadTicks))
	assert.Equal(t, game.Magazine, p.Ammo)
}

func TestATapReloadsAtAnyMomentOfFiring(t *testing.T) {
	for ticks := 1; ticks <= 2*game.ShotTicks; ticks++ {
		p := game.Player{Ammo: game.Magazine}
		repeat(&p, game.Input{Fire: true}, ticks)
		repeat(&p, game.Input{Fire: true, Reload: true}, 1)
		assert.Zero(t, repeat(&p, game.Input{Fire: true, Reload: true}, game.ReloadTicks), "holding R does not start it again")
		assert.Equal(t, game.Magazine, p.Ammo, "after %d ticks", ticks)
	}
}

func TestFiringEndsAShield(t *testing.T) {
	p := game.Player{Ammo: 1, Shielded: true}
	repeat(&p, game.Input{DX: 1}, 10)
	require.True(t, p.Shielded)
	repeat(&p, game.Input{Fire: true}, 1)
	assert.False(t, p.Shielded)
}

func TestOnlyAPlayingPlayerActs(t *testing.T) {
	for _, state := range []game.State{game.Down, game.Away} {
		p := game.Player{State: state, Ammo: 5}
		assert.Zero(t, repeat(&p, game.Input{DX: 1, Aim: 1, Fire: true}, 10))
		assert.Equal(t, game.Player{State: state, Ammo: 5}, p)
	}
}

func TestARayEndsAtTheNearestThing(t *testing.T) {
	ray := game.NewRay(1, 1, math.Pi/2, []game.Prop{{X: 1, Z: 13, Radius: 2}})
	assert.InDelta(t, 10, ray.Length, 1e-4)
	assert.False(t, ray.Clip(1, 18, 1), "behind the solid")
	assert.False(t, ray.Clip(1, -3, 1), "behind the shooter")
	assert.False(t, ray.Clip(2.1, 5, 1), "to one side")
	assert.True(t, ray.Clip(1, 6, 1))
	x, z := ray.End()
	assert.InDeltaSlice(t, []float32{1, 5}, []float32{x, z}, 1e-4)

	ray = game.NewRay(0, 0, 0, nil)
	assert.False(t, ray.Clip(game.Range+1.1, 0, 1), "out of range")
}

func TestTurnGoesTheShortWayRound(t *testing.T) {
	assert.InDelta(t, 3.1, game.Turn(3, -3, 0.1), 1e-5)
	assert.InDelta(t, -3, game.Turn(3, -3, 1), 1e-5)
}
