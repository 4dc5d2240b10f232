package relevance

import (
	"iter"

	"github.com/earshot-go/earshot/internal/simd"
)

// DenseGrid is a [Grid] over a bounded [CellSpace]. It is used in the same way,
// under the same rules, and gives the same exact answers, but it names cells by
// their dense index, so that they line up with a [CellTable] or [CellLists].
//
// A point outside the space is filed in the nearest border cell. Build takes
// time and memory for every cell of the space that lies between two points, so
// prefer Grid for a world that is mostly empty.
type DenseGrid struct {
	ix    index
	space CellSpace
}

// NewDenseGrid returns an empty grid over the cells of space.
func NewDenseGrid(space CellSpace) *DenseGrid {
	space.mustBeMade()
	return &DenseGrid{index{q: space.q}, space}
}

// Space returns the space that the grid was made with.
func (g *DenseGrid) Space() CellSpace { return g.space }

// Quantizer returns the quantiser of the grid's space.
func (g *DenseGrid) Quantizer() Quantizer { return g.ix.q }

// Len returns the number of points held.
func (g *DenseGrid) Len() int { return g.ix.len() }

// Stats counts the points held and ignored since the last Clear.
func (g *DenseGrid) Stats() GridStats { return g.ix.stats() }

// Clear empties the grid and keeps its memory.
func (g *DenseGrid) Clear() { g.ix.clear() }

// Insert adds a point, as [Grid.Insert] does.
func (g *DenseGrid) Insert(id uint32, x, z float32) { g.ix.insert(id, x, z) }

// Build indexes every point inserted since the last Clear.
func (g *DenseGrid) Build() {
	if g.ix.built() || g.ix.refile() {
		return
	}
	reached, space := g.ix.locate(), g.space.box()
	box := window{space.clamp(reached.lo), space.clamp(reached.hi)}
	if box != reached {
		for i, c := range g.ix.cells {
			g.ix.cells[i] = simd.Cell(box.clamp(Cell(c)))
		}
	}
	g.ix.fileInBox(box)
}

// Rebuild replaces the points, as [Grid.Rebuild] does.
func (g *DenseGrid) Rebuild(positions []Position) {
	g.ix.replace(positions)
	g.Build()
}

// AppendWithin appends the id of every point within r of (x, z), as
// [Grid.AppendWithin] does. It is exact outside the space too.
func (g *DenseGrid) AppendWithin(dst []uint32, x, z, r float32) []uint32 {
	return g.ix.appendWithin(dst, x, z, r)
}

// AppendWithinSquared also appends squared distances, as
// [Grid.AppendWithinSquared] does.
func (g *DenseGrid) AppendWithinSquared(ids []uint32, squares []float32, x, z, r float32) ([]uint32, []float32) {
	return g.ix.appendWithinSquared(ids, squares, x, z, r)
}

// AppendCandidates appends the id of every point in the cells of
// [CellSpace.IndicesInRadius], without testing distance.
func (g *DenseGrid) AppendCandidates(dst []uint32, x, z, r float32) []uint32 {
	return g.ix.appendWindow(dst, g.space.square(x, z, r))
}

// IDs borrows every id, in cell order.
func (g *DenseGrid) IDs() []uint32 { return g.ix.all() }

// Members borrows the ids in the cell with the given index.
func (g *DenseGrid) Members(index uint32) []uint32 { return g.ix.members(g.space.CellAt(index)) }

// Occupied yields the index and the borrowed ids of each cell that holds a point.
func (g *DenseGrid) Occupied() iter.Seq2[uint32, []uint32] {
	return func(yield func(uint32, []uint32) bool) {
		g.ix.eachOccupied(allCells, func(c Cell, ids []uint32) bool { return yield(g.space.IndexAt(c), ids) })
	}
}

// OccupiedInRadius is [DenseGrid.Occupied] for the cells of
// [CellSpace.IndicesInRadius].
func (g *DenseGrid) OccupiedInRadius(x, z, r float32) iter.Seq2[uint32, []uint32] {
	return func(yield func(uint32, []uint32) bool) {
		g.ix.eachOccupied(g.space.square(x, z, r), func(c Cell, ids []uint32) bool { return yield(g.space.IndexAt(c), ids) })
	}
}
