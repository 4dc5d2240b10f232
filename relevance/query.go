package relevance

// run returns the slots [from, to) of columns x0 to x1 of row z, which must lie
// in the box, and the next row that may hold a point.
func (ix *index) run(x0, x1, z int32) (from, to uint32, next int32) {
	if !ix.hashed {
		from = ix.box.slot(Cell{x0, z})
		return from, from + uint32(x1-x0+1), z + 1
	}
	t := &ix.strips
	from, to = t.slotFrom(x0, z), t.slotFrom(x1+1, z)
	if int(to>>stripShift) == len(t.keys) {
		return from, to, MaxCell + 1
	}
	return from, to, max(z+1, t.cell(to).Z)
}

// appendWindow appends the points of every cell of w.
func (ix *index) appendWindow(dst []uint32, w window) []uint32 {
	if !ix.ready() {
		return dst
	}
	w = w.intersect(ix.box)
	for z := w.lo.Z; z <= w.hi.Z; {
		from, to, next := ix.run(w.lo.X, w.hi.X, z)
		dst, z = append(dst, ix.ids(from, to)...), next
	}
	return dst
}

// eachOccupied yields the cells of w that hold a point.
func (ix *index) eachOccupied(w window, yield func(Cell, []uint32) bool) {
	if !ix.ready() {
		return
	}
	w = w.intersect(ix.box)
	for z := w.lo.Z; z <= w.hi.Z; {
		from, to, next := ix.run(w.lo.X, w.hi.X, z)
		for s := from; s < to; s++ {
			if ix.starts[s] == ix.starts[s+1] {
				continue
			}
			c := Cell{w.lo.X + int32(s-from), z}
			if ix.hashed {
				c = ix.strips.cell(s)
			}
			if !yield(c, ix.ids(s, s+1)) {
				return
			}
		}
		z = next
	}
}

func (ix *index) members(c Cell) []uint32 {
	if !ix.ready() || ix.box.clamp(c) != c {
		return nil
	}
	from, to, _ := ix.run(c.X, c.X, c.Z)
	return ix.ids(from, to)
}
