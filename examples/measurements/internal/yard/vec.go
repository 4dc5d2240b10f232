package yard

import (
	"math"

	"github.com/earshot-go/earshot/wire"
)

// Vec is a position or a direction, with Y up. Its methods round each product
// before adding it, so that a processor with fused multiply-add simulates the
// same yard as one without.
type Vec struct{ X, Y, Z float32 }

// Add returns a + b.
func (a Vec) Add(b Vec) Vec { return Vec{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }

// Sub returns a - b.
func (a Vec) Sub(b Vec) Vec { return Vec{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }

// Scale returns a times s.
func (a Vec) Scale(s float32) Vec { return Vec{float32(a.X * s), float32(a.Y * s), float32(a.Z * s)} }

// Len returns the length of a.
func (a Vec) Len() float32 { return sqrt(a.dot(a)) }

func (a Vec) dot(b Vec) float32 { return float32(a.X*b.X) + float32(a.Y*b.Y) + float32(a.Z*b.Z) }

func (a Vec) cross(b Vec) Vec {
	return Vec{
		float32(a.Y*b.Z) - float32(a.Z*b.Y),
		float32(a.Z*b.X) - float32(a.X*b.Z),
		float32(a.X*b.Y) - float32(a.Y*b.X),
	}
}

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }

// rotate returns v turned by q.
func rotate(q wire.Quat, v Vec) Vec {
	u := Vec{q.X, q.Y, q.Z}
	t := u.cross(v).Scale(2)
	return v.Add(t.Scale(q.W)).Add(u.cross(t))
}

// turn returns q turned further by a small angle, given as a vector along its axis.
func turn(q wire.Quat, angle Vec) wire.Quat {
	half, u := angle.Scale(0.5), Vec{q.X, q.Y, q.Z}
	w := q.W - half.dot(u)
	u = u.Add(half.Scale(q.W)).Add(half.cross(u))
	n := sqrt(u.dot(u) + float32(w*w))
	return wire.Quat{X: u.X / n, Y: u.Y / n, Z: u.Z / n, W: w / n}
}
