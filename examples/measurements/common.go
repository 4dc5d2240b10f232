package main

import (
	"math"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/wire"
)

// The reference's seeds.
const (
	firstSeed  = 0x9E3779B97F4A7C15
	secondSeed = 0x2545F4914F6CDD1D
)

// spread draws a number between -extent and extent, as the reference's scenes do.
// Here and in the scenes, float32 round a product stops a processor from fusing it
// with an addition, so that all of them get the same figures.
func spread(rng *clientutils.Rand, extent float32) float32 {
	return float32((float32(float32(rng.Uint64()>>11)/(1<<52)) - 1) * extent)
}

// survey sums the queries that the first observers make from where they stand.
func survey(points []field.Point, strategy field.Strategy, cell, radius float32, observers int) field.Counts {
	grid := field.New(cell, strategy)
	grid.Rebuild(points)
	var sum field.Counts
	for _, eye := range points[:observers] {
		sum.Merge(grid.Measure(eye, radius))
	}
	return sum
}

// vec is a position or a velocity on the ground plane, in pixels.
type vec struct{ x, z float32 }

func scatter(rng *clientutils.Rand, extent float32) vec {
	return vec{spread(rng, extent), spread(rng, extent)}
}

func (a vec) add(b vec) vec       { return vec{a.x + b.x, a.z + b.z} }
func (a vec) sub(b vec) vec       { return vec{a.x - b.x, a.z - b.z} }
func (a vec) scale(s float32) vec { return vec{float32(a.x * s), float32(a.z * s)} }
func (a vec) square() float32     { return float32(a.x*a.x) + float32(a.z*a.z) }
func (a vec) length() float32     { return sqrt(a.square()) }

// resize returns a with the given length.
func (a vec) resize(length float32) vec { return a.scale(length / a.length()) }

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }

// mover is something with a position, and a velocity in pixels a second.
type mover struct{ at, velocity vec }

// after returns where a mover that keeps its velocity will be.
func (m mover) after(seconds float32) vec { return m.at.add(m.velocity.scale(seconds)) }

func writeFloat(w *wire.Writer, r wire.Range, v float32) { w.Bits(uint64(r.Encode(v)), r.Bits()) }

func readFloat(rd *wire.Reader, r wire.Range) float32 { return r.Decode(uint32(rd.Bits(r.Bits()))) }
