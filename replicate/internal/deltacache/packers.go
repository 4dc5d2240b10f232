package deltacache

import (
	"slices"

	"github.com/earshot-go/earshot/internal/simd"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Packers remembers recent packers, for one goroutine.
type Packers struct {
	packers [places]Packer
	ticks   [places]schema.Tick // for which each one's column is right
	lanes   []simd.MotionLane

	unpacked   []*Wanted // for GetAll
	prefetched uint32    // keeps the reads that prefetch from being dropped
}

// For returns the packer for some ages. It is valid until the next call.
func (s *Packers) For(c *Cache, ages Ages) *Packer {
	place := ages.place()
	p := &s.packers[place]
	if p.Ages != ages {
		*p, s.ticks[place] = newPacker(ages), 0
	}
	if tick := c.world.Tick(); s.ticks[place] != tick {
		p.column, s.ticks[place] = Column{}, tick
		if n := slices.IndexFunc(c.popular, func(d demand) bool { return d.ages == ages }); n >= 0 {
			var ready bool
			if p.column, ready = c.column(n, p, &s.lanes); !ready {
				s.ticks[place] = 0
			}
		}
	}
	return p
}

// Wanted asks for an entity's difference.
type Wanted struct {
	Index  uint32
	Ages   Ages // zero for none
	Packed codec.Packed
}

// GetAll is [Cache.Get] for differences of many ages. Little of what they need is in the
// processor's cache, so it reads that in short loops, whose reads wait side by side.
func (s *Packers) GetAll(c *Cache, list []Wanted) {
	unpacked := s.unpacked[:0]
	for i := range list {
		w := &list[i]
		if w.Ages == 0 {
			w.Packed = 0
		} else if p := s.For(c, w.Ages); p.Filled() {
			w.Packed = At(p.column.packed, p.column.places, w.Index)
		} else {
			unpacked = append(unpacked, w)
		}
	}
	var sum uint32
	for _, w := range unpacked {
		sum += c.prefetch(w.Ages, w.Index)
	}
	for _, w := range unpacked {
		w.Packed = c.pack(s.For(c, w.Ages), c.world.Entity(w.Index))
	}
	s.unpacked, s.prefetched = unpacked, sum
}

// Complete turns the indices that [At] gives for a column that is not filled into
// differences, or without ages into zeros. A zero stays so, since that index is no entity.
func (s *Packers) Complete(c *Cache, p *Packer, found []codec.Packed) {
	switch {
	case p.Filled():
	case p.Ages == 0:
		clear(found)
	default:
		var sum uint32
		for _, index := range found {
			sum += c.prefetch(p.Ages, uint32(index))
		}
		for i, index := range found {
			found[i] = c.pack(p, c.world.Entity(uint32(index)))
		}
		s.prefetched = sum
	}
}

// prefetch reads a word of each state that pack will.
func (c *Cache) prefetch(ages Ages, index uint32) uint32 {
	e := c.world.Entity(index)
	t := c.world.Table(e.Kind())
	if e.Slot() == 0 || t.Width == 0 {
		return 0
	}
	past := t.Past(e)
	return past.Ago(0)[0] + past.Ago(ages.age(0))[0] + past.Ago(ages.age(1))[0] + past.Ago(ages.age(2))[0]
}
