package field

import (
	"math"
	"math/bits"
	"slices"

	"github.com/earshot-go/earshot/internal/digest"
)

// Grid is an unbounded uniform grid of points. Its memory follows the number of
// points, and a query's time the occupied cells in reach, whatever the radius.
// Queries do not change it, so many goroutines may ask between rebuilds.
type Grid struct {
	width    float64
	strategy Strategy
	cells    []cell  // the occupied ones, in order
	entries  []entry // grouped by cell

	// Scratch for Rebuild.
	table []uint32 // open addressing: a cell's id plus one
	home  []uint32 // each point's cell's id plus one, or zero if it has none
	next  []uint32 // by cell id: where its next entry goes
}

type entry struct {
	Point
	index uint32
}

type cell struct {
	coord
	id, start, count uint32
}

// coord names a cell. Cells are ordered by y, then z, then x.
type coord struct{ y, z, x int32 }

func (a coord) compare(b coord) int {
	switch {
	case a == b:
		return 0
	case a.y < b.y || a.y == b.y && (a.z < b.z || a.z == b.z && a.x < b.x):
		return -1
	}
	return 1
}

// New returns an empty grid with cells of the given width; a third of the view
// radius is a good start. It panics unless width is positive and finite and the
// strategy is known.
func New(width float32, strategy Strategy) *Grid {
	if !(width > 0 && width <= math.MaxFloat32) {
		panic("field: New: width must be positive and finite")
	}
	if strategy > Volume {
		panic("field: New: strategy is unknown")
	}
	return &Grid{width: float64(width), strategy: strategy}
}

// Strategy returns the strategy given to [New].
func (g *Grid) Strategy() Strategy { return g.strategy }

// Len returns the number of points indexed.
func (g *Grid) Len() int { return len(g.entries) }

// Clear empties the grid and keeps its memory.
func (g *Grid) Clear() { g.cells, g.entries = g.cells[:0], g.entries[:0] }

// Rebuild replaces the contents with a copy of points, each filed under its index
// in the slice. A point with a NaN or infinite coordinate is left out.
func (g *Grid) Rebuild(points []Point) {
	g.Clear()
	g.table = resize(g.table, 2<<bits.Len(uint(len(points))))
	clear(g.table)
	g.home = resize(g.home, len(points))
	for i, p := range points {
		g.home[i] = 0
		if p.finite() {
			g.home[i] = g.count(p)
		}
	}
	slices.SortFunc(g.cells, func(a, b cell) int { return a.compare(b.coord) })
	g.next = resize(g.next, len(g.cells))
	total := uint32(0)
	for i := range g.cells {
		c := &g.cells[i]
		c.start, g.next[c.id] = total, total
		total += c.count
	}
	g.entries = resize(g.entries, int(total))
	for i, home := range g.home {
		if home != 0 {
			g.entries[g.next[home-1]] = entry{points[i], uint32(i)}
			g.next[home-1]++
		}
	}
}

// count adds one to p's cell, making it if need be, and returns its id plus one.
func (g *Grid) count(p Point) uint32 {
	at := coord{x: cellNumber(float64(p.X) / g.width), z: cellNumber(float64(p.Z) / g.width)}
	if g.strategy == Volume {
		at.y = cellNumber(float64(p.Y) / g.width)
	}
	for h := digest.Mix(uint64(at.x)<<42 + uint64(at.y)<<21 + uint64(at.z)); ; h++ {
		slot := &g.table[h&uint64(len(g.table)-1)]
		if *slot == 0 {
			g.cells = append(g.cells, cell{coord: at, id: uint32(len(g.cells))})
			*slot = uint32(len(g.cells))
		}
		if c := &g.cells[*slot-1]; c.coord == at {
			c.count++
			return *slot
		}
	}
}

// cellNumber rounds a position in cell widths down. Anything beyond 2^30 cells
// from the origin shares the outermost cell, which costs time but not accuracy.
func cellNumber(v float64) int32 { return int32(min(max(math.Floor(v), -1<<30), 1<<30)) }

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
