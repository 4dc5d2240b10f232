// Package field answers "who is near?" in three dimensions, and measures what
// indexing the third one buys.
//
//   - Choose a [Strategy]: [FlatBand] when entities spread out, [Volume] when they
//     stack.
//   - Index the world each tick with [Grid.Rebuild], and serve each viewer with
//     [Grid.AppendWithin].
//   - Compare strategies on your own world with [Grid.Measure], which scores a
//     query against the brute force of [AppendTruth].
package field

import (
	"fmt"
	"math"
)

// Point is a position, with Y up.
type Point struct{ X, Y, Z float32 }

func (p Point) finite() bool {
	return math.Abs(float64(p.X))+math.Abs(float64(p.Y))+math.Abs(float64(p.Z)) <= math.MaxFloat64
}

// Strategy says how a [Grid] treats height.
type Strategy uint8

const (
	// Flat ignores height, and answers with the disc on X and Z.
	Flat Strategy = iota
	// FlatBand indexes X and Z, then tests height too, and answers with the sphere.
	FlatBand
	// Volume indexes all three axes, and answers with the sphere.
	Volume
)

// Strategies returns every strategy, in the order declared.
func Strategies() []Strategy { return []Strategy{Flat, FlatBand, Volume} }

// String returns the strategy's name.
func (s Strategy) String() string {
	if s > Volume {
		return fmt.Sprintf("Strategy(%d)", uint8(s))
	}
	return [...]string{"flat", "flat band", "volume"}[s]
}

// Counts is the score of one query, or the sum of several.
type Counts struct {
	Examined       int // candidates taken from cells and tested
	Returned       int // points in the answer
	FalsePositives int // returned, but outside the sphere
	Missed         int // inside the sphere, but not returned
}

// Merge adds other to c.
func (c *Counts) Merge(other Counts) {
	c.Examined += other.Examined
	c.Returned += other.Returned
	c.FalsePositives += other.FalsePositives
	c.Missed += other.Missed
}

// AppendTruth appends, ascending, the index of each point at most radius from
// eye, testing them all. It treats odd input as [Grid.AppendWithin] does.
func AppendTruth(dst []uint32, points []Point, eye Point, radius float32) []uint32 {
	if s, ok := newSphere(eye, radius); ok {
		for i, p := range points {
			if p.finite() && s.contains(p) {
				dst = append(dst, uint32(i))
			}
		}
	}
	return dst
}

// sphere is a query. It works in float64, where no square overflows.
type sphere struct{ x, y, z, radius float64 }

func newSphere(eye Point, radius float32) (sphere, bool) {
	return sphere{float64(eye.X), float64(eye.Y), float64(eye.Z), float64(radius)}, eye.finite() && radius >= 0
}

func (s *sphere) contains(p Point) bool {
	x, y, z := float64(p.X), float64(p.Y), float64(p.Z)
	dx, dy, dz := x-s.x, y-s.y, z-s.z
	// The box keeps rounding from admitting a point beyond the cells visited.
	return float64(dx*dx)+float64(dy*dy)+float64(dz*dz) <= s.radius*s.radius &&
		s.spans(s.x, x) && s.spans(s.y, y) && s.spans(s.z, z)
}

func (s *sphere) spans(centre, v float64) bool {
	return v >= centre-s.radius && v <= centre+s.radius
}
