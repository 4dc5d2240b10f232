package aggregate

import "math"

const (
	defaultMaxDepth = 10
	depthLimit      = 32
)

// Config sets up a [Tree].
type Config struct {
	// MaxDepth is how many times the bounds may be halved, up to 32.
	// Points that share a smallest square are merged at any positive theta,
	// however near the viewer. The default is 10.
	MaxDepth int
}

// Point is a position with a weight: any quantity that adds up. A weight may be
// zero or negative, though the centroid of mixed signs can lie far from the
// points. A point with a NaN or infinite field is ignored.
type Point struct {
	X, Z   float32
	Weight float32
}

// Bounds is the square that a tree divides. A point on a dividing line belongs
// to the upper side, and a point outside to the nearest square on the border.
type Bounds struct {
	X, Z float32 // the centre
	Side float32 // taken as 1 if it is less
}

// Stats describes the last rebuild.
type Stats struct {
	Points  int // points in the tree
	Ignored int // points left out for a NaN or infinite field
	Nodes   int // nodes, fewer than two for each point
}

// Tree is a Barnes-Hut quadtree over at most 2^31 points. Rebuilding reuses its
// memory, and allocates only for more points than it has held before. The zero
// value is an empty tree with a zero [Config].
//
// Queries do not mutate, so between rebuilds any number of goroutines may make
// them at once.
type Tree struct {
	depth   int
	bounds  Bounds
	ignored int
	nodes   []node   // in depth-first order
	members []uint32 // input indices in Z-order, so each node's are contiguous
	cells   []cell
	scratch []cell
}

// New returns an empty tree. It panics if cfg.MaxDepth is negative or above 32.
func New(cfg Config) *Tree {
	if cfg.MaxDepth < 0 || cfg.MaxDepth > depthLimit {
		panic("aggregate: Config.MaxDepth is outside 0 to 32")
	}
	return &Tree{depth: cfg.MaxDepth}
}

// Rebuild replaces the tree's contents, with bounds fitted to the points.
// Prefer [Tree.RebuildIn]: with fitted bounds, one stray point moves every
// dividing line, and so regroups points that have not moved.
func (t *Tree) Rebuild(points []Point) { t.RebuildIn(points, fit(points)) }

// RebuildIn replaces the tree's contents, within fixed bounds. Bounds with a
// NaN or infinite field are replaced by fitted ones. The slice is not retained.
func (t *Tree) RebuildIn(points []Point, bounds Bounds) {
	if !finite(bounds.X, bounds.Z, bounds.Side) {
		bounds = fit(points)
	}
	bounds.Side = max(bounds.Side, 1)
	if t.depth == 0 {
		t.depth = defaultMaxDepth
	}
	t.Clear()
	t.bounds = bounds
	t.locate(points)
	t.ignored = len(points) - len(t.cells)
	t.sortCells()
	t.buildNodes(points)
}

// Clear empties the tree and keeps its memory.
func (t *Tree) Clear() {
	t.nodes, t.members, t.ignored = t.nodes[:0], t.members[:0], 0
}

// Len returns the number of points in the tree.
func (t *Tree) Len() int { return len(t.members) }

// Bounds returns the square used by the last rebuild.
func (t *Tree) Bounds() Bounds { return t.bounds }

// Stats describes the tree's contents.
func (t *Tree) Stats() Stats {
	return Stats{Points: len(t.members), Ignored: t.ignored, Nodes: len(t.nodes)}
}

// fit returns the square on the longer side of the finite points' bounding box.
func fit(points []Point) Bounds {
	var minX, minZ, maxX, maxZ float32 = math.MaxFloat32, math.MaxFloat32, -math.MaxFloat32, -math.MaxFloat32
	for _, p := range points {
		if finite(p.X, p.Z, p.Weight) {
			minX, maxX = min(minX, p.X), max(maxX, p.X)
			minZ, maxZ = min(minZ, p.Z), max(maxZ, p.Z)
		}
	}
	return Bounds{
		X:    float32((float64(minX) + float64(maxX)) / 2),
		Z:    float32((float64(minZ) + float64(maxZ)) / 2),
		Side: narrow(max(float64(maxX)-float64(minX), float64(maxZ)-float64(minZ))),
	}
}

func finite(a, b, c float32) bool {
	return math.Abs(float64(a)+float64(b)+float64(c)) <= math.MaxFloat64
}

// narrow converts to float32, saturating instead of overflowing.
func narrow(v float64) float32 {
	if math.Abs(v) > math.MaxFloat32 {
		v = math.Copysign(math.MaxFloat32, v)
	}
	return float32(v)
}
