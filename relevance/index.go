package relevance

import (
	"slices"

	"github.com/earshot-go/earshot/internal/simd"
)

// Position is a place on the plane.
type Position = struct{ X, Z float32 }

// GridStats describes what a grid was given since it was last cleared.
type GridStats struct {
	Points  int // points held
	Ignored int // points that Build dropped because a coordinate was NaN or infinite
}

// index is the core of both grids. Points are counting-sorted by slot, and
// slots follow cells row by row, so a row of a query is one run of memory.
// Slots cover either every cell of box or, when hashed, only the strips in use.
type index struct {
	q       Quantizer
	points  []simd.Point // as inserted
	bulk    int          // points from a rebuild that are in sorted but not in points
	ignored int

	sorted simd.Columns // points, by slot and then by insertion
	starts []uint32     // slot s holds sorted[starts[s]:starts[s+1]]
	box    window       // holds the cell of every point
	hashed bool
	strips stripTable

	cells []simd.Cell // build scratch, parallel to points
	slots []uint32
}

func (ix *index) clear() {
	ix.points, ix.bulk, ix.ignored = ix.points[:0], 0, 0
	ix.sorted.IDs = ix.sorted.IDs[:0]
}

func (ix *index) insert(id uint32, x, z float32) {
	ix.points = append(ix.points, simd.Point{X: x, Z: z, ID: id})
}

func (ix *index) stats() GridStats { return GridStats{Points: ix.len(), Ignored: ix.ignored} }

func (ix *index) len() int { return ix.bulk + len(ix.points) }

func (ix *index) built() bool { return len(ix.sorted.IDs) == ix.len() }

// ready reports whether there is anything to search.
func (ix *index) ready() bool {
	if !ix.built() {
		panic("relevance: grid read after Insert without Build")
	}
	return ix.len() > 0
}

// ids returns the points of a run of slots, with no room to append into.
func (ix *index) ids(from, to uint32) []uint32 {
	return slices.Clip(ix.sorted.IDs[ix.starts[from]:ix.starts[to]])
}

func (ix *index) all() []uint32 {
	ix.ready()
	return slices.Clip(ix.sorted.IDs)
}

// resize returns n elements of unspecified content, reusing s if it can. It
// leaves headroom, so that a size that wanders soon stops allocating.
func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/4+16)
	}
	return s[:n]
}
