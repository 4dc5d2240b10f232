package binding

import (
	"math"
	"unsafe"

	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// The replica draws with these functions and the server rewinds with them, so
// every product is rounded explicitly: the two must agree on any processor.

// Draw sets *value to a tween. A field that does not blend, or that only one of
// the two poses shows, changes at the later one. See [Restore] for known.
func Draw[T any](b *Binding, value *T, t schema.Tween, known []string) {
	if t.Progress >= 1 {
		t.From = t.To
	}
	Restore(b, value, t.From.State, t.From.Shape, known)
	if b.hasCollections && t.From.Collections != nil {
		Share(b, value, t.From.Collections)
	}
	if t.Progress > 0 && t.Progress < 1 {
		next := *value
		Restore(b, &next, t.To.State, t.To.Shape&t.From.Shape, known)
		Blend(b, value, &next, t.Progress)
	}
}

// Blend moves the smooth fields of *from the fraction t of the way to *to.
func Blend[T any](b *Binding, from, to *T, t float32) {
	b.blend(unsafe.Pointer(from), unsafe.Pointer(to), t)
}

func (b *Binding) blend(from, to unsafe.Pointer, t float32) {
	for i := range b.fields {
		f := &b.fields[i]
		if !f.Smooth() {
			continue
		}
		p, q := unsafe.Add(from, f.offset), unsafe.Add(to, f.offset)
		switch f.Type {
		case schema.Angle:
			*(*float32)(p) = lerpAngle(*(*float32)(p), *(*float32)(q), t)
		case schema.Rotation:
			*(*wire.Quat)(p) = lerpRotation(*(*wire.Quat)(p), *(*wire.Quat)(q), t)
		default:
			*(*float32)(p) = lerp(*(*float32)(p), *(*float32)(q), t)
		}
	}
}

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
