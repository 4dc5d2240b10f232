//go:build !purego

package simd

//go:noescape
func withinAVX2(out []uint32, squares []float32, c *Columns, spans []Span, in Circle) (n int)

//go:noescape
func extremesAVX2(scores []float32) (n int, least, greatest float32)

//go:noescape
func countAboveAVX2(scores []float32, bar float32) (n int)

//go:noescape
func costAboveAVX2(scores []float32, costs []uint32, bar float32) (n int, cost uint64)

//go:noescape
func betweenAVX2(positions []uint32, values, scores []float32, bar, top float32) (n int)

//go:noescape
func outrankedAVX2(counts []uint32, values []float32)

//go:noescape
func cellsAVX2(out []Cell, points []Point, l Lattice) (lo, hi Cell)

//go:noescape
func addFiniteAVX2(sums, amounts []float32) (n int)

//go:noescape
func alignAVX2(at *alignment, gone, came, before, after []uint32)

//go:noescape
func containsAVX2(ids []uint32, id uint32) (found bool)

//go:noescape
func slotsAVX2(out []uint32, points []Point, l Lattice, lo, size Cell) (inside bool)

//go:noescape
func fetchAVX2(c *Columns, points []Point) (n int)

//go:noescape
func positionSlotsAVX2(out []uint32, positions []Position, l Lattice, lo, size Cell) (inside bool)

//go:noescape
func fetchPositionsAVX2(c *Columns, positions []Position) (n int)

//go:noescape
func packMotionAVX2(out *[MotionBlock]uint64, runs *[MotionBlock]uint32, states *MotionStates, lanes []MotionLane, m *Motion)
