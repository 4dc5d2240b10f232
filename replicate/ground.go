package replicate

import (
	"math"

	"github.com/earshot-go/earshot/aggregate"
)

// ground is the rectangle that the positions of a schema span.
type ground struct{ lo, size [2]float64 }

func (c *catalog) ground() (g ground) {
	for i, axis := range [2]Axis{X, Z} {
		lo, hi := math.Inf(1), math.Inf(-1)
		for _, l := range c.kinds {
			if f := l.axes[axis-X]; f != nil {
				lo, hi = min(lo, f.bounds[0]), max(hi, f.bounds[1])
			}
		}
		if lo <= hi {
			g.lo[i], g.size[i] = lo, hi-lo
		}
	}
	return g
}

func (g *ground) encode(axis int, v float32) uint16 {
	if g.size[axis] == 0 {
		return 0
	}
	return uint16(math.Round(min(max((float64(v)-g.lo[axis])/g.size[axis], 0), 1) * crowdAxisMax))
}

func (g *ground) decode(axis int, code uint64) float32 {
	return float32(g.lo[axis] + g.size[axis]*float64(code)/crowdAxisMax)
}

func (g *ground) square() aggregate.Bounds {
	centre := func(axis int) float32 { return float32(g.lo[axis] + float64(g.size[axis]/2)) }
	return aggregate.Bounds{X: centre(0), Z: centre(1), Side: float32(min(max(g.size[0], g.size[1]), math.MaxFloat32))}
}
