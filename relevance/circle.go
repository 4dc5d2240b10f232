package relevance

import (
	"math"

	"github.com/earshot-go/earshot/internal/simd"
)

// disc is a query circle measured in cells from the low corner of the box.
//
// The float32 test alone decides an answer, and the float32 quantiser alone
// decides a cell, so geometry may only skip work. Every point that passes the
// test is filed within outer of the centre, and every point filed within inner
// passes, except in the border cells of the box, which may hold points from
// beyond it.
type disc struct{ x, z, outer, inner float64 }

const (
	rounding  = 1e-6    // several float32 ulps
	underflow = 1e-18   // a smaller distance may square to nothing
	overflow  = 1e19    // a greater distance may square to infinity
	tooFar    = 1 << 40 // cells; nearer than this, converting to int64 is safe
)

// disc measures a circle, or fails if its numbers are too extreme to trust.
func (ix *index) disc(x, z, r float32) (disc, bool) {
	l := ix.q.lattice
	perCell := 1 / float64(l.Width)
	dx, dz := float64(x)-float64(l.X), float64(z)-float64(l.Z)
	span := math.Abs(dx) + math.Abs(dz) + float64(r)
	margin := (span*rounding+underflow)*perCell + rounding
	return disc{
		dx*perCell - float64(ix.box.lo.X), dz*perCell - float64(ix.box.lo.Z),
		float64(r)*perCell + margin, float64(r)*perCell - margin,
	}, r < overflow && span < math.MaxFloat32/2 && margin < tooFar*rounding
}

// clampCell rounds v down to a cell from 0 to last.
func clampCell(v float64, last int32) int32 { return int32(min(max(int64(v), 0), int64(last))) }

func (ix *index) appendWithin(dst []uint32, x, z, r float32) []uint32 {
	found := simd.Found{IDs: dst}
	ix.find(&found, x, z, r)
	return found.IDs
}

func (ix *index) appendWithinSquared(ids []uint32, squares []float32, x, z, r float32) ([]uint32, []float32) {
	found := simd.Found{IDs: ids, Squares: squares, Measure: true}
	ix.find(&found, x, z, r)
	return found.IDs, found.Squares
}

// find filters, in each row, the cells that the circle may touch.
func (ix *index) find(found *simd.Found, x, z, r float32) {
	if !ix.ready() || !askable(x, z, r) {
		return
	}
	circle := simd.Circle{X: x, Z: z, R2: r * r}
	d, ok := ix.disc(x, z, r)
	if !ok {
		found.AddWithin(&ix.sorted, []simd.Span{{To: uint32(ix.len())}}, circle)
		return
	}
	lo, lastColumn, lastRow := ix.box.lo, ix.box.columns()-1, ix.box.rows()-1
	// Seen from outside the box, the near border row is no distance away.
	middle := d.z
	if middle < 0 {
		middle = 0
	} else if middle > float64(lastRow+1) {
		middle = float64(lastRow + 1)
	}
	var spans [12]simd.Span
	n, starts, vector := 0, ix.starts, simd.Vector()
	for row, top := clampCell(d.z-d.outer, lastRow), clampCell(d.z+d.outer, lastRow); row <= top; n++ {
		if n == len(spans) {
			found.AddWithin(&ix.sorted, spans[:], circle)
			n = 0
		}
		gap := math.Abs(float64(row)+0.5-middle) - 0.5
		half := math.Sqrt(math.Abs(d.outer*d.outer - gap*(gap+math.Abs(gap))/2)) // a negative gap counts as none
		x0, x1 := clampCell(d.x-half, lastColumn), clampCell(d.x+half, lastColumn)
		s, next := &spans[n], row+1
		if ix.hashed {
			from, to, after := ix.run(lo.X+x0, lo.X+x1, lo.Z+row)
			*s, next = simd.Span{From: starts[from], To: starts[to]}, after-lo.Z
		} else {
			first := row * (lastColumn + 1)
			*s = simd.Span{From: starts[first+x0], To: starts[first+x1+1]}
		}
		if !vector && s.To-s.From > simd.Slack && row > 0 && row < lastRow {
			s.SureFrom, s.SureTo = ix.interior(&d, row)
		}
		row = next
	}
	found.AddWithin(&ix.sorted, spans[:n], circle)
}

// interior returns the points of the cells of a row that lie wholly in the
// circle. Copying those beats testing them one at a time, but not by vectors.
func (ix *index) interior(d *disc, row int32) (from, to uint32) {
	far := math.Abs(float64(row)+0.5-d.z) + 0.5
	if far >= d.inner {
		return 0, 0
	}
	half, lo, last := math.Sqrt((d.inner-far)*(d.inner+far)), ix.box.lo, ix.box.columns()-1
	x0, x1 := clampCell(d.x-half, last)+1, clampCell(d.x+half, last)-1
	if x0 > x1 {
		return 0, 0
	}
	from, to, _ = ix.run(lo.X+x0, lo.X+x1, lo.Z+row)
	return ix.starts[from], ix.starts[to]
}
