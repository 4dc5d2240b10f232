package relevance

import (
	"iter"
	"math"
)

// MaxSide is the greatest number of cells along one side of a [CellSpace].
const MaxSide = 1 << 15

// CellSpace numbers the cells of a bounded square world, row by row, so that
// anything kept for each cell fits a flat slice. A position outside the square
// belongs to the nearest border cell. It is a small immutable value, made by
// [NewCellSpace].
type CellSpace struct {
	q    Quantizer
	side int32
}

// NewCellSpace returns the space that reaches extent from the origin of q along
// both axes: ceil(extent / width) + 1 cells a side. It panics unless extent is
// positive and needs at most [MaxSide] cells a side.
func NewCellSpace(q Quantizer, extent float32) CellSpace {
	q.mustBeMade()
	side := math.Ceil(float64(extent/q.CellSize())) + 1
	if !(extent > 0 && side <= MaxSide) {
		panic("relevance: extent must be positive and span at most MaxSide cells")
	}
	return CellSpace{q, int32(side)}
}

// Quantizer returns the quantiser that the space was made with.
func (s CellSpace) Quantizer() Quantizer { return s.q }

// Side returns the number of cells along each side.
func (s CellSpace) Side() int { return int(s.side) }

// Len returns the number of cells. Their indices run from zero.
func (s CellSpace) Len() int { return int(s.side * s.side) }

// IndexOf returns the index of the cell that holds a position. A NaN
// coordinate counts as below the origin.
func (s CellSpace) IndexOf(x, z float32) uint32 { return s.IndexAt(s.q.Cell(x, z)) }

// IndexAt returns the index of a cell, or of the nearest one in the space.
func (s CellSpace) IndexAt(c Cell) uint32 { return s.box().slot(s.box().clamp(c)) }

// CellAt returns the cell of an index, which should be less than Len.
func (s CellSpace) CellAt(index uint32) Cell {
	return Cell{int32(index % uint32(s.side)), int32(index / uint32(s.side))}
}

// Corner returns the low corner of the cell of an index.
func (s CellSpace) Corner(index uint32) (x, z float32) { return s.q.Corner(s.CellAt(index)) }

// IndicesInRadius yields, ascending, the indices of the square of cells that
// reaches ceil(r / width) cells each way from the cell of (x, z), with its edges
// clamped to the space. It yields nothing for a centre that is not finite, or a
// negative or NaN radius.
func (s CellSpace) IndicesInRadius(x, z, r float32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		w := s.square(x, z, r)
		for cz := w.lo.Z; cz <= w.hi.Z; cz++ {
			for cx := w.lo.X; cx <= w.hi.X; cx++ {
				if !yield(uint32(cz*s.side + cx)) {
					return
				}
			}
		}
	}
}

func (s CellSpace) box() window { return window{hi: Cell{s.side - 1, s.side - 1}} }

func (s CellSpace) square(x, z, r float32) window {
	w := s.q.square(x, z, r)
	if w.empty() {
		return noCells
	}
	return window{s.box().clamp(w.lo), s.box().clamp(w.hi)}
}

func (s CellSpace) mustBeMade() {
	if s.side == 0 {
		panic("relevance: space must come from NewCellSpace")
	}
}
