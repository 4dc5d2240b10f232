// Package deltacache packs the differences of entities that change on every tick.
//
// Such a difference is the same for every viewer whose baselines have the same ages.
// For the ages that the last tick's packets used most, the first viewer to need them
// packs every entity at once, in the order of memory, which is several times cheaper
// than one by one. Neither which ages those are, nor who comes first, affects the bytes.
package deltacache

import (
	"slices"
	"sync/atomic"

	"github.com/earshot-go/earshot/internal/simd"
	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/motion"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// Ages is a format, and how many ticks old the baselines are. Zero is none.
type Ages uint32

const (
	ageBits = 8
	isTwo   = 1 << (3 * ageBits)
)

// Format1 returns the ages of two baselines, which are within schema.MaxHistory.
func Format1(newer, older schema.Tick) Ages { return Ages(newer | older<<ageBits) }

// Format2 returns the ages of two baselines or three, or zero if they are too old.
func Format2(a, b, c schema.Tick) Ages {
	if max(b, c) >= 1<<ageBits {
		return 0
	}
	return Ages(a | b<<ageBits | c<<(2*ageBits) | isTwo)
}

func (a Ages) age(i int) schema.Tick { return schema.Tick(uint8(a >> (i * ageBits))) }

// place returns where in a table of places the ages are kept, if they are.
func (a Ages) place() uint32 { return uint32(a) * 0x9E3779B1 >> (32 - placeBits) }

const (
	placeBits = 9
	places    = 1 << placeBits
)

// Packer packs differences for one set of ages.
type Packer struct {
	Ages    Ages
	a, b, c schema.Tick // c is b if there are only two, so it is the oldest
	slope   codec.Slope
	weights motion.Ages
	column  Column
}

// Column holds every entity's difference for one set of ages, or if zero, none.
type Column struct {
	packed []uint64
	places []uint32 // by index: where in packed it is; nil if packed goes by index
}

// At returns an entity's difference, or zero, from the parts of a column that is filled,
// and else its index. As arguments, those parts stay in registers through a loop.
func At(packed []uint64, places []uint32, index uint32) codec.Packed {
	if int(index) < len(places) {
		index = places[index]
	}
	if int(index) < len(packed) {
		return codec.Packed(packed[index])
	}
	return codec.Packed(index)
}

func newPacker(ages Ages) Packer {
	p := Packer{Ages: ages, a: ages.age(0), b: ages.age(1), c: max(ages.age(1), ages.age(2))}
	if ages&isTwo != 0 {
		p.weights = motion.NewAges(p.a, p.b, ages.age(2))
	} else {
		p.slope = codec.NewSlope(p.a, p.b)
	}
	return p
}

// Filled reports whether the differences were packed ahead.
func (p *Packer) Filled() bool { return p.column.packed != nil }

// Column returns them, for [At].
func (p *Packer) Column() (packed []uint64, places []uint32) { return p.column.packed, p.column.places }

const maxColumns = 32

// How many entities are worth packing ahead for each one needed.
const (
	worthFormat1   = 4
	worthFormat2   = 1
	worthVector    = 10 // format 2, by the kernel
	worthRecording = 8  // keeping up the states that the kernel reads
)

// sharedColumn is a column that one goroutine fills, and all then read.
type sharedColumn struct {
	Column
	state atomic.Uint32
}

// The states of a shared column, within a tick.
const (
	empty = iota
	filling
	filled
)

// Cache holds the differences packed ahead. Between refreshes, any goroutine may use it.
type Cache struct {
	world   *world.World
	motions []*motion.Packer // by kind
	popular []demand
	columns *[maxColumns]sharedColumn // for each of popular
	recent  recent
}

// New returns an empty cache.
func New(w *world.World, c *schema.Catalog) Cache {
	cache := Cache{world: w, columns: new([maxColumns]sharedColumn)}
	for _, l := range c.Kinds {
		cache.motions = append(cache.motions, motion.NewPacker(l))
	}
	cache.recent = newRecent(cache.motions)
	return cache
}

// Len returns how many sets of ages are packed ahead.
func (c *Cache) Len() int { return len(c.popular) }

// Get returns an entity's difference, or zero unless it is steady for all the ages.
func (c *Cache) Get(p *Packer, index uint32) codec.Packed {
	if p.Filled() {
		return At(p.column.packed, p.column.places, index)
	}
	return c.pack(p, c.world.Entity(index))
}

func (c *Cache) pack(p *Packer, e *world.Entity) codec.Packed {
	if !e.SteadyFor(p.c, c.world.Tick()) || e.Slot() == 0 {
		return 0
	}
	t := c.world.Table(e.Kind())
	past := t.Past(e)
	if p.Ages&isTwo != 0 {
		return c.motions[e.Kind()].Pack(past.Ago(0), past.Ago(p.a), past.Ago(p.b), past.Ago(p.c), &p.weights)
	}
	return codec.Pack(t.Layout, past.Ago(0), past.Ago(p.a), past.Ago(p.b), p.slope)
}

// Refresh follows each commit. It chooses the ages most in demand, and clears the demand.
func (c *Cache) Refresh(u *Usage) {
	c.choose(u)
	u.clear()
	for n := range c.popular {
		c.columns[n].state.Store(empty)
	}
}

// column returns the n'th column, which the first caller fills. It reports false to
// others meanwhile.
func (c *Cache) column(n int, p *Packer, lanes *[]simd.MotionLane) (Column, bool) {
	shared := &c.columns[n]
	if shared.state.Load() == empty && shared.state.CompareAndSwap(empty, filling) {
		shared.Column = c.fill(shared.packed, p, lanes)
		shared.state.Store(filled)
	}
	if shared.state.Load() != filled {
		return Column{}, false
	}
	return shared.Column, true
}

// fill packs the world, in the memory of another column.
func (c *Cache) fill(packed []uint64, p *Packer, lanes *[]simd.MotionLane) Column {
	if c.recent.reach(p.Ages, c.world.Tick()) {
		return Column{c.recent.pack(packed, p, lanes), c.recent.places}
	}
	packed = sliceutil.Resized(packed, c.world.Slots())
	clear(packed)
	for _, index := range c.world.Changed() {
		packed[index] = uint64(c.pack(p, c.world.Entity(index)))
	}
	return Column{packed: packed}
}

// choose lists the ages worth packing, and keeps up the recent states while they would be.
func (c *Cache) choose(u *Usage) {
	w := c.world
	cost := len(w.Changed()) + w.Slots()/64
	if simd.Vector() && slices.ContainsFunc(u.used, func(place uint32) bool {
		return u.demands[place].ages&isTwo != 0 && u.demands[place].count*worthRecording >= cost
	}) {
		c.recent.record(w)
	}
	c.popular = c.popular[:0]
	for _, place := range u.used {
		d, worth := u.demands[place], worthFormat1
		if c.recent.reach(d.ages, w.Tick()) {
			worth = worthVector
		} else if d.ages&isTwo != 0 {
			worth = worthFormat2
		}
		if d.count*worth >= cost {
			c.popular = append(c.popular, d)
		}
	}
	slices.SortFunc(c.popular, func(a, b demand) int { return b.count - a.count })
	c.popular = c.popular[:min(len(c.popular), maxColumns)]
}
