package relevance

import (
	"slices"

	"github.com/earshot-go/earshot/internal/simd"
)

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
	ix.points = append(ix.points, simd.Point{X: x, Z: z, ID: id})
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

// locate finds the cell of every point, and returns their bounds. It drops the
// points that are not finite, which show by landing in an outermost cell.
func (ix *index) locate() window {
	box := ix.quantize()
	if min(box.lo.X, box.lo.Z) > -MaxCell && max(box.hi.X, box.hi.Z) < MaxCell {
		return box
	}
	n := len(ix.points)
	ix.points = slices.DeleteFunc(ix.points, func(p simd.Point) bool { return !finite(p.X, p.Z) })
	ix.ignored += n - len(ix.points)
	return ix.quantize()
}

func (ix *index) quantize() window {
	ix.cells, ix.slots = resize(ix.cells, len(ix.points)), resize(ix.slots, len(ix.points))
	if len(ix.points) == 0 {
		return window{}
	}
	lo, hi := simd.Cells(ix.cells, ix.points, ix.q.lattice)
	return window{Cell(lo), Cell(hi)}
}

// fileInBox gives every cell of box a slot. Every point's cell must be in box.
func (ix *index) fileInBox(box window) {
	ix.box, ix.hashed = box, false
	slots, counts := ix.slots[:len(ix.cells)], ix.zeroCounts(int(box.area()))
	columns := uint32(box.columns())
	first := uint32(box.lo.Z)*columns + uint32(box.lo.X)
	for i, c := range ix.cells {
		s := uint32(c.Z)*columns + uint32(c.X) - first
		slots[i] = s
		counts[s]++
	}
	ix.sort(counts)
}

// fileInStrips gives slots only to the strips that hold a point.
func (ix *index) fileInStrips(box window) {
	ix.box, ix.hashed = box, true
	ix.strips.assign(ix.slots, ix.cells)
	counts := ix.zeroCounts(len(ix.strips.keys) * stripCells)
	for _, s := range ix.slots {
		counts[s]++
	}
	ix.sort(counts)
}

// zeroCounts returns a counter for each slot. They lie one along from starts,
// so that a counter used as a cursor ends up as the start of the next slot.
func (ix *index) zeroCounts(slots int) []uint32 {
	ix.starts = resize(ix.starts, slots+1)
	clear(ix.starts)
	return ix.starts[1:]
}

// sort finishes a stable counting sort of the points by slot.
func (ix *index) sort(counts []uint32) {
	sum := uint32(0)
	for s, count := range counts {
		counts[s] = sum
		sum += count
	}
	n := len(ix.points)
	ix.sorted = simd.Columns{IDs: resize(ix.sorted.IDs, n), X: resize(ix.sorted.X, n), Z: resize(ix.sorted.Z, n)}
	place(ix.sorted.IDs, ix.slots, counts)
	fetch(&ix.sorted, ix.points)
}

// place writes each point's number at its sorted position. Scattering one
// column and gathering the rest misses the cache less than scattering three.
//
//go:noinline
func place(order, slots, next []uint32) {
	for i, s := range slots {
		at := next[s]
		next[s] = at + 1
		order[at] = uint32(i)
	}
}

// fetch replaces the point numbers in c.IDs by the points themselves.
//
//go:noinline
func fetch(c *simd.Columns, points []simd.Point) {
	ids := c.IDs
	xs, zs := c.X[:len(ids)], c.Z[:len(ids)]
	for at, i := range ids {
		p := points[i]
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
// leaves headroom, so that a size that wanders soon stops allocating.
func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/4+16)
	}
	return s[:n]
}
