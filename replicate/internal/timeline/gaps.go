package timeline

import "github.com/earshot-go/earshot/replicate/internal/schema"

const (
	maxGap    = 32
	uncovered = 0.02 // the share of gaps that may outlast the render delay
	gapMemory = 64   // packets
	// spacingMemory is over about how many packets their spacing is averaged.
	spacingMemory = 4
)

// gapMeter finds how many ticks pass between an entity's updates.
type gapMeter struct {
	// The gaps, less one: in this packet, and as shares of recent ones.
	counted [maxGap]int
	shares  [maxGap]float32
	least   schema.Tick // the shortest gap in this packet, or 0

	usual   int     // a gap that few exceed
	spacing float64 // the ticks between packets, while entities keep changing
}

// count notes an update that follows one from the given number of ticks before.
func (g *gapMeter) count(ticks schema.Tick, m schema.Timing) {
	if m.Hold != 0 {
		ticks = min(ticks, schema.Tick(m.Hold))
	}
	if ticks <= maxGap {
		g.counted[ticks-1]++
	}
	if g.least == 0 || ticks < g.least {
		g.least = ticks
	}
}

// endPacket takes in the counts of a packet, which was sent so many ticks after
// the one before.
func (g *gapMeter) endPacket(spacing float64) {
	if g.least != 0 {
		g.spacing += float64((min(spacing, float64(g.least)) - g.spacing) / spacingMemory)
	}
	updates := 0
	for _, n := range g.counted {
		updates += n
	}
	g.usual, g.least = 1, 0
	longer := float32(0)
	for i := maxGap - 1; i >= 0; i-- {
		if updates > 0 {
			g.shares[i] += float32((float32(g.counted[i])/float32(updates) - g.shares[i]) / gapMemory)
		}
		longer += g.shares[i]
		if longer > uncovered {
			g.usual = max(g.usual, i+1)
		}
	}
	clear(g.counted[:])
}
