package motion

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// motionCase is a state with its baselines.
type motionCase struct {
	layout *schema.Layout
	state  []uint32
	base   Baselines
}

// randomMotionLayout has smooth lanes of any width, then a private one, an integer and a string.
func randomMotionLayout(t testing.TB, rng *rand.Rand) *schema.Layout {
	var fields []schema.Field
	add := func(f schema.Field, err error) {
		require.NoError(t, err)
		fields = append(fields, f)
	}
	for i := range 1 + rng.IntN(3) {
		top := uint64(1)<<(1+rng.IntN(32)) - 1
		add(schema.NewFloat(fmt.Sprint("f", i), 0, float64(top-rng.Uint64N(2)*(top/3)), 1))
	}
	add(schema.NewDirection("turn", schema.Angle, 2+rng.IntN(23)))
	add(schema.NewDirection("secret", schema.Angle, 6))
	fields[len(fields)-1].Need = schema.Owner
	add(schema.NewInt("n", 0, 99))
	add(schema.NewString("name", 4))
	l, err := schema.NewLayout("body", fields)
	require.NoError(t, err)
	return l
}

// randomMotionCase puts each smooth lane on a parabola, with noise of any size.
func randomMotionCase(l *schema.Layout, rng *rand.Rand) motionCase {
	var ages [4]int64
	var states [4][]uint32
	for i := range states {
		states[i] = make([]uint32, l.Width)
		if i > 0 {
			ages[i] = ages[i-1] + 1 + rng.Int64N([]int64{2, 4, 8, 2000}[rng.IntN(4)])
		}
	}
	for _, n := range l.Lanes {
		start, speed, turn := rng.Int64N(1<<32), rng.Int64N(201)-100, rng.Int64N(21)-10
		if !n.Smooth || rng.IntN(4) == 0 {
			speed, turn = 0, 0
		}
		for i, state := range states {
			code := start + (speed+turn*ages[i])*ages[i]
			if rng.IntN(12) == 0 {
				code += int64(rng.Uint32() >> rng.IntN(32))
			}
			if n.IsText() {
				state[n.Word], state[n.Word+1] = 1, uint32(byte(code))
			} else {
				state[n.Word] = min(uint32(uint64(code)&(1<<n.Bits-1)), n.Max)
			}
		}
	}
	switch rng.IntN(8) {
	case 0:
		states[2], states[3], ages[2], ages[3] = nil, nil, 0, 0
	case 1:
		states[3], ages[3] = states[2], 0
	}
	g := NewAges(schema.Tick(ages[1]), schema.Tick(ages[2]), schema.Tick(ages[3]))
	return motionCase{l, states[0], Baselines{states[1], states[2], states[3], &g}}
}

func forMotionCases(t *testing.T, check func(c motionCase, rng *rand.Rand)) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		l := randomMotionLayout(t, rng)
		for range 50 {
			check(randomMotionCase(l, rng), rng)
		}
	}
}

func TestAMotionDifferenceReadsBackExactly(t *testing.T) {
	modes := map[codec.Mode]int{}
	forMotionCases(t, func(c motionCase, rng *rand.Rand) {
		var timing schema.Timing
		if rng.IntN(8) == 0 {
			timing = schema.Timing{Hold: uint8(rng.IntN(65)), Jump: uint8(rng.IntN(65))}
		}
		sh, gap := schema.Near|schema.Owner*schema.Shape(rng.IntN(2)), rng.IntN(5)
		want := slices.Clone(c.state)
		for _, n := range c.layout.Lanes {
			if !sh.Has(n.Need) {
				want[n.Word] = c.base.A[n.Word]
			}
		}
		var w wire.Writer
		mode := ModeFor(c.layout, c.state, sh, &c.base, timing)
		WriteID(&w, uint32(gap), mode.Flagged)
		require.Equal(t, IDBits(uint32(gap), mode.Flagged), codec.Written(&w))
		Write(&w, c.layout, c.state, sh, &c.base, mode)

		var r codec.Reader
		r.Reset(w.Bytes())
		gotGap, gotMode := ReadID(&r, 4)
		got := make([]uint32, len(want))
		Read(&r, c.layout, got, sh, &c.base, gotMode)
		require.NoError(t, r.Finish())
		require.Equal(t, gap, gotGap)
		require.Equal(t, timing, gotMode.Timing)
		require.Equal(t, want, got)
		modes[codec.Mode{Flagged: mode.Flagged, Predicted: mode.Predicted}]++
	})
	require.Len(t, modes, 3)
}

func TestAPackedMotionIsTheGeneralOneBitForBit(t *testing.T) {
	seen := map[string]int{}
	forMotionCases(t, func(c motionCase, _ *rand.Rand) {
		b := &c.base
		if b.B == nil {
			return
		}
		var general, got wire.Writer
		mode := ModeFor(c.layout, c.state, schema.Near, b, schema.Timing{})
		Write(&general, c.layout, c.state, schema.Near, b, mode)
		packed := NewPacker(c.layout).Pack(c.state, b.A, b.B, b.C, b.Ages)
		switch {
		case mode.Flagged:
			seen["flagged"]++
		case general.Len() > codec.MaxPackedBits:
			seen["long"]++
		case general.Len() == 0:
			seen["empty"]++
		case b.totalBend(c.layout, schema.Near, mode) > b.Ages.noise:
			seen[fmt.Sprint("curved ", packed.Body()&1)]++
		default:
			seen["no choice"]++
		}
		if mode.Flagged || general.Len() > codec.MaxPackedBits {
			require.Zero(t, packed)
			return
		}
		got.Bits(packed.Body(), int(packed.Size()))
		require.Equal(t, general.Len(), got.Len())
		require.Equal(t, general.Bytes(), got.Bytes())
	})
	require.Len(t, seen, 6, seen)
}

func TestAParabolaIsGuessedFromUnevenBaselines(t *testing.T) {
	x, err := schema.NewFloat("x", 0, 10000, 1)
	require.NoError(t, err)
	l, err := schema.NewLayout("body", []schema.Field{x})
	require.NoError(t, err)
	at := func(age uint32) []uint32 { return []uint32{5000 - 7*age + 3*age*age} }
	g := NewAges(5, 7, 13)
	b := Baselines{at(5), at(7), at(13), &g}
	code, _ := b.guess(&l.Lanes[0], 0, true)
	require.Equal(t, at(0)[0], code)
}

func TestASmoothLaneIsBounded(t *testing.T) {
	for width := 1; width <= 32; width++ {
		for order := range width {
			var w wire.Writer
			writeRice(&w, 1<<width-1, order)
			require.LessOrEqual(t, 1+w.Len(), 2*width+MaxLaneBits)
		}
	}
}

func TestAnyBytesReadAsCodesInRangeOrAreRefused(t *testing.T) {
	var accepted, refused int
	forMotionCases(t, func(c motionCase, rng *rand.Rand) {
		packet := make([]byte, rng.IntN(24))
		for i := range packet {
			packet[i] = byte(rng.Uint32() & rng.Uint32())
		}
		var r codec.Reader
		r.Reset(packet)
		_, mode := ReadID(&r, 100)
		if mode.Predicted && c.base.B == nil {
			return
		}
		Read(&r, c.layout, c.state, schema.AllFields, &c.base, mode)
		for _, n := range c.layout.Lanes {
			require.LessOrEqual(t, c.state[n.Word], n.Max)
		}
		if r.OK() {
			accepted++
		} else {
			refused++
		}
	})
	require.Greater(t, min(accepted, refused), 500)
}
