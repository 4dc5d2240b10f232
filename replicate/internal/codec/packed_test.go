package codec

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

func TestAPackedDifferenceIsTheGeneralOneBitForBit(t *testing.T) {
	must := func(f schema.Field, err error) schema.Field {
		require.NoError(t, err)
		return f
	}
	secret := must(schema.NewDirection("secret", schema.Angle, 6))
	secret.Need = schema.Owner
	l, err := schema.NewLayout("body", []schema.Field{
		must(schema.NewFloat("x", 0, 1<<32-1, 1)),
		must(schema.NewDirection("turn", schema.Angle, 6)),
		secret,
		must(schema.NewInt("n", 0, 63)),
		must(schema.NewString("name", 4)),
	})
	require.NoError(t, err)
	rng := rand.New(rand.NewPCG(1, 2))
	nudge := func(state []uint32) []uint32 {
		state = slices.Clone(state)
		state[0] += rng.Uint32() >> rng.IntN(33)
		word := []int{1, 1, 1, 2, 3, 5}[rng.IntN(6)]
		state[word] = (state[word] + rng.Uint32N(3)) % 64
		return state
	}
	var short, long int
	for range 5000 {
		older, age := []uint32{rng.Uint32(), 63, 0, 7, 1, 'a'}, 1+rng.Uint64N(62)
		newer := nudge(older)
		state, line := nudge(newer), NewSlope(schema.Tick(age), schema.Tick(age+1+rng.Uint64N(63-age)))
		var general, got wire.Writer
		WriteDifference(&general, l, state, schema.Near, &Baselines{newer, older, line}, schema.Timing{})
		packed := Pack(l, state, newer, older, line)
		if general.Len() > MaxPackedBits || general.Bytes()[0]&1 != 0 {
			require.Zero(t, packed)
			long++
			continue
		}
		got.Bits(packed.Body(), int(packed.Size()))
		require.Equal(t, general.Len(), got.Len())
		require.Equal(t, general.Bytes(), got.Bytes())
		short++
	}
	require.Greater(t, min(short, long), 500)
}

func TestARunIsItsDifferencesWrittenOneByOne(t *testing.T) {
	rng, ids := rand.New(rand.NewPCG(5, 6)), NewRunIDs(WriteGap)
	var whole, cut int
	for range 2000 {
		run, skips := make([]Packed, rng.IntN(40)), rng.IntN(10)
		for i := range run {
			switch size := 1 + rng.UintN(MaxPackedBits); {
			case rng.IntN(10) < skips:
				run[i] = Skip
			case rng.IntN(50) > 0:
				run[i] = NewPacked(rng.Uint64()>>(64-size), size)
			}
		}
		var want wire.Writer
		wantCount, wantSpan := 0, 0
		for i := 0; i < len(run) && run[i] != 0 && i-wantSpan <= maxRunGap; i++ {
			if run[i] != Skip {
				WriteGap(&want, uint32(i-wantSpan))
				want.Bits(run[i].Body(), int(run[i].Size()))
				wantCount, wantSpan = wantCount+1, i+1
			}
		}
		out, size, count, span := AppendRun([]byte{9}, run, &ids)
		require.Equal(t, []int{want.Len(), wantCount, wantSpan}, []int{int(size), count, span})
		require.Equal(t, append([]byte{9}, want.Bytes()...), out[:1+size.Bytes()])
		if span == len(run) {
			whole++
		} else {
			cut++
		}
	}
	require.Positive(t, whole)
	require.Positive(t, cut)
}
