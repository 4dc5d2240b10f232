package replicate

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/wire"
)

func TestAShortDifferenceIsTheGeneralOneBitForBit(t *testing.T) {
	type body struct {
		X, Turn, Secret float32
		N               int
		Name            string
	}
	l, err := newLayout("body", []Field[body]{
		Float("x", func(b *body) *float32 { return &b.X }, 0, 1<<32-1, 1),
		Angle("turn", func(b *body) *float32 { return &b.Turn }, 6),
		Angle("secret", func(b *body) *float32 { return &b.Secret }, 6).OwnerOnly(),
		Int("n", func(b *body) *int { return &b.N }, 0, 63),
		String("name", func(b *body) *string { return &b.Name }, 4),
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
		state, line := nudge(newer), newSlope(age, age+1+rng.Uint64N(63-age))
		var general, got wire.Writer
		l.writeDifference(&general, state, shapeNear, &baselines{newer, older, line}, timing{})
		bits, size := l.shortDifference(state, newer, older, line)
		if general.Len() > memoBodyBits || general.Bytes()[0]&1 != 0 {
			require.Zero(t, size)
			long++
			continue
		}
		got.Bits(bits, int(size))
		require.Equal(t, general.Len(), got.Len())
		require.Equal(t, general.Bytes(), got.Bytes())
		short++
	}
	require.Greater(t, min(short, long), 500)
}
