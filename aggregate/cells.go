package aggregate

import "slices"

// cell files a point under its smallest square. The key spends two bits on each
// level, the root's highest, so sorting by key brings each square's points
// together at every level at once.
type cell struct {
	key   uint64
	index uint32
}

// locate fills t.cells from the finite points.
func (t *Tree) locate(points []Point) {
	side := float64(t.bounds.Side)
	minX, minZ := float64(t.bounds.X)-side/2, float64(t.bounds.Z)-side/2
	count := float64(uint64(1) << t.depth)
	width := side / count
	cells := slices.Grow(t.cells[:0], len(points))
	for i, p := range points {
		if !finite(p.X, p.Z, p.Weight) {
			continue
		}
		// A reciprocal would be quicker, but could drop a point that is on a
		// dividing line to the lower side.
		x := spread((float64(p.X)-minX)/width, count-1)
		z := spread((float64(p.Z)-minZ)/width, count-1)
		cells = append(cells, cell{key: x | z<<1, index: uint32(i)})
	}
	t.cells = cells
}

// spread clamps a coordinate to 0..last and moves its bits to the even places.
func spread(coordinate, last float64) uint64 {
	if coordinate < 0 {
		coordinate = 0
	} else if coordinate > last {
		coordinate = last
	}
	v := uint64(int64(coordinate))
	v = (v | v<<16) & 0x0000FFFF0000FFFF
	v = (v | v<<8) & 0x00FF00FF00FF00FF
	v = (v | v<<4) & 0x0F0F0F0F0F0F0F0F
	v = (v | v<<2) & 0x3333333333333333
	return (v | v<<1) & 0x5555555555555555
}

// sortCells is a stable radix sort, a byte at a time.
func (t *Tree) sortCells() {
	from := t.cells
	to := slices.Grow(t.scratch[:0], cap(from))[:len(from):cap(from)]
	for shift := uint(0); shift < uint(2*t.depth); shift += 8 {
		var next [256]uint32
		for _, c := range from {
			next[byte(c.key>>(shift&63))]++
		}
		var total uint32
		for digit, n := range &next {
			next[digit] = total
			total += n
		}
		for _, c := range from {
			digit := byte(c.key >> (shift & 63))
			to[next[digit]] = c
			next[digit]++
		}
		from, to = to, from
	}
	t.cells, t.scratch = from, to
}
