package relevance

// window is a rectangle of cells, both corners included.
type window struct{ lo, hi Cell }

var (
	noCells  = window{hi: Cell{-1, -1}}
	allCells = window{Cell{-MaxCell, -MaxCell}, Cell{MaxCell, MaxCell}}
)

func (w window) empty() bool { return w.lo.X > w.hi.X || w.lo.Z > w.hi.Z }

func (w window) columns() int32 { return w.hi.X - w.lo.X + 1 }

func (w window) rows() int32 { return w.hi.Z - w.lo.Z + 1 }

func (w window) area() int64 { return int64(w.columns()) * int64(w.rows()) }

func (w window) intersect(o window) window {
	w = window{
		Cell{max(w.lo.X, o.lo.X), max(w.lo.Z, o.lo.Z)},
		Cell{min(w.hi.X, o.hi.X), min(w.hi.Z, o.hi.Z)},
	}
	if w.empty() {
		return noCells
	}
	return w
}

// clamp returns the cell of w nearest to c.
func (w window) clamp(c Cell) Cell {
	return Cell{min(max(c.X, w.lo.X), w.hi.X), min(max(c.Z, w.lo.Z), w.hi.Z)}
}

// slot numbers the cells of w row by row.
func (w window) slot(c Cell) uint32 {
	return uint32(c.Z-w.lo.Z)*uint32(w.columns()) + uint32(c.X-w.lo.X)
}
