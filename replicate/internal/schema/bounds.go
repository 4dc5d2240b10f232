package schema

import (
	"math"

	"github.com/earshot-go/earshot/aggregate"
)

// Bounds is the rectangle that the positions of a catalog span, on X and then Z.
type Bounds struct{ Lo, Size [2]float64 }

// Bounds returns the world's bounds, which are zero if no kind has a position.
func (c *Catalog) Bounds() (b Bounds) {
	for i, axis := range [2]Axis{X, Z} {
		lo, hi := math.Inf(1), math.Inf(-1)
		for _, l := range c.Kinds {
			if f := l.Axes[axis-X]; f != nil {
				lo, hi = min(lo, f.Bounds[0]), max(hi, f.Bounds[1])
			}
		}
		if lo <= hi {
			b.Lo[i], b.Size[i] = lo, hi-lo
		}
	}
	return b
}

// Square returns the smallest square round the bounds.
func (b *Bounds) Square() aggregate.Bounds {
	centre := func(axis int) float32 { return float32(b.Lo[axis] + float64(b.Size[axis]/2)) }
	return aggregate.Bounds{X: centre(0), Z: centre(1), Side: float32(min(max(b.Size[0], b.Size[1]), math.MaxFloat32))}
}
