package motion

import (
	"slices"

	"github.com/earshot-go/earshot/internal/simd"
)

// Words returns where in a state the smooth lanes lie, and every word of the other
// public ones. It reports false if there are no smooth lanes to pack, or too many.
func (p *Packer) Words() (smooth, others []uint32, ok bool) {
	for _, n := range p.smooth {
		smooth = append(smooth, n.word)
	}
	return smooth, p.others, len(smooth) > 0 && len(smooth) <= maxPackedLanes &&
		!slices.ContainsFunc(p.smooth, func(n packedLane) bool { return n.width == 0 })
}

// ForBlocks returns what [simd.PackMotion] needs to give the bits of Pack, with the
// lanes in the memory of buf. A is less than 256 ticks old.
func (p *Packer) ForBlocks(buf []simd.MotionLane, g *Ages) ([]simd.MotionLane, simd.Motion) {
	buf = buf[:0]
	for _, n := range p.smooth {
		lane := simd.MotionLane{Width: int32(n.width), Least: int32(g.age << min(n.width, 16))}
		if n.angular {
			lane.Angular = -1
		}
		buf = append(buf, lane)
	}
	weights := int64(len(buf)+1) * (1<<weightBits + g.slope + g.newer + g.older)
	return buf, simd.Motion{
		Slope: int32(g.slope), Newer: int32(g.newer), Older: int32(g.older),
		Noise: int32(g.noise), Loose: int32(g.loose), Precise: int32(g.precise), Limit: int32(1 << 29 / weights),
	}
}
