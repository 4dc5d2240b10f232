package aggregate

// Summary stands for one or more points. With a Count of 1 it is that point
// exactly. Its fields are always finite: a total too large for float32 saturates.
type Summary struct {
	// X and Z are the weighted centroid, or the plain mean if the total weight
	// is within 1.2e-7 of zero.
	X, Z float32
	// Weight is the members' total.
	Weight float32
	// Side is that of the smallest square of the tree in which all the members
	// are filed, or zero for one point.
	Side float32
	// Count is the number of members.
	Count int

	first uint32
}

// AppendSummaries appends the tree as seen from (x, z): near points singly, far
// ones in groups that are coarser as theta is greater. Every point is in exactly
// one summary. The order is the tree's Z-order: at each level, low Z before high,
// and within that low X before high.
//
// If theta is not positive, or any argument is NaN or infinite, every point gets
// its own summary.
func (t *Tree) AppendSummaries(dst []Summary, x, z, theta float32) []Summary {
	merge := theta > 0 && finite(x, z, theta)
	theta2 := float64(theta) * float64(theta)
	nodes := t.nodes
	for i := uint32(0); i < uint32(len(nodes)); {
		n := &nodes[i]
		if n.count > 1 && (!merge || !n.leaf && !n.farFrom(x, z, theta2)) {
			i++
			continue
		}
		dst = append(dst, Summary{X: n.x, Z: n.z, Weight: n.weight, Side: n.side, Count: int(n.count), first: n.first})
		i = n.next
	}
	return dst
}

// Members returns the points behind s, as indices into the slice given to the
// last rebuild, in Z-order and then ascending. The result is borrowed until the
// next rebuild and must not be changed. For a summary from before that rebuild
// it is meaningless, or nil.
func (t *Tree) Members(s Summary) []uint32 {
	if s.Count <= 0 || uint64(s.first)+uint64(s.Count) > uint64(len(t.members)) {
		return nil
	}
	end := int(s.first) + s.Count
	return t.members[s.first:end:end]
}

func (n *node) farFrom(x, z float32, theta2 float64) bool {
	dx, dz, side := float64(n.x)-float64(x), float64(n.z)-float64(z), float64(n.side)
	// The conversions forbid a fused multiply-add, so that machines agree.
	return side*side < theta2*(float64(dx*dx)+float64(dz*dz))
}
