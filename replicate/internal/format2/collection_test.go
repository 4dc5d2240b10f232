package format2

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

func valid[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func layoutOf(name string, fields ...schema.Field) *schema.Layout {
	return valid(schema.NewLayout(name, fields))
}

func listOf(name string, most int, fields ...schema.Field) schema.Field {
	return valid(schema.NewCollection(name, schema.List, most, layoutOf(name, fields...)))
}

// chestLayout has bytes, an owner's list of numbers, and a list of structs with collections.
func chestLayout() *schema.Layout {
	numbers := listOf("numbers", 300, valid(schema.NewInt("n", 0, 1<<20)))
	numbers.Need = schema.Owner
	return layoutOf("chest", valid(schema.NewCollection("bytes", schema.Bytes, 300, nil)), numbers,
		listOf("bags", 12, valid(schema.NewInt("colour", 0, 2)), valid(schema.NewString("label", 3)),
			valid(schema.NewCollection("note", schema.LongString, 6, nil)), listOf("flags", 5, schema.NewBool("flag"))))
}

// element is one of a collection in the tests' model: a byte, or a state and its collections.
type element struct {
	state  []uint32
	nested schema.Collections
}

func elementsOf(f *schema.Field, c *schema.Collection) (all []element) {
	for i := range c.Length() {
		if f.Elem == nil {
			all = append(all, element{state: []uint32{uint32(c.Text[i])}})
		} else {
			state, nested := c.Element(f.Elem, i)
			all = append(all, element{state, nested})
		}
	}
	return all
}

func collectionOf(f *schema.Field, all []element) *schema.Collection {
	if len(all) == 0 {
		return nil
	}
	c := &schema.Collection{Len: len(all)}
	for _, e := range all {
		if f.Elem == nil {
			c.Text += string([]byte{byte(e.state[0])})
		} else {
			c.Words, c.Nested = append(c.Words, e.state...), append(c.Nested, e.nested...)
		}
	}
	return c
}

// randomElement draws from so many values, so that a small variety gives many repeats.
func randomElement(rng *rand.Rand, f *schema.Field, variety uint32) element {
	if f.Elem == nil {
		return element{state: []uint32{rng.Uint32N(min(variety, 256))}}
	}
	e := element{state: make([]uint32, f.Elem.Width), nested: mutated(rng, f.Elem, nil, variety)}
	for _, n := range f.Elem.Lanes {
		if n.IsText() {
			schema.PackText(n.Of(e.state), "abc"[:rng.IntN(4)])
		} else {
			e.state[n.Word] = rng.Uint32N(min(variety, n.Max+1))
		}
	}
	return e
}

// mutated returns collections after a few random splices, and changes within elements.
func mutated(rng *rand.Rand, l *schema.Layout, cs schema.Collections, variety uint32) (next schema.Collections) {
	for i, f := range l.Collections {
		all := elementsOf(f, cs.At(i))
		for range rng.IntN(4) {
			reach := []int{2, 2, 8, 100}[rng.IntN(4)]
			at := rng.IntN(len(all) + 1)
			all = slices.Delete(all, at, min(at+rng.IntN(reach), len(all)))
			for range min(rng.IntN(2*reach), int(f.Max)-len(all)) {
				all = slices.Insert(all, at, randomElement(rng, f, variety))
			}
			if f.Elem != nil && len(all) > 0 {
				e := &all[rng.IntN(len(all))]
				e.nested = mutated(rng, f.Elem, e.nested, variety)
			}
		}
		next = append(next, collectionOf(f, all))
	}
	return next
}

func encoded(l *schema.Layout, sh schema.Shape, base, next schema.Collections) *wire.Writer {
	w := new(wire.Writer)
	WriteCollections(w, l, sh, base, next, math.MaxInt64)
	return w
}

func decoded(l *schema.Layout, sh schema.Shape, base schema.Collections, data []byte) (schema.Collections, error) {
	var r codec.Reader
	r.Reset(data)
	cs := ReadCollections(&r, l, sh, base)
	return cs, r.Finish()
}

func TestEditsTurnAnyBaselineIntoItsSuccessor(t *testing.T) {
	l, kept := chestLayout(), 0
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 0))
		variety, sh := []uint32{1, 2, 5, 1 << 20}[seed%4], schema.Owner*schema.Shape(seed/4%2)
		var base schema.Collections
		for range 20 {
			next := mutated(rng, l, base, variety)
			want, w := next.Shown(l, sh), encoded(l, sh, base, next)
			got, err := decoded(l, sh, base, w.Bytes())
			require.NoError(t, err, "seed %d", seed)
			require.True(t, want.Equal(got), "seed %d", seed)
			for i := range l.Collections {
				if base.At(i) != nil && base.At(i).Equal(want.At(i)) {
					require.Same(t, base.At(i), got.At(i))
					kept++
				}
			}
			require.Equal(t, w.Bytes(), encoded(l, sh, base.Shown(l, sh), want).Bytes(), "what is hidden changes no bit")

			size := codec.Written(w)
			require.True(t, WriteCollections(new(wire.Writer), l, sh, base, next, size))
			require.False(t, WriteCollections(new(wire.Writer), l, sh, base, next, size-1))
			require.LessOrEqual(t, codec.Written(encoded(l, sh, nil, next)), MaxCollectionBits(l))

			transfer := AppendTransfer(nil, uint8(seed%Slots), l, sh, base, next)
			require.EqualValues(t, seed%Slots, TransferSlot(transfer))
			require.True(t, want.Equal(valid(ReadTransfer(transfer, l, sh, base, nil))), "seed %d", seed)
			base = next
		}
	}
	assert.Positive(t, kept)
}

func editsOf(old, next []uint32) (all []edit) {
	of := func(words []uint32) *schema.Collection { return &schema.Collection{Len: len(words), Words: words} }
	d := differ{elem: chestLayout().Collections[1].Elem, old: of(old), new: of(next)}
	d.trim()
	for e, ok := d.next(); ok; e, ok = d.next() {
		all = append(all, e)
	}
	return all
}

// counting returns n numbers that no earlier call on the counter has.
func counting(counter *uint32, n int) (numbers []uint32) {
	for range n {
		*counter++
		numbers = append(numbers, *counter)
	}
	return numbers
}

func TestOneChangeOfAnySizeIsOneEdit(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for range 500 {
		var counter uint32
		old := counting(&counter, rng.IntN(300))
		at := rng.IntN(len(old) + 1)
		removed, added := rng.IntN(len(old)-at+1), rng.IntN(100)
		var want []edit
		if removed+added > 0 {
			want = []edit{{at, removed, added, at, at}}
		}
		require.Equal(t, want, editsOf(old, slices.Concat(old[:at], counting(&counter, added), old[at+removed:])))
	}
}

func TestSmallChangesThatAreNotCrowdedAreAnEditEach(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	for range 500 {
		var counter uint32
		var old, next []uint32
		var want []edit
		for range rng.IntN(8) {
			same := counting(&counter, 2+rng.IntN(40))
			old, next = append(old, same...), append(next, same...)
			e := edit{len(same), rng.IntN(8), rng.IntN(8), len(old), len(next)}
			e.added = max(e.added, 1-e.removed)
			old, next, want = append(old, counting(&counter, e.removed)...), append(next, counting(&counter, e.added)...), append(want, e)
		}
		end := counting(&counter, rng.IntN(3))
		require.Equal(t, want, editsOf(append(old, end...), append(next, end...)))
	}
}

func TestOneInsertionAmongRepeatsAddsOneElement(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 0))
	for range 500 {
		old := make([]uint32, rng.IntN(200))
		for i := range old {
			old[i] = rng.Uint32N(2)
		}
		next := slices.Insert(slices.Clone(old), rng.IntN(len(old)+1), rng.Uint32N(2))
		grown, shrunk := editsOf(old, next), editsOf(next, old)
		require.Equal(t, []int{1, 0, 1}, []int{len(grown), grown[0].removed, grown[0].added})
		require.Equal(t, []int{1, 1, 0}, []int{len(shrunk), shrunk[0].removed, shrunk[0].added})
	}
}

func TestAClaimOfManyElementsCostsNothingWithoutThem(t *testing.T) {
	l := layoutOf("long", listOf("numbers", schema.MaxLength, valid(schema.NewInt("n", 0, 255))))
	var w wire.Writer
	w.Bits(0b11, 2)
	w.Golomb(0, keepOrder)
	w.Golomb(0, 0)
	w.Golomb(schema.MaxLength, 0)
	assert.Less(t, testing.AllocsPerRun(1, func() {
		_, err := decoded(l, 0, nil, w.Bytes())
		assert.ErrorIs(t, err, errs.ErrMalformed)
	}), 12.0)
}

func requireWithinLimits(t *testing.T, l *schema.Layout, cs schema.Collections) {
	for i, f := range l.Collections {
		require.LessOrEqual(t, cs.At(i).Length(), int(f.Max))
		for _, e := range elementsOf(f, cs.At(i)) {
			if f.Elem != nil {
				requireWithinLimits(t, f.Elem, e.nested)
			}
		}
	}
}

// FuzzReadCollections reads edits, in an update and as a transfer. Whatever is accepted
// must keep the layout's limits and survive being sent on, and the baseline must not change.
func FuzzReadCollections(f *testing.F) {
	l := chestLayout()
	baseline := func(seed uint8) (schema.Collections, *rand.Rand) {
		rng := rand.New(rand.NewPCG(uint64(seed), 0))
		return mutated(rng, l, nil, 5), rng
	}
	for seed := range uint8(8) {
		base, rng := baseline(seed)
		next := mutated(rng, l, base, 5)
		f.Add(seed, encoded(l, schema.Owner, base, next).Bytes())
		f.Add(seed, AppendTransfer(nil, seed, l, schema.Owner, base, next))
	}
	f.Fuzz(func(t *testing.T, seed uint8, data []byte) {
		base, _ := baseline(seed)
		before := encoded(l, schema.Owner, nil, base).Bytes()
		check := func(cs schema.Collections, err error) {
			if err != nil {
				require.ErrorIs(t, err, errs.ErrMalformed)
				return
			}
			requireWithinLimits(t, l, cs)
			require.True(t, cs.Equal(valid(decoded(l, schema.Owner, base, encoded(l, schema.Owner, base, cs).Bytes()))))
		}
		check(decoded(l, schema.Owner, base, data))
		check(ReadTransfer(data, l, schema.Owner, base, nil))
		require.Equal(t, before, encoded(l, schema.Owner, nil, base).Bytes())
	})
}
