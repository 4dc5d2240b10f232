package view

import (
	"slices"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// ages is how many ticks old a pair of baselines is.
type ages uint16

const allAges = schema.MaxHistory * schema.MaxHistory

func newAges(newer, older schema.Tick) ages { return ages(older*schema.MaxHistory + newer) }

func (a ages) newer() schema.Tick { return schema.Tick(a % schema.MaxHistory) }
func (a ages) older() schema.Tick { return schema.Tick(a / schema.MaxHistory) }
func (a ages) slope() codec.Slope { return codec.NewSlope(a.newer(), a.older()) }

// packSteady returns zero unless the entity is steady for both ages.
func packSteady(w *world.World, e *world.Entity, a ages, line codec.Slope) codec.Packed {
	if !e.SteadyFor(a.older(), w.Tick()) {
		return 0
	}
	t := w.Table(e.Kind())
	return codec.Pack(t.Layout, t.Current(e), t.Version(e, int(a.newer())), t.Version(e, int(a.older())), line)
}

const (
	maxColumns = 16
	// worthPacking is how many entities are worth packing ahead for each one needed.
	worthPacking = 4
)

// deltaCache holds packed differences. One is the same for every viewer whose
// baselines have the same ages. For the ages that the last tick's packets used
// most, a tick packs every entity at once, in the order of memory, which is several
// times cheaper than on demand. Which ages those are has no effect on the bytes.
type deltaCache struct {
	popular []ages
	columns [maxColumns][]codec.Packed // for each of popular, by index
	numbers [allAges]uint8             // by ages: its place in popular, from 1, or 0
}

// column returns nil if these ages are not cached.
func (c *deltaCache) column(a ages) []codec.Packed {
	if n := c.numbers[a]; n != 0 {
		return c.columns[n-1]
	}
	return nil
}

// fill packs the world for the ages most in demand, and clears the demand.
func (c *deltaCache) fill(w *world.World, demand *usage) {
	for _, a := range c.popular {
		c.numbers[a] = 0
	}
	entities, counts := w.Entities(), &demand.counts
	c.popular = slices.DeleteFunc(append(c.popular[:0], demand.used...), func(a ages) bool {
		return counts[a]*worthPacking < w.Changed()+len(entities)/16
	})
	slices.SortFunc(c.popular, func(a, b ages) int { return counts[b] - counts[a] })
	c.popular = c.popular[:min(len(c.popular), maxColumns)]
	demand.clear()
	for n, a := range c.popular {
		column, line := sliceutil.Resized(c.columns[n], len(entities)), a.slope()
		for i := range column {
			column[i] = 0
			if e := &entities[i]; e.Changed() == w.Tick() {
				column[i] = packSteady(w, e, a, line)
			}
		}
		c.columns[n], c.numbers[a] = column, uint8(n+1)
	}
}

// usage counts the packed differences needed, by ages.
type usage struct {
	counts [allAges]int
	used   []ages // exactly those with a count
}

func (u *usage) add(a ages, n int) {
	if u.counts[a] == 0 {
		u.used = append(u.used, a)
	}
	u.counts[a] += n
}

// take moves another's counts to u.
func (u *usage) take(other *usage) {
	for _, a := range other.used {
		u.add(a, other.counts[a])
	}
	other.clear()
}

func (u *usage) clear() {
	for _, a := range u.used {
		u.counts[a] = 0
	}
	u.used = u.used[:0]
}
