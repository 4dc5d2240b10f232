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

// refile sorts the points into the box of the last build, if they all still lie
// in it, which saves finding their cells and bounds first.
func (ix *index) refile() bool {
	ix.slots = resize(ix.slots, len(ix.points))
	size := simd.Cell{X: ix.box.columns(), Z: ix.box.rows()}
	if ix.hashed || !ix.affords(ix.box) || !simd.Slots(ix.slots, ix.points, ix.q.lattice, simd.Cell(ix.box.lo), size) {
		return false
	}
	ix.sort(int(ix.box.area()))
	return true
}

// affords reports whether a slot for every cell of box is cheaper than hashing.
// It is, until the cells outnumber the points several times over.
func (ix *index) affords(box window) bool { return box.area() <= 8*int64(len(ix.points))+256 }

// fileInBox gives every cell of box a slot. Every point's cell must be in box.
func (ix *index) fileInBox(box window) {
	ix.box, ix.hashed = box, false
	slots := ix.slots[:len(ix.cells)]
	for i, c := range ix.cells {
		slots[i] = box.slot(Cell(c))
	}
	ix.sort(int(box.area()))
}

// fileInStrips gives slots only to the strips that hold a point.
func (ix *index) fileInStrips(box window) {
	ix.box, ix.hashed = box, true
	ix.strips.assign(ix.slots, ix.cells)
	ix.sort(len(ix.strips.keys) * stripCells)
}

// sort is a stable counting sort of the points by slot. Scattering their numbers
// and then gathering them misses the cache less than scattering three columns.
func (ix *index) sort(slotCount int) {
	n := len(ix.points)
	ix.sorted = simd.Columns{IDs: resize(ix.sorted.IDs, n), X: resize(ix.sorted.X, n), Z: resize(ix.sorted.Z, n)}
	ix.starts = resize(ix.starts, slotCount+1)
	clear(ix.starts)
	place(ix.sorted.IDs, ix.slots, ix.starts[1:]) // each cursor ends on the start of the next slot
	ix.points = slices.Grow(ix.points, 1)
	simd.Fetch(&ix.sorted, ix.points)
}

// place writes each point's number at its sorted position. next starts zeroed.
//
//go:noinline
func place(order, slots, next []uint32) {
	for _, s := range slots {
		next[s]++
	}
	sum := uint32(0)
	for s, count := range next {
		next[s] = sum
		sum += count
	}
	for i, s := range slots {
		at := next[s]
		next[s] = at + 1
		order[at] = uint32(i)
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
