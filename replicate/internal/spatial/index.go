// Package spatial finds the entities near a point, in any number of spaces, at a cost
// that follows how many have moved and not how many there are.
//
// Each space files its movers in a grid, which is built again on any tick in which
// one of them moves, and the rest in cells that are edited in place.
package spatial

import (
	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/relevance"
)

// Space is the game's number for a part of the world with coordinates of its own.
type Space uint32

const (
	// settleAfter is for how many ticks a mover stays one after it stops.
	settleAfter = 64
	// maxSpare is how many empty spaces are kept to use again.
	maxSpare = 16
)

type point struct {
	x, z  float32
	index uint32
}

type mover struct {
	point
	moved uint32 // the low bits of the tick in which it last did
}

// spot is where an entity is filed: 0 for nowhere, or its place from 1, among the
// movers or else in its cell.
type spot uint32

const isMover spot = 1 << 31

func (s spot) place() int { return int(s&^isMover) - 1 }

// space is one that has any entity.
type space struct {
	id     Space
	count  int
	movers []mover
	grid   *relevance.Grid // of the movers, unless stale
	stale  bool
	still  cells
}

// Index files entities by their indices. Between builds, it may only be changed;
// after one, any number of goroutines may read it.
type Index struct {
	quantizer relevance.Quantizer
	spaces    map[Space]*space
	last      *space // the one last changed, or nil
	stale     []*space
	spare     []*space
	spots     sliceutil.Paged[spot] // by index
}

// New returns an empty index, with cells of the given size.
func New(cellSize float32) Index {
	return Index{quantizer: relevance.NewQuantizer(0, 0, cellSize), spaces: map[Space]*space{}}
}

// Cell returns a number that is close for points that are close.
func (ix *Index) Cell(p field.Point) uint64 { return ix.quantizer.Key(p.X, p.Z) }

func (ix *Index) open(id Space) *space {
	if ix.last != nil && ix.last.id == id {
		return ix.last
	}
	s := ix.spaces[id]
	if s == nil {
		if n := len(ix.spare); n > 0 {
			s, ix.spare = ix.spare[n-1], ix.spare[:n-1]
		} else {
			s = &space{grid: relevance.NewGrid(ix.quantizer), still: cells{places: map[uint64]int{}}}
		}
		s.id, ix.spaces[id] = id, s
	}
	ix.last = s
	return s
}

func (ix *Index) touch(s *space) {
	if !s.stale {
		s.stale, ix.stale = true, append(ix.stale, s)
	}
}

// Add files an entity that is not filed.
func (ix *Index) Add(id Space, index uint32, at field.Point) {
	for ix.spots.Len() <= int(index) {
		ix.spots.Append(0)
	}
	s := ix.open(id)
	s.count++
	ix.settle(s, point{at.X, at.Z, index})
}

func (ix *Index) settle(s *space, p point) {
	*ix.spots.At(p.index) = spot(s.still.add(ix.quantizer.Key(p.x, p.z), p) + 1)
}

// Remove undoes Add, for an entity that is at the given point.
func (ix *Index) Remove(id Space, index uint32, at field.Point) {
	s := ix.open(id)
	ix.unfile(s, index, at)
	s.count--
	if s.count == 0 {
		ix.touch(s)
	}
}

func (ix *Index) unfile(s *space, index uint32, at field.Point) {
	where := *ix.spots.At(index)
	if where&isMover != 0 {
		ix.dropMover(s, where.place())
		ix.touch(s)
	} else {
		*ix.spots.At(s.still.remove(ix.Cell(at), where.place())) = where
	}
	*ix.spots.At(index) = 0
}

func (ix *Index) dropMover(s *space, place int) {
	last := len(s.movers) - 1
	*ix.spots.At(s.movers[last].index) = isMover | spot(place+1)
	s.movers[place], s.movers = s.movers[last], s.movers[:last]
}

// Move follows a filed entity from one point to another, in the given tick.
func (ix *Index) Move(id Space, index uint32, from, to field.Point, tick uint32) {
	s, m := ix.open(id), mover{point{to.X, to.Z, index}, tick}
	ix.touch(s)
	if where := *ix.spots.At(index); where&isMover != 0 {
		s.movers[where.place()] = m
		return
	}
	ix.unfile(s, index, from)
	s.movers = append(s.movers, m)
	*ix.spots.At(index) = isMover | spot(len(s.movers))
}

// Build ends a tick's changes.
func (ix *Index) Build(tick uint32) {
	for _, s := range ix.stale {
		ix.rebuild(s, tick)
		if s.count == 0 {
			delete(ix.spaces, s.id)
			ix.last = nil
			if len(ix.spare) < maxSpare {
				ix.spare = append(ix.spare, s)
			}
		}
	}
	clear(ix.stale)
	ix.stale = ix.stale[:0]
}

// rebuild also settles some of the movers that have stopped.
func (ix *Index) rebuild(s *space, tick uint32) {
	s.grid.Clear()
	for i, quota := 0, 64+len(s.movers)/16; i < len(s.movers); {
		m := s.movers[i]
		if quota > 0 && tick-m.moved > settleAfter {
			ix.dropMover(s, i)
			ix.settle(s, m.point)
			quota--
			continue
		}
		s.grid.Insert(m.index, m.x, m.z)
		i++
	}
	s.grid.Build()
	s.stale = false
}

// AppendWithin appends the entities of a space within radius of a point, on X and Z.
func (ix *Index) AppendWithin(dst []uint32, id Space, centre field.Point, radius float32) []uint32 {
	s := ix.spaces[id]
	if s == nil {
		return dst
	}
	dst = s.grid.AppendWithin(dst, centre.X, centre.Z, radius)
	return s.still.appendWithin(dst, ix.quantizer, centre.X, centre.Z, radius)
}
