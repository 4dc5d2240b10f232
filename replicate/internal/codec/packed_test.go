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
