package replicate

// The replica draws with these functions and the server rewinds with them, so
// every product is rounded explicitly: the two must agree on any processor.

import (
	"math"

	"github.com/earshot-go/earshot/wire"
)

func lerp(a, b, t float32) float32 { return a + float32((b-a)*t) }

func lerpAngle(a, b, t float32) float32 {
	turn := math.Remainder(float64(b)-float64(a), 2*math.Pi)
	if turn == 0 {
		return a
	}
	return float32(math.Remainder(float64(a)+float64(turn*float64(t)), 2*math.Pi))
}

func lerpRotation(a, b wire.Quat, t float32) wire.Quat {
	if a == b {
		return a
	}
	if dot(a, b) < 0 {
		b = wire.Quat{X: -b.X, Y: -b.Y, Z: -b.Z, W: -b.W}
	}
	q := wire.Quat{X: lerp(a.X, b.X, t), Y: lerp(a.Y, b.Y, t), Z: lerp(a.Z, b.Z, t), W: lerp(a.W, b.W, t)}
	length := float32(math.Sqrt(float64(dot(q, q))))
	if length == 0 {
		return a
	}
	return wire.Quat{X: q.X / length, Y: q.Y / length, Z: q.Z / length, W: q.W / length}
}

func dot(a, b wire.Quat) float32 {
	return float32(a.X*b.X) + float32(a.Y*b.Y) + float32(a.Z*b.Z) + float32(a.W*b.W)
}

// timing is what an update says about the ticks before its own. Zero says nothing.
type timing struct {
	hold uint8 // the entity stood still until this many ticks ago: unchanged, not unsent
	jump uint8 // it was teleported this many ticks ago, counting the update's own as 1
}

// maxTiming is the greatest count in a timing.
const maxTiming = 64

// progress returns how far to draw an entity, from 0 to 1, between its updates
// of the ticks from and to, at a time between the two.
func (m timing) progress(from, to uint64, at float64) float32 {
	gap := to - from
	if m.jump != 0 && uint64(m.jump) <= gap {
		if at < float64(to+1-uint64(m.jump)) {
			return 0
		}
		return 1
	}
	if m.hold != 0 {
		gap = min(gap, uint64(m.hold))
	}
	return float32(max(0, (at-float64(to-gap))/float64(gap)))
}

// pose is one state of an entity, with the shape that says which fields count.
type pose struct {
	state []uint32
	shape shape
}

// draw sets *value to the blend of two poses. A field that does not blend, or
// that only one of the two shows, changes at the later pose.
func draw[T any](l *layout, value *T, from, to pose, t float32, known []string) {
	if t >= 1 {
		from = to
	}
	restore(l, value, from.state, from.shape, known)
	if t > 0 && t < 1 {
		next := *value
		restore(l, &next, to.state, to.shape&from.shape, known)
		blend(l, value, &next, t)
	}
}
