package simd

// MaxCell bounds cell coordinates on both sides of zero.
const MaxCell = 1 << 29

// Point is an id at a position.
type Point struct {
	X, Z float32
	ID   uint32
}

// Cell is a column and a row.
type Cell struct{ X, Z int32 }

// Lattice is an origin and a positive cell width.
type Lattice struct{ X, Z, Width float32 }

// Floor rounds v down to a cell coordinate within ±MaxCell. NaN gives -MaxCell.
func Floor(v float32) int32 {
	if v >= MaxCell {
		return MaxCell
	}
	if v > -MaxCell {
		i := int32(v)
		return i - int32(bit(float32(i) > v))
	}
	return -MaxCell
}

// Cells writes the cell of each point to out, and returns the least and the
// greatest coordinates written. There must be at least one point.
func Cells(out []Cell, points []Point, l Lattice) (lo, hi Cell) {
	return cells(out[:len(points)], points, l)
}

func cellsGo(out []Cell, points []Point, l Lattice) (lo, hi Cell) {
	x0, z0, x1, z1 := int32(MaxCell), int32(MaxCell), int32(-MaxCell), int32(-MaxCell)
	out = out[:len(points)]
	for i := range points {
		x, z := Floor((points[i].X-l.X)/l.Width), Floor((points[i].Z-l.Z)/l.Width)
		out[i] = Cell{x, z}
		x0, z0, x1, z1 = min(x0, x), min(z0, z), max(x1, x), max(z1, z)
	}
	return Cell{x0, z0}, Cell{x1, z1}
}
