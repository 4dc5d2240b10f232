package relevance

import (
	"slices"

	"github.com/earshot-go/earshot/internal/simd"
)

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
	ix.unbulk()
	lo, size, ok := ix.lastBox(len(ix.points))
	if ok = ok && simd.Slots(ix.slots, ix.points, ix.q.lattice, lo, size); ok {
		ix.sort(int(ix.box.area()))
	}
	return ok
}

// replace clears the index and adds positions. If it can, it sorts them straight
// into the box of the last build; if not, it leaves them to be built.
func (ix *index) replace(positions []Position) {
	ix.clear()
	if lo, size, ok := ix.lastBox(len(positions)); ok && simd.PositionSlots(ix.slots, positions, ix.q.lattice, lo, size) {
		ix.bulk = len(positions)
		ix.order(int(ix.box.area()))
		simd.FetchPositions(&ix.sorted, positions)
		return
	}
	ix.points = resize(ix.points, len(positions))
	points := ix.points[:len(positions)]
	for id, p := range positions {
		points[id] = simd.Point{X: p.X, Z: p.Z, ID: uint32(id)}
	}
}

// unbulk puts the points that replace sorted before those inserted since.
func (ix *index) unbulk() {
	if ix.bulk == 0 {
		return
	}
	later := len(ix.points)
	ix.points = slices.Grow(ix.points, ix.bulk)[:ix.bulk+later]
	copy(ix.points[ix.bulk:], ix.points[:later])
	for at, id := range ix.sorted.IDs {
		ix.points[id] = simd.Point{X: ix.sorted.X[at], Z: ix.sorted.Z[at], ID: id}
	}
	ix.bulk = 0
}

// lastBox prepares to try the box of the last build for n points.
func (ix *index) lastBox(n int) (lo, size simd.Cell, ok bool) {
	ix.slots = resize(ix.slots, n)
	return simd.Cell(ix.box.lo), simd.Cell{X: ix.box.columns(), Z: ix.box.rows()}, !ix.hashed && affords(ix.box, n)
}

// affords reports whether a slot for every cell of box is cheaper than hashing
// n points. It is, until the cells outnumber the points several times over.
func affords(box window, n int) bool { return box.area() <= 8*int64(n)+256 }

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
	ix.order(slotCount)
	ix.points = slices.Grow(ix.points, 1)
	simd.Fetch(&ix.sorted, ix.points)
}

// order sets starts, and puts the points' numbers in sorted.IDs.
func (ix *index) order(slotCount int) {
	n := len(ix.slots)
	ix.sorted = simd.Columns{IDs: resize(ix.sorted.IDs, n), X: resize(ix.sorted.X, n), Z: resize(ix.sorted.Z, n)}
	ix.starts = resize(ix.starts, slotCount+1)
	clear(ix.starts)
	place(ix.sorted.IDs, ix.slots, ix.starts[1:]) // each cursor ends on the start of the next slot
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
	clear(order) // streams it into the cache, where scattered stores would each wait
	for i, s := range slots {
		at := next[s]
		next[s] = at + 1
		order[at] = uint32(i)
	}
}
