// Package world holds what every process of a cluster must agree on, whatever the
// game: the tick, an entity's [ID], and the [Layout] of cells, regions and subjects.
package world

import (
	"fmt"
	"math"
	"regexp"
	"time"

	"github.com/earshot-go/earshot/relevance"
)

const (
	// TickRate is how many times a second nodes and gateways tick.
	TickRate = 20
	// Interval is the time between ticks.
	Interval = time.Second / TickRate
	// CellWidth is the side of a cell, in metres.
	CellWidth = 32
	// Step is the precision of a position, in metres. As a power of two, it lets a
	// position that was quantised to its cell be quantised to the world unchanged.
	Step = 1.0 / 64
	// MaxSize is the greatest side of the world, in metres.
	MaxSize = 1024 * CellWidth
	// Linger is how many times a cell may be published without an entity before a
	// gateway stops waiting for another cell to list it.
	Linger = 10
)

var plainToken = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// Layout is a square world of cells, with its low corner at the origin. Each
// node's region is a strip of whole columns. It is a small immutable value.
type Layout struct {
	name  string
	nodes int
	space relevance.CellSpace
}

// NewLayout returns a world size metres wide, shared among so many nodes. Its name
// starts every subject, so that several worlds can share a NATS server.
func NewLayout(name string, size, nodes int) (Layout, error) {
	switch {
	case !plainToken.MatchString(name):
		return Layout{}, fmt.Errorf("world: the name %q is not 1 to 64 letters, digits, - or _", name)
	case size < 2*CellWidth || size > MaxSize || size%CellWidth != 0:
		return Layout{}, fmt.Errorf("world: the size %d is not a multiple of %d from %d to %d", size, CellWidth, 2*CellWidth, MaxSize)
	case nodes < 1 || nodes > size/CellWidth:
		return Layout{}, fmt.Errorf("world: %d nodes, where a size of %d allows 1 to %d", nodes, size, size/CellWidth)
	}
	// A space has one more cell on each side than its extent needs.
	space := relevance.NewCellSpace(relevance.NewQuantizer(0, 0, CellWidth), float32(size-CellWidth))
	return Layout{name, nodes, space}, nil
}

// Name returns the world's name.
func (l Layout) Name() string { return l.name }

// Space numbers the cells.
func (l Layout) Space() relevance.CellSpace { return l.space }

// Size returns the side of the world, in metres.
func (l Layout) Size() int { return l.space.Side() * CellWidth }

// Nodes returns the number of regions.
func (l Layout) Nodes() int { return l.nodes }

// Snap rounds a coordinate to the nearest [Step].
func Snap(v float32) float32 { return float32(math.Round(float64(v)/Step) * Step) }

// Cell returns the index of the cell that holds a position once it is snapped. It
// reports false outside the world, and for NaN.
func (l Layout) Cell(x, z float32) (index uint32, ok bool) {
	x, z = Snap(x), Snap(z)
	size := float32(l.Size())
	return l.space.IndexOf(x, z), x >= 0 && x < size && z >= 0 && z < size
}

// Owner returns the node whose region holds a position, or false where [Layout.Cell] does.
func (l Layout) Owner(x, z float32) (node int, ok bool) {
	index, ok := l.Cell(x, z)
	return int(l.space.CellAt(index).X) * l.nodes / l.space.Side(), ok
}

// Region returns the least x in a node's region, and the least beyond it.
func (l Layout) Region(node int) (lo, hi float32) {
	edge := func(n int) float32 { return float32((n*l.space.Side() + l.nodes - 1) / l.nodes * CellWidth) }
	return edge(node), edge(node + 1)
}

// CellSubject returns the subject on which a cell is published.
func (l Layout) CellSubject(index uint32) string {
	c := l.space.CellAt(index)
	return fmt.Sprintf("%s.cell.%d.%d", l.name, c.X, c.Z)
}

// HandoverSubject returns the subject on which a node is handed entities.
func (l Layout) HandoverSubject(node int) string { return fmt.Sprintf("%s.handover.%d", l.name, node) }

// OrderSubject returns the subject on which a node takes its players' commands.
func (l Layout) OrderSubject(node int) string { return fmt.Sprintf("%s.orders.%d", l.name, node) }

// ReportSubject returns the subject on which a gateway hears of its players.
func (l Layout) ReportSubject(gateway uint64) string {
	return fmt.Sprintf("%s.reports.%x", l.name, gateway)
}

// ControlSubject returns the subject on which a node is asked for a census.
func (l Layout) ControlSubject(node int) string { return fmt.Sprintf("%s.control.%d", l.name, node) }
