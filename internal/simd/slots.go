package simd

// exactCells is how far from zero a float32 holds every cell coordinate.
const exactCells = 1 << 24

// Slots numbers the cells of a box row by row, from its low corner lo, and
// writes the number of each point's cell to out. It fails, leaving out
// unspecified, if a point is not in the box or the box is very far from zero.
func Slots(out []uint32, points []Point, l Lattice, lo, size Cell) bool {
	return min(lo.X, lo.Z) > -exactCells && max(lo.X+size.X, lo.Z+size.Z) < exactCells &&
		slots(out[:len(points)], points, l, lo, size)
}

func slotsGo(out []uint32, points []Point, l Lattice, lo, size Cell) bool {
	x0, z0, x1, z1 := float32(lo.X), float32(lo.Z), float32(lo.X+size.X), float32(lo.Z+size.Z)
	first := lo.Z*size.X + lo.X
	out = out[:len(points)]
	for i := range points {
		x, z := (points[i].X-l.X)/l.Width, (points[i].Z-l.Z)/l.Width
		if !(x >= x0 && x < x1 && z >= z0 && z < z1) {
			return false
		}
		cx, cz := int32(x), int32(z)
		if lo.X|lo.Z < 0 { // conversion rounds a negative number up
			cx, cz = cx-int32(bit(float32(cx) > x)), cz-int32(bit(float32(cz) > z))
		}
		out[i] = uint32(cz*size.X + cx - first)
	}
	return true
}

// Fetch replaces the point numbers in c.IDs by the points themselves. It uses
// vectors only if points has spare capacity.
func Fetch(c *Columns, points []Point) {
	c.X, c.Z = c.X[:len(c.IDs)], c.Z[:len(c.IDs)]
	fetch(c, points)
}

func fetchGo(c *Columns, points []Point, from int) {
	ids := c.IDs[from:]
	xs, zs := c.X[from:][:len(ids)], c.Z[from:][:len(ids)]
	for at, i := range ids {
		p := points[i]
		ids[at], xs[at], zs[at] = p.ID, p.X, p.Z
	}
}
