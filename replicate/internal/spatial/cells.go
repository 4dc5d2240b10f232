package spatial

import (
	"math"
	"slices"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/relevance"
)

type cell struct {
	key    uint64
	points []point
}

// cells files points that do not move.
type cells struct {
	list   []cell         // none is empty. Beyond its length lies memory to use again
	places map[uint64]int // by key
}

// add returns the point's place in its cell.
func (c *cells) add(key uint64, p point) int {
	at, ok := c.places[key]
	if !ok {
		at, c.places[key] = len(c.list), len(c.list)
		c.list, _ = sliceutil.Extend(c.list, 1)
		c.list[at].key = key
	}
	c.list[at].points = append(c.list[at].points, p)
	return len(c.list[at].points) - 1
}

// remove returns the entity that has taken the point's place, or else its own.
func (c *cells) remove(key uint64, place int) uint32 {
	at := c.places[key]
	points := c.list[at].points
	last := points[len(points)-1]
	points[place], c.list[at].points = last, points[:len(points)-1]
	if end := len(c.list) - 1; len(points) == 1 {
		c.list[at], c.list[end] = c.list[end], c.list[at]
		c.places[c.list[at].key], c.list = at, c.list[:end]
		delete(c.places, key)
	}
	return last.index
}

// appendWithin has the test of [relevance.Grid.AppendWithin].
func (c *cells) appendWithin(dst []uint32, q relevance.Quantizer, x, z, radius float32) []uint32 {
	if len(c.list) == 0 {
		return dst
	}
	// The slack covers the rounding in that test.
	reach := radius + float32(radius*0x1p-20) + float32((max(x, -x)+max(z, -z))*0x1p-22)
	lo, hi := q.Cell(x-reach, z-reach), q.Cell(x+reach, z+reach)
	if area := (int64(hi.X) - int64(lo.X) + 1) * (int64(hi.Z) - int64(lo.Z) + 1); area >= int64(len(c.list)) || radius*radius > math.MaxFloat32 {
		for i := range c.list {
			dst = appendNear(dst, c.list[i].points, x, z, radius)
		}
		return dst
	}
	for row := lo.Z; row <= hi.Z; row++ {
		for column := lo.X; column <= hi.X; column++ {
			if at, ok := c.places[relevance.Cell{X: column, Z: row}.Key()]; ok {
				dst = appendNear(dst, c.list[at].points, x, z, radius)
			}
		}
	}
	return dst
}

func appendNear(dst []uint32, points []point, x, z, radius float32) []uint32 {
	n, limit := len(dst), radius*radius
	dst = slices.Grow(dst, len(points))[:n+len(points)]
	for _, p := range points {
		dx, dz := p.x-x, p.z-z
		dst[n] = p.index
		if float32(dx*dx)+float32(dz*dz) <= limit {
			n++
		}
	}
	return dst[:n]
}
