//go:build !purego

package simd

//go:noescape
func withinAVX512(out []uint32, squares []float32, c *Columns, spans []Span, in Circle) (n int)

//go:noescape
func extremesAVX512(scores []float32) (n int, least, greatest float32)

//go:noescape
func countAboveAVX512(scores []float32, bar float32) (n int)

//go:noescape
func costAboveAVX512(scores []float32, costs []uint32, bar float32) (n int, cost uint64)

//go:noescape
func betweenAVX512(positions []uint32, values, scores []float32, bar, top float32) (n int)

//go:noescape
func outrankedAVX512(counts []uint32, values []float32)

//go:noescape
func cellsAVX512(out []Cell, points []Point, l Lattice) (lo, hi Cell)

//go:noescape
func addFiniteAVX512(sums, amounts []float32) (n int)

//go:noescape
func slotsAVX512(out []uint32, points []Point, l Lattice, lo, size Cell) (inside bool)

//go:noescape
func positionSlotsAVX512(out []uint32, positions []Position, l Lattice, lo, size Cell) (inside bool)
