package relevance

import "iter"

// Grid finds the points near a position in an unbounded plane. Its memory and
// time follow the number of points, however far apart they lie.
//
// Each tick: [Grid.Clear], [Grid.Insert] every point, [Grid.Build], then query.
// Reading a grid that has had an Insert since its last Build panics. Reads do
// not mutate, so any number of goroutines may share a built grid.
//
// Results come in cell order: row by row, x fastest, and in order of insertion
// within a cell. Borrowed slices must not be changed, and are valid until the
// next Clear, Build or Rebuild. A grid holds up to 2^27 points.
type Grid struct{ ix index }

// NewGrid returns an empty grid over the cells of q.
func NewGrid(q Quantizer) *Grid {
	q.mustBeMade()
	return &Grid{index{q: q}}
}

// Quantizer returns the quantiser that the grid was made with.
func (g *Grid) Quantizer() Quantizer { return g.ix.q }

// Len returns the number of points held.
func (g *Grid) Len() int { return g.ix.len() }

// Stats counts the points held and ignored since the last Clear.
func (g *Grid) Stats() GridStats { return g.ix.stats() }

// Clear empties the grid and keeps its memory.
func (g *Grid) Clear() { g.ix.clear() }

// Insert adds a point. An id is any number, and one inserted twice is found
// twice. Build drops a point with a NaN or infinite coordinate, and counts it
// in [Grid.Stats].
func (g *Grid) Insert(id uint32, x, z float32) { g.ix.insert(id, x, z) }

// Build indexes every point inserted since the last Clear.
func (g *Grid) Build() {
	if g.ix.built() || g.ix.refile() {
		return
	}
	if box := g.ix.locate(); affords(box, g.Len()) {
		g.ix.fileInBox(box)
	} else {
		g.ix.fileInStrips(box)
	}
}

// Rebuild is Clear, an Insert of each position with its index as id, and Build,
// but faster. The grid does not keep the slice.
func (g *Grid) Rebuild(positions []Position) {
	g.ix.replace(positions)
	g.Build()
}

// AppendWithin appends the id of every point within r of (x, z). The test is
// float32(dx*dx) + float32(dz*dz) <= float32(r*r), on every platform. Any
// radius up to infinity is answered in time bounded by the number of points. A
// centre that is not finite, or a negative or NaN radius, finds nothing.
//
// The spare capacity of dst is used as scratch.
func (g *Grid) AppendWithin(dst []uint32, x, z, r float32) []uint32 {
	return g.ix.appendWithin(dst, x, z, r)
}

// AppendWithinSquared is [Grid.AppendWithin] that also appends each point's
// squared distance to squares. That is much cheaper than looking its position
// up by id afterwards, to set a priority or a level of detail.
func (g *Grid) AppendWithinSquared(ids []uint32, squares []float32, x, z, r float32) ([]uint32, []float32) {
	return g.ix.appendWithinSquared(ids, squares, x, z, r)
}

// AppendCandidates appends the id of every point in the cells of
// [Quantizer.CellsInRadius], without testing distance.
func (g *Grid) AppendCandidates(dst []uint32, x, z, r float32) []uint32 {
	return g.ix.appendWindow(dst, g.ix.q.square(x, z, r))
}

// IDs borrows every id, in cell order. Neighbours in it are near in space, so a
// grid of the viewers gives an order of service that is kind to the cache.
func (g *Grid) IDs() []uint32 { return g.ix.all() }

// Members borrows the ids in the cell with the given [Cell.Key].
func (g *Grid) Members(key uint64) []uint32 { return g.ix.members(CellFromKey(key)) }

// Occupied yields the key and the borrowed ids of each cell that holds a point.
func (g *Grid) Occupied() iter.Seq2[uint64, []uint32] {
	return func(yield func(uint64, []uint32) bool) {
		g.ix.eachOccupied(allCells, func(c Cell, ids []uint32) bool { return yield(c.Key(), ids) })
	}
}

// OccupiedInRadius is [Grid.Occupied] for the cells of
// [Quantizer.CellsInRadius]. It skips empty space, so any radius is safe.
func (g *Grid) OccupiedInRadius(x, z, r float32) iter.Seq2[uint64, []uint32] {
	return func(yield func(uint64, []uint32) bool) {
		g.ix.eachOccupied(g.ix.q.square(x, z, r), func(c Cell, ids []uint32) bool { return yield(c.Key(), ids) })
	}
}
