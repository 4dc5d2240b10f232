package relevance

import (
	"iter"
	"math"

	"github.com/earshot-go/earshot/internal/simd"
)

// MaxCell bounds cell coordinates on both sides of zero. Positions further out
// share the outermost cells; exact queries stay exact there.
const MaxCell = 1 << 29

// Cell is a column and a row of a [Quantizer]. Either may be negative.
type Cell struct{ X, Z int32 }

// Key returns the cell's Morton code, with negative coordinates taken in two's
// complement.
func (c Cell) Key() uint64 { return EncodeMorton2(uint32(c.X), uint32(c.Z)) }

// CellFromKey undoes [Cell.Key].
func CellFromKey(key uint64) Cell {
	x, z := DecodeMorton2(key)
	return Cell{int32(x), int32(z)}
}

// Quantizer cuts the (x, z) plane into square cells. It is a small immutable
// value, made by [NewQuantizer].
type Quantizer struct{ lattice simd.Lattice }

// NewQuantizer returns a quantiser whose cell (0, 0) has its low corner at the
// origin. Exact queries are fastest with a cell about two thirds of their
// radius; candidates and publishing by cell over-reach less with a third. It
// panics unless the origin is finite and cell is positive and finite.
func NewQuantizer(originX, originZ, cell float32) Quantizer {
	if !finite(originX, originZ) {
		panic("relevance: origin must be finite")
	}
	if !(cell > 0 && cell <= math.MaxFloat32) {
		panic("relevance: cell must be positive and finite")
	}
	return Quantizer{simd.Lattice{X: originX, Z: originZ, Width: cell}}
}

// Origin returns the low corner of cell (0, 0).
func (q Quantizer) Origin() (x, z float32) { return q.lattice.X, q.lattice.Z }

// CellSize returns the width of a cell.
func (q Quantizer) CellSize() float32 { return q.lattice.Width }

// Cell returns the cell that holds a position: on each axis,
// floor((position - origin) / width), clamped to ±[MaxCell]. NaN gives -MaxCell.
func (q Quantizer) Cell(x, z float32) Cell { return Cell{q.column(x), q.row(z)} }

// Key returns the Morton code of the cell that holds a position.
func (q Quantizer) Key(x, z float32) uint64 { return q.Cell(x, z).Key() }

// Corner returns the low corner of a cell.
func (q Quantizer) Corner(c Cell) (x, z float32) {
	l := q.lattice
	return l.X + float32(float32(c.X)*l.Width), l.Z + float32(float32(c.Z)*l.Width)
}

// CellsInRadius yields the square of cells that reaches ceil(r / width) cells
// each way from the cell of (x, z): row by row, x fastest. It yields nothing
// for a centre that is not finite, or a negative or NaN radius.
//
// The square is walked whether or not its cells hold anything, so cap a radius
// that a client chooses, or use [Grid.OccupiedInRadius].
func (q Quantizer) CellsInRadius(x, z, r float32) iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		w := q.square(x, z, r)
		for cz := w.lo.Z; cz <= w.hi.Z; cz++ {
			for cx := w.lo.X; cx <= w.hi.X; cx++ {
				if !yield(Cell{cx, cz}) {
					return
				}
			}
		}
	}
}

// KeysInRadius yields the keys of [Quantizer.CellsInRadius], in the same order.
func (q Quantizer) KeysInRadius(x, z, r float32) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for c := range q.CellsInRadius(x, z, r) {
			if !yield(c.Key()) {
				return
			}
		}
	}
}

func (q Quantizer) column(x float32) int32 { return simd.Floor((x - q.lattice.X) / q.lattice.Width) }
func (q Quantizer) row(z float32) int32    { return simd.Floor((z - q.lattice.Z) / q.lattice.Width) }

func (q Quantizer) mustBeMade() {
	if q.lattice.Width == 0 {
		panic("relevance: q must come from NewQuantizer")
	}
}

// square returns the cells that a radius covers, by whole cells.
func (q Quantizer) square(x, z, r float32) window {
	if !askable(x, z, r) {
		return noCells
	}
	c := q.Cell(x, z)
	reach := int32(min(math.Ceil(float64(r/q.lattice.Width)), 2*MaxCell))
	return window{Cell{c.X - reach, c.Z - reach}, Cell{c.X + reach, c.Z + reach}}.intersect(allCells)
}

func finite(x, z float32) bool { return x*0 == z*0 }

func askable(x, z, r float32) bool { return finite(x, z) && r >= 0 }
