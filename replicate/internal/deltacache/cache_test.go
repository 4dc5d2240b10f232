package deltacache

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/internal/simd"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// orbiter circles, and now and then rests, jumps, changes a counter or is replaced.
type orbiter struct {
	key          schema.Key
	kind         uint8
	phase, speed float64
	radius       float64
	counter      uint32
	resting      int
}

func orbiterCatalog(t *testing.T) *schema.Catalog {
	var c schema.Catalog
	for _, top := range []float64{1<<14 - 1, 1<<32 - 1} {
		x, err := schema.NewFloat("x", 0, top, 1)
		require.NoError(t, err)
		turn, err := schema.NewDirection("turn", schema.Angle, 9)
		require.NoError(t, err)
		counter, err := schema.NewInt("counter", 0, 3)
		require.NoError(t, err)
		y := x
		y.Name = "y"
		l, err := schema.NewLayout("orbiter", []schema.Field{x, counter, y, turn})
		require.NoError(t, err)
		c.Kinds = append(c.Kinds, l)
	}
	counter, err := schema.NewInt("counter", 0, 3)
	require.NoError(t, err)
	l, err := schema.NewLayout("tally", []schema.Field{counter})
	require.NoError(t, err)
	c.Kinds = append(c.Kinds, l)
	return &c
}

// tally is the kind that has no smooth lane.
const tally = 2

func (o *orbiter) state() []uint32 {
	if o.kind == tally {
		return []uint32{uint32(o.phase*50) % 4}
	}
	sin, cos := math.Sincos(o.phase)
	return []uint32{uint32(o.radius * (1 + sin)), o.counter, uint32(o.radius * (1 + cos)), uint32(o.phase*80) % 512}
}

func (o *orbiter) step(t *testing.T, w *world.World, rng *rand.Rand) {
	if o.key != 0 && rng.IntN(300) == 0 {
		w.Despawn(o.key.Index())
		o.key = 0
	}
	if o.key == 0 {
		*o = orbiter{kind: uint8(rng.IntN(3)), speed: 0.02 + rng.Float64()/20}
		o.radius = math.Exp2(5 + rng.Float64()*(7+16*float64(o.kind)))
		key, err := w.Spawn(o.kind, o.state())
		require.NoError(t, err)
		o.key = key
		return
	}
	if rng.IntN(200) == 0 {
		o.resting = 1 + rng.IntN(1<<rng.IntN(7))
	}
	if o.resting > 0 {
		o.resting--
		return
	}
	if rng.IntN(100) == 0 {
		o.counter = rng.Uint32N(4)
	}
	o.phase += o.speed
	w.Stager().Stage(w.Find(o.key), o.key.Index(), o.state(), rng.IntN(300) == 0)
}

// checkManyAtOnce compares GetAll and Complete with Get, for ages in demand and out of it.
func checkManyAtOnce(t *testing.T, c *Cache, packers *Packers, popular []Ages, rng *rand.Rand) {
	all := append([]Ages{0, Format1(1, 3), Format2(2, 4, 7)}, popular...)
	get := func(ages Ages, index uint32) codec.Packed {
		if ages == 0 {
			return 0
		}
		return c.Get(packers.For(c, ages), index)
	}
	list := make([]Wanted, 40)
	for i := range list {
		list[i] = Wanted{rng.Uint32N(uint32(c.world.Slots())), all[rng.IntN(len(all))], codec.Skip}
	}
	packers.GetAll(c, list)

	var p Packer
	if ages := list[0].Ages; ages != 0 {
		p = *packers.For(c, ages)
	}
	found := make([]codec.Packed, len(list))
	for i, w := range list {
		found[i] = At(p.column.packed, p.column.places, w.Index)
	}
	packers.Complete(c, &p, found)
	for i, w := range list {
		require.Equal(t, get(w.Ages, w.Index), w.Packed)
		require.Equal(t, get(p.Ages, w.Index), found[i])
	}
}

func TestADifferencePackedAheadIsTheOnePackedOnDemand(t *testing.T) {
	rng, catalog := rand.New(rand.NewPCG(1, 2)), orbiterCatalog(t)
	w := world.New(catalog, world.Config{History: 48, EntityLimit: 1000, CellSize: 1, RestTicks: 1})
	cache, orbiters := New(w, catalog), make([]orbiter, 400)
	all := []Ages{Format1(2, 4), Format2(1, 2, 3), Format2(3, 5, 0), Format2(6, 12, 19), Format2(9, 20, 31), Format2(9, 20, 40)}
	var usage Usage
	var packers Packers
	var byKernel, otherwise, possible int
	for tick := range 500 {
		for i := range orbiters {
			orbiters[i].step(t, w, rng)
		}
		w.Commit()
		if tick%170 < 167 { // demand lapses now and then
			for _, ages := range all {
				usage.Add(ages, len(orbiters))
			}
		}
		cache.Refresh(&usage)
		checkManyAtOnce(t, &cache, &packers, all, rng)
		for _, ages := range all {
			p := packers.For(&cache, ages)
			for index := range uint32(w.Slots()) {
				got, want := cache.Get(p, index), cache.pack(p, w.Entity(index))
				switch {
				case got != want && (got != 0 || p.column.places == nil): // the kernel may decline
					t.Fatalf("tick %d, ages %x, entity %d: got %x, want %x", tick, ages, index, got, want)
				case want == 0:
				case p.column.places == nil:
					otherwise++
				default:
					possible++
					byKernel += int(min(got, 1))
				}
			}
		}
	}
	require.Positive(t, otherwise)
	if simd.Vector() {
		require.Greater(t, byKernel, possible/2)
		require.Less(t, byKernel, possible)
	}
}
