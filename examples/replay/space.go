package main

import (
	"fmt"
	"math"

	"github.com/earshot-go/earshot/examples/replay/internal/movement"
	"github.com/earshot-go/earshot/replicate"
)

// body is an entity's replicated state: X and Z on the ground, Y up, angles in radians.
type body struct{ X, Y, Z, Yaw, Pitch float32 }

// maxSteps is the widest world, in steps of -precision, in which a float32 can
// tell every step from the next.
const maxSteps = 16_000_000

// space maps the file's coordinates, which may be far from zero, to small ones
// round the middle of the data.
type space struct {
	origin movement.Point
	step   float64
	// angleBits is zero if angles are not replicated.
	angleBits int
}

func newSpace(log *movement.Log, step float64, angleBits int) (space, error) {
	lo, hi := log.Min, log.Max
	if width := max(hi.X-lo.X, hi.Y-lo.Y, hi.Z-lo.Z); width/step > maxSteps {
		return space{}, fmt.Errorf("the positions span %.6g (x %.10g to %.10g, y %.10g to %.10g, z %.10g to %.10g), which is over %s steps "+
			"of -precision %g: remove any stray row, or use -precision %g", width, lo.X, hi.X, lo.Y, hi.Y, lo.Z, hi.Z,
			count(maxSteps), step, roundUp(width/maxSteps))
	}
	if far := max(-lo.X, hi.X, -lo.Y, hi.Y, -lo.Z, hi.Z); far/step > 1e15 {
		return space{}, fmt.Errorf("a coordinate of size %g is too large to hold to -precision %g", far, step)
	}
	// A round origin leaves round coordinates round.
	middle := func(lo, hi float64) float64 { return math.Round((lo+hi)/2/(1000*step)) * (1000 * step) }
	return space{movement.Point{X: middle(lo.X, hi.X), Y: middle(lo.Y, hi.Y), Z: middle(lo.Z, hi.Z)}, step, angleBits}, nil
}

// body rounds a position to the precision, which is what a client must end up with.
func (s space) body(p movement.Point) body {
	return body{X: s.round(p.X - s.origin.X), Y: s.round(p.Z - s.origin.Z), Z: s.round(p.Y - s.origin.Y)}
}

func (s space) round(v float64) float32 {
	// Halves go up, even when subtracting the origin has left them a hair short.
	return float32(math.Floor(v/s.step+0.50001) * s.step)
}

// angle rounds degrees to the nearest step of a turn, in radians from -π up to π.
func (s space) angle(degrees float64) float32 {
	steps := math.Ldexp(1, s.angleBits)
	step := math.Floor(math.Remainder(degrees, 360)/360*steps + 0.5)
	if step >= steps/2 {
		step -= steps
	}
	return float32(step / steps * 2 * math.Pi)
}

// same reports whether a client's body is the wanted one. Each angle must be the same
// step of a turn, however it is written.
func (s space) same(got, want body) bool {
	got.Yaw, got.Pitch = s.angle(float64(got.Yaw)*180/math.Pi), s.angle(float64(got.Pitch)*180/math.Pi)
	return got == want
}

// angles returns the fields of the angles that are replicated.
func (s space) angles(log *movement.Log) (fields []replicate.Field[body]) {
	if s.angleBits > 0 && log.HasYaw {
		fields = append(fields, replicate.Angle("yaw", func(b *body) *float32 { return &b.Yaw }, s.angleBits))
	}
	if s.angleBits > 0 && log.HasPitch {
		fields = append(fields, replicate.Angle("pitch", func(b *body) *float32 { return &b.Pitch }, s.angleBits))
	}
	return fields
}

func (s space) point(b body) movement.Point {
	return movement.Point{X: float64(b.X) + s.origin.X, Y: float64(b.Z) + s.origin.Y, Z: float64(b.Y) + s.origin.Z}
}

// define adds the one kind of entity, with ranges that just hold the log.
func (s space) define(schema *replicate.Schema, log *movement.Log) *replicate.Kind[body] {
	lo, hi := s.body(log.Min), s.body(log.Max)
	axis := func(name string, axis replicate.Axis, at func(*body) *float32) replicate.Field[body] {
		return replicate.Float(name, at, float64(*at(&lo))-s.step, float64(*at(&hi))+s.step, s.step).Axis(axis)
	}
	fields := []replicate.Field[body]{
		axis("x", replicate.X, func(b *body) *float32 { return &b.X }),
		axis("z", replicate.Z, func(b *body) *float32 { return &b.Z }),
	}
	if log.HasHeight {
		fields = append(fields, axis("y", replicate.Y, func(b *body) *float32 { return &b.Y }))
	}
	return replicate.Define(schema, "body", append(fields, s.angles(log)...)...)
}

// roundUp returns the least of 1, 2 or 5 times a power of ten that is at least v.
func roundUp(v float64) float64 {
	exponent := int(math.Floor(math.Log10(v)))
	for _, m := range []float64{1, 2, 5} {
		if round := m * math.Pow10(exponent); round >= v {
			return round
		}
	}
	return math.Pow10(exponent + 1)
}
