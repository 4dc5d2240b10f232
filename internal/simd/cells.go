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
	lo, hi = Cell{MaxCell, MaxCell}, Cell{-MaxCell, -MaxCell}
	for i := 0; ; i++ {
		// Bounds soon stop growing, and inside them nothing needs clamping.
		i += cellsInside(out[i:], points[i:], l, lo, hi)
		if i == len(points) {
			return lo, hi
		}
		c := Cell{Floor((points[i].X - l.X) / l.Width), Floor((points[i].Z - l.Z) / l.Width)}
		out[i] = c
		lo, hi = Cell{min(lo.X, c.X), min(lo.Z, c.Z)}, Cell{max(hi.X, c.X), max(hi.Z, c.Z)}
	}
}

// cellsInside stops at the first point that may lie outside lo and hi, and
// returns its position. A float strictly beyond a rounded bound is beyond the
// bound itself.
func cellsInside(out []Cell, points []Point, l Lattice, lo, hi Cell) int {
	x0, z0, x1, z1 := float32(lo.X), float32(lo.Z), float32(hi.X+1), float32(hi.Z+1)
	out = out[:len(points)]
	for i := range points {
		x, z := (points[i].X-l.X)/l.Width, (points[i].Z-l.Z)/l.Width
		if !(x > x0 && x < x1 && z > z0 && z < z1) {
			return i
		}
		cx, cz := int32(x), int32(z)
		out[i] = Cell{cx - int32(bit(float32(cx) > x)), cz - int32(bit(float32(cz) > z))}
	}
	return len(points)
}
