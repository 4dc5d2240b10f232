package binding

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

func valid[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// The fields named Own are never listed, and lie between those that are.

type slot struct {
	Count int8
	Own   uint8
	Label string
	Marks []byte
}

type chest struct {
	Small  uint8
	Own    uint8
	Signed int16
	Wide   int64
	Weight float32
	Name   string
	Slots  []slot
	ByKey  map[int16]slot
}

func placed[T, F any](at func(*T) *F, s Spec, signed bool) Spec {
	s.Place = valid(PlaceOf(at)).Signed(signed)
	return s
}

func plain(f schema.Field, err error) Spec { return Spec{Field: f, Err: err} }

// chestBinding binds the fields that keep accepts, in the order that arrange gives.
func chestBinding(keep func(name string) bool, arrange func([]Spec)) *Binding {
	chosen := func(specs ...Spec) []Spec {
		specs = slices.DeleteFunc(specs, func(s Spec) bool { return !keep(s.Name) })
		arrange(specs)
		return specs
	}
	slots := chosen(
		placed(func(s *slot) *int8 { return &s.Count }, plain(schema.NewInt("count", -128, 127)), true),
		placed(func(s *slot) *string { return &s.Label }, plain(schema.NewString("label", 40)), false),
		placed(func(s *slot) *[]byte { return &s.Marks }, BytesSpec("marks", 4), false))
	key := placed(func(k *int16) *int16 { return k }, plain(schema.NewInt("key", -3, 3)), true)
	return valid(Bind("chest", chosen(
		placed(func(c *chest) *uint8 { return &c.Small }, plain(schema.NewInt("small", 0, 255)), false),
		placed(func(c *chest) *int16 { return &c.Signed }, plain(schema.NewInt("signed", -32768, 32767)), true),
		placed(func(c *chest) *int64 { return &c.Wide }, plain(schema.Field{Name: "wide", Type: schema.Int64}, nil), true),
		placed(func(c *chest) *float32 { return &c.Weight }, plain(schema.NewFloat("weight", -8, 8, 0.25)), false),
		placed(func(c *chest) *string { return &c.Name }, plain(schema.NewString("name", 40)), false),
		placed(func(c *chest) *[]slot { return &c.Slots }, ListSpec[slot]("slots", 6, slots), false),
		placed(func(c *chest) *map[int16]slot { return &c.ByKey }, MapSpec[int16, slot]("by key", 7, key, slots), false))))
}

func wholeChest() *Binding { return chestBinding(func(string) bool { return true }, func([]Spec) {}) }

func randomText(rng *rand.Rand) string { return strings.Repeat("a\x00", 20)[:rng.IntN(2)*rng.IntN(41)] }

func randomSlot(rng *rand.Rand) slot {
	return slot{int8(rng.Uint32()), uint8(rng.Uint32()), randomText(rng), []byte{byte(rng.Uint32()), 0, 1}[:rng.IntN(4)]}
}

// mutate makes one change to a chest, in place, which may come to nothing.
func mutate(rng *rand.Rand, c *chest) {
	key := int16(rng.IntN(7) - 3)
	switch at := rng.IntN(len(c.Slots) + 1); rng.IntN(8) {
	case 0:
		c.Small, c.Own, c.Signed, c.Wide = uint8(rng.Uint32()), uint8(rng.Uint32()), int16(rng.Uint32()), int64(rng.Uint64())
		c.Weight, c.Name = float32(rng.IntN(65)-32)/4, randomText(rng)
	case 1, 2:
		c.Slots = slices.Insert(c.Slots, at, randomSlot(rng))
		c.Slots = c.Slots[:min(len(c.Slots), 6)]
	case 3:
		c.Slots = slices.Delete(c.Slots, at, min(at+1, len(c.Slots)))
	case 4:
		if c.ByKey == nil {
			c.ByKey = map[int16]slot{}
		}
		c.ByKey[key] = randomSlot(rng)
	case 5:
		delete(c.ByKey, key)
	case 6:
		for _, s := range slices.Concat(c.Slots[at:], []slot{c.ByKey[key]}) {
			if len(s.Marks) > 0 {
				s.Marks[0]++
			}
		}
	case 7:
		if at < len(c.Slots) {
			c.Slots[at].Own++
		}
	}
}

func when[T any](kept bool, value T) (zero T) {
	if kept {
		return value
	}
	return zero
}

// projected is the model: a deep copy of the fields that keep accepts.
func projected(c chest, keep func(name string) bool) chest {
	project := func(s slot) slot {
		return slot{when(keep("count"), s.Count), when(keep("own"), s.Own), when(keep("label"), s.Label), when(keep("marks"), slices.Clone(s.Marks))}
	}
	out := chest{
		when(keep("small"), c.Small), when(keep("own"), c.Own), when(keep("signed"), c.Signed), when(keep("wide"), c.Wide),
		when(keep("weight"), c.Weight), when(keep("name"), c.Name), when(keep("slots"), slices.Clone(c.Slots)), when(keep("by key"), maps.Clone(c.ByKey)),
	}
	for i, s := range out.Slots {
		out.Slots[i] = project(s)
	}
	for key, s := range out.ByKey {
		out.ByKey[key] = project(s)
	}
	return out
}

func everything(string) bool  { return true }
func listed(name string) bool { return name != "own" }

func alike(a, b chest) bool { return cmp.Equal(a, b, cmpopts.EquateEmpty()) }

func pack(b *Binding, w *Workspace, c *chest) format2.Value {
	v := format2.Value{State: make([]uint32, b.Width)}
	v.Collections = valid(Gather(b, w, c, nil))
	return valid(v, Quantize(b, v.State, c))
}

func unpack(b *Binding, v format2.Value) (c chest) {
	Restore(b, &c, v.State, schema.AllFields, nil)
	Unpack(b, &c, v.Collections)
	return c
}

func TestGatherNoticesExactlyWhatChanged(t *testing.T) {
	b, outcomes := wholeChest(), map[bool]int{}
	var w Workspace
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var c chest
		var before schema.Collections
		for range 50 {
			was := projected(c, listed)
			mutate(rng, &c)
			now, cs := projected(c, listed), valid(Gather(b, &w, &c, before))
			same := [2]bool{alike(chest{Slots: was.Slots}, chest{Slots: now.Slots}), alike(chest{ByKey: was.ByKey}, chest{ByKey: now.ByKey})}
			require.Equal(t, same, [2]bool{cs.At(0) == before.At(0), cs.At(1) == before.At(1)}, "seed %d", seed)
			outcomes[same[0]]++

			var old, shared chest
			Unpack(b, &old, before)
			Share(b, &shared, cs)
			require.True(t, alike(chest{Slots: was.Slots, ByKey: was.ByKey}, old), "seed %d: a collection never changes", seed)
			require.True(t, alike(chest{Slots: now.Slots, ByKey: now.ByKey}, shared), "seed %d", seed)
			before = cs
		}
	}
	assert.Len(t, outcomes, 2)
}

func TestKeepAndDetachCopyAllAndShareNothing(t *testing.T) {
	b := wholeChest()
	var w Workspace
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 1))
		var c, kept chest
		for range 50 {
			want, detached := projected(c, everything), c
			Keep(b, &w, &kept, &c)
			Detach(b, &detached)
			mutate(rng, &c)
			require.Equal(t, want, kept, "seed %d", seed)
			require.Equal(t, want, detached, "seed %d", seed)
		}
	}
}

func TestTwoVersionsExchangeTheFieldsThatBothHave(t *testing.T) {
	var w Workspace
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 2))
		dropped := map[string]bool{"own": true}
		version := func() *Binding {
			return chestBinding(func(name string) bool {
				keep := rng.IntN(5) > 0
				dropped[name] = dropped[name] || !keep
				return keep
			}, func(specs []Spec) {
				rng.Shuffle(len(specs), func(i, j int) { specs[i], specs[j] = specs[j], specs[i] })
			})
		}
		server := version()
		if seed%2 == 0 {
			server = valid(server.Rebind(server.Spilled()))
		}
		client := valid(version().Rebind(server.Layout))
		var c chest
		for range 20 {
			mutate(rng, &c)
		}
		want := projected(c, func(name string) bool { return !dropped[name] })
		require.Empty(t, cmp.Diff(want, unpack(client, pack(server, &w, &c)), cmpopts.EquateEmpty()), "seed %d, downwards", seed)
		require.Empty(t, cmp.Diff(want, unpack(server, pack(client, &w, &c)), cmpopts.EquateEmpty()), "seed %d, upwards", seed)
	}
}

func TestAnIntegerBindsOnlyToATypeThatHoldsItsRange(t *testing.T) {
	own := wholeChest()
	bounds := []int64{math.MinInt32, -32769, -32768, -1, 0, 255, 256, 32767, 32768, math.MaxInt32}
	for name, holds := range map[string][2]int64{"small": {0, 255}, "signed": {-32768, 32767}, "wide": {math.MinInt64, math.MaxInt64}} {
		for i, lo := range bounds {
			for _, hi := range bounds[i:] {
				_, err := own.Rebind(valid(schema.NewLayout("chest", []schema.Field{valid(schema.NewInt(name, lo, hi))})))
				require.Equal(t, lo >= holds[0] && hi <= holds[1], err == nil, "%s from %d to %d", name, lo, hi)
			}
		}
	}
}

// FuzzMatch binds a struct to a server's description, and reads a value by it. That must
// write only to the listed fields, and what it reads must be fit to send back.
func FuzzMatch(f *testing.F) {
	own := wholeChest()
	d := &Definitions{Catalog: schema.Catalog{Kinds: []*schema.Layout{own.Layout}}, Kinds: []*Binding{own}}
	for seed := range uint64(6) {
		rng := rand.New(rand.NewPCG(seed, 3))
		server := chestBinding(func(string) bool { return rng.IntN(4) > 0 }, slices.Reverse)
		var c chest
		for range 20 {
			mutate(rng, &c)
		}
		var body format2.Body
		var w wire.Writer
		body.Encode(server.Layout, pack(server, new(Workspace), &c))
		body.Write(&w)
		f.Add(valid(format2.Describe(&schema.Catalog{Kinds: []*schema.Layout{server.Layout}})), w.Bytes())
	}
	f.Fuzz(func(t *testing.T, description, data []byte) {
		catalog, err := format2.ReadDescription(description)
		if err != nil {
			return
		}
		m, err := d.Match(catalog)
		if err != nil {
			require.ErrorIs(t, err, errs.ErrSchema)
			return
		}
		b := m.Kinds.Bindings[0]
		if b == nil {
			return
		}
		var r codec.Reader
		var v format2.Value
		r.Reset(data)
		v.Read(&r, b.Layout)
		if !r.OK() {
			return
		}
		c := unpack(b, v)
		require.Equal(t, projected(c, listed), c)
		require.True(t, alike(c, unpack(b, pack(b, new(Workspace), &c))))
	})
}
