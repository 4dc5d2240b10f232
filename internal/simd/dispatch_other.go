//go:build !amd64 || purego

package simd

func best() Level { return Pure }

func within(out []uint32, squares []float32, c *Columns, spans []Span, in Circle) (n int) {
	return withinGo(out, squares, c, spans, in)
}

func extremes(scores []float32) (n int, least, greatest float32) {
	return extremesGo(scores)
}

func countAbove(scores []float32, bar float32) (n int) {
	return countAboveGo(scores, bar)
}

func costAbove(scores []float32, costs []uint32, bar float32) (n int, cost uint64) {
	return costAboveGo(scores, costs, bar)
}

func between(positions []uint32, values, scores []float32, bar, top float32) (n int) {
	return betweenGo(positions, values, scores, bar, top)
}

func outranked(counts []uint32, values []float32) {
	outrankedGo(counts, values)
}

func cells(out []Cell, points []Point, l Lattice) (lo, hi Cell) {
	return cellsGo(out, points, l)
}

func addFinite(sums, amounts []float32) (n int) {
	return addFiniteGo(sums, amounts)
}

func align(at *alignment, gone, came, before, after []uint32) {
	alignGo(at, gone, came, before, after)
}

func contains(ids []uint32, id uint32) bool {
	return containsGo(ids, id)
}

func slots(out []uint32, points []Point, l Lattice, lo, size Cell) bool {
	return slotsGo(out, points, l, lo, size)
}

func fetch(c *Columns, points []Point) {
	fetchGo(c, points, 0)
}

func positionSlots(out []uint32, positions []Position, l Lattice, lo, size Cell) bool {
	return positionSlotsGo(out, positions, l, lo, size)
}

func fetchPositions(c *Columns, positions []Position) {
	fetchPositionsGo(c, positions, 0)
}

func packMotion(out *[MotionBlock]uint64, runs *[MotionBlock]uint32, states *MotionStates, lanes []MotionLane, m *Motion) {
	packMotionGo(out, runs, states, lanes, m)
}
