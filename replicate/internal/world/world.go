// Package world holds the server's entities: their states and recent versions,
// their relations, and the grid that says which are near. It knows a viewer only
// by number, and nothing of bits.
//
// The game's changes are staged, and take effect together at [World.Commit].
// Between commits, any number of goroutines may read.
package world

import (
	"sync/atomic"

	"github.com/earshot-go/earshot/delta"
	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/spatial"
	"github.com/earshot-go/earshot/subscription"
)

// Config sizes a world.
type Config struct {
	History     int // ticks of states kept
	EntityLimit int
	CellSize    float32
	RestTicks   int
}

// World is the server's entities.
type World struct {
	limit     int
	hasHeight bool
	tick      schema.Tick // the last one committed

	slots  *delta.Allocator
	tables []*Table // by kind

	// These are indexed alike, by a key's index. Index 0 is never an entity.
	entities    sliceutil.Paged[Entity]
	relations   sliceutil.Paged[*relations]
	positions   sliceutil.Paged[field.Point]
	generations []uint16

	unrelated      relations // of every entity that has none; it never changes
	spareRelations sliceutil.FreeList[*relations]

	restructured []uint32 // exactly the entities flagged isReassigned
	stagers      []*Stager
	changed      []uint32     // entities whose public fields changed in the last tick
	always       []uint32     // the always relevant, in order
	lapsed       schema.Tick  // after which one last stopped being so
	dropped      schema.Tick  // after which a subscription last ended
	adopted      []schema.Key // given a new parent since the last tick
	living       int          // spawned and not despawned, committed or not
	children     int          // entities with a parent
	ownerOnly    int          // entities flagged isOwnerOnly
	hasSpaces    bool         // one has ever been outside space 0

	corpses   corpses
	grid      spatial.Index // of exactly the entities flagged isIndexed
	restTicks uint32
	links     *subscription.Graph[Link]
	unlinked  []Link // what links.Remove returns, which nobody needs
	eyeSlack  float32
	eyesMoved atomic.Bool
}

// New returns an empty world.
func New(c *schema.Catalog, cfg Config) *World {
	w := &World{
		limit:     cfg.EntityLimit,
		hasHeight: c.HasHeight(),
		slots:     delta.NewAllocator(delta.AllocatorConfig{MaxSlots: schema.MaxIndex + 1}),
		grid:      spatial.New(cfg.CellSize),
		restTicks: uint32(cfg.RestTicks),
		eyeSlack:  cfg.CellSize / 8,
		links:     subscription.New[Link](subscription.Config{}),
	}
	w.slots.Alloc() // the zero Key names nothing
	w.addSlot()
	w.NewStager()
	for _, l := range c.Kinds {
		w.tables = append(w.tables, newTable(l, cfg.History))
	}
	return w
}

func (w *World) addSlot() {
	w.entities.Append(Entity{})
	w.relations.Append(&w.unrelated)
	w.positions.Append(field.Point{})
	w.generations = append(w.generations, 0)
}

// Tick returns the last tick committed.
func (w *World) Tick() schema.Tick { return w.tick }

// Len returns how many entities are alive.
func (w *World) Len() int { return w.living }

// Changed returns the entities whose public fields changed in the last tick, for reading.
func (w *World) Changed() []uint32 { return w.changed }

// Table returns the states of one kind.
func (w *World) Table(kind uint8) *Table { return w.tables[kind] }

// Slots returns one more than the highest index.
func (w *World) Slots() int { return len(w.generations) }

// Generations returns the generation of every slot, by index, for reading.
func (w *World) Generations() []uint16 { return w.generations }

// Entity returns the entity in a slot.
func (w *World) Entity(index uint32) *Entity { return w.entities.At(index) }

// KeyAt returns the key of a slot's present or last occupant.
func (w *World) KeyAt(index uint32) schema.Key { return schema.NewKey(index, w.generations[index]) }

// Position returns where an entity is, and whether it is in the grid.
func (w *World) Position(index uint32) (field.Point, bool) {
	return *w.positions.At(index), w.Entity(index).flags&isIndexed != 0
}

// AppendWithin appends the entities of a space that lie within radius on X and Z.
func (w *World) AppendWithin(dst []uint32, space Space, centre field.Point, radius float32) []uint32 {
	return w.grid.AppendWithin(dst, space, centre, radius)
}

// Cell returns a number that is close for points that are close.
func (w *World) Cell(p field.Point) uint64 { return w.grid.Cell(p) }

// HasHeight reports whether distances are measured in three dimensions.
func (w *World) HasHeight() bool { return w.hasHeight }

// DistanceSquared measures between two points.
func (w *World) DistanceSquared(a, b field.Point) float32 {
	dx, dy, dz := b.X-a.X, b.Y-a.Y, b.Z-a.Z
	flat := float32(dx*dx) + float32(dz*dz)
	if !w.hasHeight {
		return flat
	}
	return flat + float32(dy*dy)
}

// Resting reports whether an entity's smooth public fields have long been still.
func (w *World) Resting(index uint32) bool {
	return uint32(w.tick)-w.Entity(index).moved >= w.restTicks
}
