// Package world holds the server's entities: their states and recent versions,
// their relations, and the grid that says which are near. It knows a viewer only
// by number, and nothing of bits.
//
// The game's changes are staged, and take effect together at [World.Commit].
// Between commits, any number of goroutines may read.
package world

import (
	"github.com/earshot-go/earshot/delta"
	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/relevance"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/rest"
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
	entities    []Entity
	relations   []relations
	positions   []field.Point
	generations []uint16
	tags        []uint64 // may be shorter

	touched   []uint32 // exactly the entities flagged isTouched
	always    []uint32 // the always relevant, in order
	living    int      // spawned and not despawned, committed or not
	children  int      // entities with a parent
	ownerOnly int      // entities flagged isOwnerOnly
	changed   int      // entities whose public fields changed in the last tick

	adopted []schema.Key // given a new parent since the last tick

	corpses   corpses
	grid      *relevance.Grid
	gridStale bool
	rest      *rest.Detector
	links     *subscription.Graph[Link]
	unlinked  []Link // what links.Remove returns, which nobody needs
}

// New returns an empty world.
func New(c *schema.Catalog, cfg Config) *World {
	w := &World{
		limit:       cfg.EntityLimit,
		hasHeight:   c.HasHeight(),
		slots:       delta.NewAllocator(delta.AllocatorConfig{MaxSlots: schema.MaxIndex + 1}),
		entities:    make([]Entity, 1),
		relations:   make([]relations, 1),
		positions:   make([]field.Point, 1),
		generations: make([]uint16, 1),
		grid:        relevance.NewGrid(relevance.NewQuantizer(0, 0, cfg.CellSize)),
		rest:        rest.New(cfg.RestTicks),
		links:       subscription.New[Link](subscription.Config{}),
	}
	w.slots.Alloc() // the zero Key names nothing
	for _, l := range c.Kinds {
		w.tables = append(w.tables, newTable(l, cfg.History))
	}
	return w
}

// Tick returns the last tick committed.
func (w *World) Tick() schema.Tick { return w.tick }

// Len returns how many entities are alive.
func (w *World) Len() int { return w.living }

// Changed returns how many entities' public fields changed in the last tick.
func (w *World) Changed() int { return w.changed }

// Table returns the states of one kind.
func (w *World) Table(kind uint8) *Table { return w.tables[kind] }

// Entities returns every slot, by index, for reading.
func (w *World) Entities() []Entity { return w.entities }

// Generations returns the generation of every slot, by index, for reading.
func (w *World) Generations() []uint16 { return w.generations }

// Entity returns the entity in a slot.
func (w *World) Entity(index uint32) *Entity { return &w.entities[index] }

// KeyAt returns the key of a slot's present or last occupant.
func (w *World) KeyAt(index uint32) schema.Key { return schema.NewKey(index, w.generations[index]) }

// Position returns where an entity is, and whether it is in the grid.
func (w *World) Position(index uint32) (field.Point, bool) {
	return w.positions[index], w.entities[index].flags&isIndexed != 0
}

// AppendWithin appends the entities in the grid that lie within radius on X and Z.
func (w *World) AppendWithin(dst []uint32, centre field.Point, radius float32) []uint32 {
	return w.grid.AppendWithin(dst, centre.X, centre.Z, radius)
}

// Cell returns a number that is close for points that are close.
func (w *World) Cell(p field.Point) uint64 { return w.grid.Quantizer().Key(p.X, p.Z) }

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
func (w *World) Resting(index uint32) bool { return w.rest.AtRest(index) }
