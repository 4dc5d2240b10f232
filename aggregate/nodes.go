package aggregate

import (
	"math"
	"math/bits"
	"slices"
)

// weightless is the total weight at or below which a centroid is a plain mean.
const weightless = 1.2e-7

// node is one point, or the smallest square that holds a group. The larger
// squares that hold just the same group are not stored: they share its centroid,
// so wherever one of them would be summarised, this one is too.
type node struct {
	x, z, weight float32
	side         float32
	first, count uint32 // the node's span of Tree.members
	next         uint32 // the first node that is not a descendant
	leaf         bool   // one point, or a square at the depth limit
}

// sums accumulates a group. A product of two float32 values is exact in
// float64, so a fused multiply-add gives the same result.
type sums struct{ weight, weightedX, weightedZ, x, z float64 }

type builder struct {
	points []Point
	cells  []cell
	nodes  []node
	sides  [depthLimit + 1]float32 // by levels above the depth limit
}

// buildNodes fills t.members and t.nodes from the sorted cells.
func (t *Tree) buildNodes(points []Point) {
	t.members = slices.Grow(t.members, len(points))
	b := builder{points: points, cells: t.cells, nodes: slices.Grow(t.nodes, 2*len(points))}
	for _, c := range t.cells {
		t.members = append(t.members, c.index)
	}
	for height, side := t.depth, t.bounds.Side; height >= 0; height, side = height-1, side/2 {
		b.sides[height] = side
	}
	switch len(t.cells) {
	case 0:
	case 1:
		b.addPoint(0, new(sums))
	default:
		b.addGroup(0, len(t.cells), new(sums))
	}
	t.nodes = b.nodes
}

// addPoint adds the node for cells[i], and adds the point to parent.
func (b *builder) addPoint(i int, parent *sums) {
	p := b.points[b.cells[i].index]
	at := len(b.nodes)
	b.nodes = b.nodes[:at+1]
	n := &b.nodes[at]
	n.x, n.z, n.weight, n.side = p.X, p.Z, p.Weight, 0
	n.first, n.count, n.next, n.leaf = uint32(i), 1, uint32(at+1), true

	x, z, w := float64(p.X), float64(p.Z), float64(p.Weight)
	parent.add(sums{w, w * x, w * z, x, z})
}

// addGroup adds the subtree for cells[lo:hi], which are two or more, and adds
// its points to parent.
func (b *builder) addGroup(lo, hi int, parent *sums) {
	at := len(b.nodes)
	b.nodes = b.nodes[:at+1]
	cells := b.cells[:hi]
	height := (bits.Len64(cells[lo].key^cells[hi-1].key) + 1) / 2

	var s sums
	for start := lo; start < hi; {
		end := start + 1
		if height > 0 {
			last := cells[start].key | (1<<(2*(height-1)) - 1)
			for end < hi && cells[end].key <= last {
				end++
			}
		}
		if end-start == 1 {
			b.addPoint(start, &s)
		} else {
			b.addGroup(start, end, &s)
		}
		start = end
	}

	x, z, total := s.weightedX, s.weightedZ, s.weight
	if math.Abs(total) <= weightless {
		x, z, total = s.x, s.z, float64(hi-lo)
	}
	n := &b.nodes[at]
	n.x, n.z, n.weight, n.side = narrow(x/total), narrow(z/total), narrow(s.weight), b.sides[height]
	n.first, n.count, n.next, n.leaf = uint32(lo), uint32(hi-lo), uint32(len(b.nodes)), height == 0
	parent.add(s)
}

func (s *sums) add(o sums) {
	s.weight += o.weight
	s.weightedX += o.weightedX
	s.weightedZ += o.weightedZ
	s.x += o.x
	s.z += o.z
}
