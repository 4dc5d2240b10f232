package game

import (
	"math"

	"github.com/earshot-go/earshot/replicate"
)

// Lengths are in metres, and speeds in metres a tick.
const (
	TickRate   = 30
	Edge       = 64 // the ground runs from -Edge to Edge
	Reach      = 4  // of a hand
	WalkSpeed  = 0.25
	CartSpeed  = 0.5
	ArrowSpeed = 1.25

	cartGrip    = 0.25 // the share of the way to its wanted velocity that a cart goes in a tick
	reloadTicks = 10
)

// Step applies one tick's controls. The server runs it on each input, and a client runs
// it ahead of the server. Each product is rounded with float32(), so that they agree on
// any processor.
func Step(scene *replicate.Scene, in Controls) {
	me, ok := Players.Edit(scene, scene.Followed())
	if !ok {
		return
	}
	me.Reload = max(0, me.Reload-1)
	if me.Cart != 0 {
		if cart, driving := Carts.Edit(scene, me.Cart); driving {
			drive(cart, in)
		}
		return
	}

	dx, dz := scaled(in.MoveX, in.MoveZ, WalkSpeed)
	me.X, me.Z = onGround(me.X+dx), onGround(me.Z+dz)
	if in.Recall {
		me.X, me.Z = 0, 0
		scene.Teleport(scene.Followed())
	}
	if in.Shoot && me.Reload == 0 && me.Bag[Arrows] > 0 {
		me.Bag[Arrows]--
		me.Reload = reloadTicks
		vx, vz := scaled(in.AimX, in.AimZ, ArrowSpeed)
		Shots.SpawnIn(scene, Arrow{X: me.X, Z: me.Z, VX: vx, VZ: vz})
	}
}

func drive(cart *Cart, in Controls) {
	vx, vz := scaled(in.MoveX, in.MoveZ, CartSpeed)
	cart.VX = approach(cart.VX, vx)
	cart.VZ = approach(cart.VZ, vz)
	cart.X, cart.Z = onGround(cart.X+cart.VX), onGround(cart.Z+cart.VZ)
}

// approach goes the last of the way at once, since rounding would undo a small change.
func approach(from, to float32) float32 {
	if gap := to - from; gap > 1.0/32 || gap < -1.0/32 {
		return from + float32(gap*cartGrip)
	}
	return to
}

// Fly takes an arrow one tick further.
func Fly(a *Arrow) { a.X, a.Z = a.X+a.VX, a.Z+a.VZ }

// scaled returns a stick's direction times a speed, and no faster on a diagonal.
func scaled(x, z, speed float32) (float32, float32) {
	speed /= max(1, Length(x, z))
	return float32(x * speed), float32(z * speed)
}

// Length returns the length of a vector.
func Length(x, z float32) float32 {
	return float32(math.Sqrt(float64(float32(x*x) + float32(z*z))))
}

func onGround(v float32) float32 { return min(max(v, -Edge), Edge) }
