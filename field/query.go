package field

import (
	"math"
	"slices"
)

// AppendWithin appends the index of each point at most radius from eye; [Flat]
// ignores height. They are ordered by cell (Y, then Z, then X) and then by index.
// An infinite radius finds everything. A negative or NaN radius, or an eye that is
// not finite, finds nothing.
func (g *Grid) AppendWithin(dst []uint32, eye Point, radius float32) []uint32 {
	dst, _ = g.query(dst, eye, radius)
	return dst
}

// Measure runs the query of [Grid.AppendWithin] and scores it against the true
// sphere. It tests every point and allocates, so keep it off the serving path.
func (g *Grid) Measure(eye Point, radius float32) Counts {
	found, examined := g.query(nil, eye, radius)
	slices.Sort(found)
	c := Counts{Examined: examined, Returned: len(found), FalsePositives: len(found)}
	s, ok := newSphere(eye, radius)
	for _, e := range g.entries {
		if !ok || !s.contains(e.Point) {
			continue
		}
		if _, returned := slices.BinarySearch(found, e.index); returned {
			c.FalsePositives--
		} else {
			c.Missed++
		}
	}
	return c
}

// query walks the occupied cells of the window, leaping over those outside it.
func (g *Grid) query(dst []uint32, eye Point, radius float32) (found []uint32, examined int) {
	s, ok := newSphere(eye, radius)
	if !ok {
		return dst, 0
	}
	var lo, hi coord
	lo.x, hi.x = g.window(s.x, s.radius)
	lo.z, hi.z = g.window(s.z, s.radius)
	if g.strategy == Volume {
		lo.y, hi.y = g.window(s.y, s.radius)
	}
	for cells := seek(g.cells, lo); len(cells) > 0 && cells[0].y <= hi.y; {
		switch c := &cells[0]; {
		case c.z < lo.z:
			cells = seek(cells, coord{c.y, lo.z, lo.x})
		case c.z > hi.z:
			cells = seek(cells, coord{c.y + 1, lo.z, lo.x})
		case c.x < lo.x:
			cells = seek(cells, coord{c.y, c.z, lo.x})
		case c.x > hi.x:
			cells = seek(cells, coord{c.y, c.z + 1, lo.x})
		default:
			for _, e := range g.entries[c.start : c.start+c.count] {
				if g.strategy == Flat {
					e.Y = eye.Y
				}
				if s.contains(e.Point) {
					dst = append(dst, e.index)
				}
			}
			examined += int(c.count)
			cells = cells[1:]
		}
	}
	return dst, examined
}

// window returns the first and last cell to visit on one axis: ceil(radius/width)
// each way from the centre's, and further if rounding puts the sphere's edge there.
func (g *Grid) window(centre, radius float64) (lo, hi int32) {
	middle, reach := math.Floor(centre/g.width), math.Ceil(radius/g.width)
	return cellNumber(min(middle-reach, (centre-radius)/g.width)), cellNumber(max(middle+reach, (centre+radius)/g.width))
}

// seek drops the cells that come before to.
func seek(cells []cell, to coord) []cell {
	lo, hi := 0, len(cells)
	for lo < hi {
		if mid := int(uint(lo+hi) >> 1); cells[mid].compare(to) < 0 {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return cells[lo:]
}
