package simd

// exactCells is how far from zero a float32 holds every cell coordinate.
const exactCells = 1 << 24

// Slots numbers the cells of a box row by row, from its low corner lo, and
// writes the number of each point's cell to out. It fails, leaving out
// unspecified, if a point is not in the box or the box is very far from zero.
func Slots(out []uint32, points []Point, l Lattice, lo, size Cell) bool {
	return exact(lo, size) && slots(out[:len(points)], points, l, lo, size)
}

// Position is a point whose id is its place in a slice.
type Position = struct{ X, Z float32 }

// PositionSlots is [Slots] for positions.
func PositionSlots(out []uint32, positions []Position, l Lattice, lo, size Cell) bool {
	return exact(lo, size) && positionSlots(out[:len(positions)], positions, l, lo, size)
}

func exact(lo, size Cell) bool {
	return min(lo.X, lo.Z) > -exactCells && max(lo.X+size.X, lo.Z+size.Z) < exactCells
}

// bounds is a box in cells. Its far edges are excluded.
type bounds struct{ x0, z0, x1, z1 float32 }

func boundsOf(lo, size Cell) bounds {
	return bounds{float32(lo.X), float32(lo.Z), float32(lo.X + size.X), float32(lo.Z + size.Z)}
}

func (e bounds) hold(x, z float32) bool { return x >= e.x0 && x < e.x1 && z >= e.z0 && z < e.z1 }

// rawSlot is the slot of a position in cells, in a box whose corner is cell zero.
func rawSlot(x, z float32, columns int32, negatives bool) int32 {
	cx, cz := int32(x), int32(z)
	if negatives { // conversion rounds them up
		cx, cz = cx-int32(bit(float32(cx) > x)), cz-int32(bit(float32(cz) > z))
	}
	return cz*columns + cx
}

func slotsGo(out []uint32, points []Point, l Lattice, lo, size Cell) bool {
	box, first, out := boundsOf(lo, size), lo.Z*size.X+lo.X, out[:len(points)]
	for i := range points {
		x, z := (points[i].X-l.X)/l.Width, (points[i].Z-l.Z)/l.Width
		if !box.hold(x, z) {
			return false
		}
		out[i] = uint32(rawSlot(x, z, size.X, lo.X|lo.Z < 0) - first)
	}
	return true
}

func positionSlotsGo(out []uint32, positions []Position, l Lattice, lo, size Cell) bool {
	box, first, out := boundsOf(lo, size), lo.Z*size.X+lo.X, out[:len(positions)]
	for i, p := range positions {
		x, z := (p.X-l.X)/l.Width, (p.Z-l.Z)/l.Width
		if !box.hold(x, z) {
			return false
		}
		out[i] = uint32(rawSlot(x, z, size.X, lo.X|lo.Z < 0) - first)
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

// FetchPositions fills in the coordinates of the positions numbered in c.IDs.
func FetchPositions(c *Columns, positions []Position) {
	c.X, c.Z = c.X[:len(c.IDs)], c.Z[:len(c.IDs)]
	fetchPositions(c, positions)
}

func fetchPositionsGo(c *Columns, positions []Position, from int) {
	ids := c.IDs[from:]
	xs, zs := c.X[from:][:len(ids)], c.Z[from:][:len(ids)]
	for at, id := range ids {
		p := positions[id]
		xs[at], zs[at] = p.X, p.Z
	}
}
