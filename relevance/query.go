package relevance

import (
	"math"

	"github.com/earshot-go/earshot/internal/simd"
)

// run returns the slots [from, to) of columns x0 to x1 of row z, which must lie
// in the box, and the next row that may hold a point.
func (ix *index) run(x0, x1, z int32) (from, to uint32, next int32) {
	if !ix.hashed {
		from = ix.box.slot(Cell{x0, z})
		return from, from + uint32(x1-x0+1), z + 1
	}
	t := &ix.strips
	from, to = t.slotFrom(x0, z), t.slotFrom(x1+1, z)
	if int(to>>stripShift) == len(t.keys) {
		return from, to, MaxCell + 1
	}
	return from, to, max(z+1, t.cell(to).Z)
}

// appendWindow appends the points of every cell of w.
func (ix *index) appendWindow(dst []uint32, w window) []uint32 {
	if !ix.ready() {
		return dst
	}
	w = w.intersect(ix.box)
	for z := w.lo.Z; z <= w.hi.Z; {
		from, to, next := ix.run(w.lo.X, w.hi.X, z)
		dst, z = append(dst, ix.ids(from, to)...), next
	}
	return dst
}

// eachOccupied yields the cells of w that hold a point.
func (ix *index) eachOccupied(w window, yield func(Cell, []uint32) bool) {
	if !ix.ready() {
		return
	}
	w = w.intersect(ix.box)
	for z := w.lo.Z; z <= w.hi.Z; {
		from, to, next := ix.run(w.lo.X, w.hi.X, z)
		for s := from; s < to; s++ {
			if ix.starts[s] == ix.starts[s+1] {
				continue
			}
			c := Cell{w.lo.X + int32(s-from), z}
			if ix.hashed {
				c = ix.strips.cell(s)
			}
			if !yield(c, ix.ids(s, s+1)) {
				return
			}
		}
		z = next
	}
}

func (ix *index) members(c Cell) []uint32 {
	if !ix.ready() || ix.box.clamp(c) != c {
		return nil
	}
	from, to, _ := ix.run(c.X, c.X, c.Z)
	return ix.ids(from, to)
}

// appendWithin filters, in each row, the cells that the circle may touch.
//
// The filter alone decides the answer, so the cells must err on the large side.
// The reach and the row edges are widened by more than float32 rounding can
// move them, and the quantiser, being monotonic, needs no margin of its own.
// Cells are clamped to the box, whose border may hold points from beyond it;
// that is sound because only the edge of a row that faces the centre is used.
func (ix *index) appendWithin(dst []uint32, x, z, r float32) []uint32 {
	if !ix.ready() || !askable(x, z, r) {
		return dst
	}
	circle := simd.Circle{X: x, Z: z, R2: r * r}
	if circle.R2 > math.MaxFloat32 { // no distance exceeds it
		return append(dst, ix.sorted.IDs...)
	}
	const (
		rounding  = 1e-6  // several float32 ulps
		underflow = 1e-18 // smaller distances may square to nothing
	)
	q, box := ix.q, ix.box
	reach := float64(r)*(1+rounding) + underflow
	width, centre := float64(q.lattice.Width), float64(z)-float64(q.lattice.Z)
	margin := (math.Abs(centre) + reach + width) * rounding
	if margin > math.MaxFloat32*rounding/2 { // position - origin may overflow
		margin = math.Inf(1)
	}
	rowOf := func(z float32) int32 { return min(max(q.row(z), box.lo.Z), box.hi.Z) }
	middle, last := rowOf(z), rowOf(z+float32(reach))

	var spans [16]simd.Span
	n := 0
	for row := rowOf(z - float32(reach)); row <= last; {
		gap := 0.0
		if row < middle {
			gap = centre - float64(row+1)*width - margin
		} else if row > middle {
			gap = float64(row)*width - centre - margin
		}
		half := float32(reach)
		if gap >= reach {
			half = 0
		} else if gap > 0 {
			half = float32(math.Sqrt(float64(float32((reach-gap)*(reach+gap))))) * (1 + rounding)
		}
		x0 := min(max(q.column(x-half), box.lo.X), box.hi.X)
		x1 := min(max(q.column(x+half), box.lo.X), box.hi.X)
		from, to, next := ix.run(x0, x1, row)
		spans[n] = simd.Span{From: ix.starts[from], To: ix.starts[to]}
		if n++; n == len(spans) {
			dst, n = simd.AppendWithin(dst, &ix.sorted, spans[:], circle), 0
		}
		row = next
	}
	return simd.AppendWithin(dst, &ix.sorted, spans[:n], circle)
}
