package relevance

import (
	"slices"

	"github.com/earshot-go/earshot/internal/simd"
)

// GridStats describes what a grid was given since it was last cleared.
type GridStats struct {
	Points  int // points held
	Ignored int // points dropped because a coordinate was NaN or infinite
}

// index is the core of both grids. Points are counting-sorted by slot, and
// slots follow cells row by row, so a row of a query is one run of memory.
// Slots cover either every cell of box or, when hashed, only the strips in use.
type index struct {
	q       Quantizer
	points  []simd.Point // as inserted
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
	ix.points, ix.ignored = ix.points[:0], 0
	ix.sorted.IDs = ix.sorted.IDs[:0]
}

func (ix *index) insert(id uint32, x, z float32) {
	if finite(x, z) {
		ix.points = append(ix.points, simd.Point{X: x, Z: z, ID: id})
	} else {
		ix.ignored++
	}
}

func (ix *index) stats() GridStats { return GridStats{Points: len(ix.points), Ignored: ix.ignored} }

func (ix *index) built() bool { return len(ix.sorted.IDs) == len(ix.points) }

// ready reports whether there is anything to search.
func (ix *index) ready() bool {
	if !ix.built() {
		panic("relevance: grid read after Insert without Build")
	}
	return len(ix.points) > 0
}

// locate finds the cell of every point, and returns their bounds.
func (ix *index) locate() window {
	ix.cells, ix.slots = resize(ix.cells, len(ix.points)), resize(ix.slots, len(ix.points))
	lo, hi := simd.Cells(ix.cells, ix.points, ix.q.lattice)
	return window{Cell(lo), Cell(hi)}
}

// fileInBox gives every cell of box a slot. Every point's cell must be in box.
func (ix *index) fileInBox(box window) {
	ix.box, ix.hashed = box, false
	slots := ix.slots[:len(ix.cells)]
	columns := uint32(box.columns())
	first := uint32(box.lo.Z)*columns + uint32(box.lo.X)
	for i, c := range ix.cells {
		slots[i] = uint32(c.Z)*columns + uint32(c.X) - first
	}
	ix.sort(int(box.area()))
}

// fileInStrips gives slots only to the strips that hold a point.
func (ix *index) fileInStrips(box window) {
	ix.box, ix.hashed = box, true
	ix.strips.assign(ix.slots, ix.cells)
	ix.sort(len(ix.strips.keys) * stripCells)
}

// sort is a stable counting sort of the points by slot.
func (ix *index) sort(slotCount int) {
	n := len(ix.points)
	ix.starts = resize(ix.starts, slotCount+1)
	clear(ix.starts)
	next := ix.starts[1:] // each cursor ends on the start of the next slot
	for _, s := range ix.slots {
		next[s]++
	}
	sum := uint32(0)
	for s, count := range next {
		next[s] = sum
		sum += count
	}
	ids, xs, zs := resize(ix.sorted.IDs, n), resize(ix.sorted.X, n), resize(ix.sorted.Z, n)
	ix.sorted = simd.Columns{IDs: ids, X: xs, Z: zs}
	for i, s := range ix.slots {
		ids[next[s]] = uint32(i)
		next[s]++
	}
	for at, i := range ids {
		p := &ix.points[i]
		ids[at], xs[at], zs[at] = p.ID, p.X, p.Z
	}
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
// leaves headroom, so that a size that creeps up seldom allocates.
func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/8)
	}
	return s[:n]
}
