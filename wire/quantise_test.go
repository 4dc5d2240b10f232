package wire_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/wire"
)

var nan, inf = float32(math.NaN()), float32(math.Inf(1))

func TestRoundNumbersDecodeExactly(t *testing.T) {
	r := wire.NewRange(-512.003, 512, 0.01)
	assert.Equal(t, 17, r.Bits())
	for n := -51200; n <= 51200; n++ {
		v := float32(n) / 100
		require.True(t, r.Encode(v) == uint32(n+51200) && r.Decode(r.Encode(v)) == v, n)
	}
	r = wire.NewRangeBits(-1, 1, 10)
	for _, v := range []float32{-1, 0, 1} {
		assert.Equal(t, v, r.Decode(r.Encode(v)))
	}
	assert.Equal(t, 10, r.Bits())
	assert.Zero(t, wire.NewRange(3, 3, 1).Bits())
}

func TestRangeClampsOddInput(t *testing.T) {
	r := wire.NewRange(-1, 3, 0.5)
	for v, code := range map[float32]uint32{nan: 2, inf: 8, -inf: 0, 1e30: 8, -1.3: 0, 3.25: 8} {
		assert.Equal(t, code, r.Encode(v), v)
	}
	for v, inside := range map[float32]bool{nan: false, inf: false, -1.25: true, -1.26: false, 3.25: true, 3.26: false} {
		assert.Equal(t, inside, r.Contains(v), v)
	}
	assert.Equal(t, float32(3), r.Decode(math.MaxUint32))
	widest := wire.NewRangeBits(-math.MaxFloat32, math.MaxFloat32, 32)
	assert.Equal(t, float32(math.MaxFloat32), widest.Decode(widest.Encode(inf)))
	assert.False(t, widest.Contains(inf))
}

func TestEveryRangeIsAccurateAndStable(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for i := range 4000 {
		width, bits := math.Exp(rng.Float64()*30-15), 2+rng.IntN(31)
		lo := width * []float64{0, -1, -rng.Float64(), rng.Float64()*20 - 10}[rng.IntN(4)]
		hi := lo + width
		r := wire.NewRangeBits(lo, hi, bits)
		require.LessOrEqual(t, r.Step(), width/(math.Ldexp(1, bits)-2)*(1+1e-9))
		if i%2 == 0 {
			r = wire.NewRange(lo, hi, r.Step()*(1+rng.Float64()))
		}
		require.Zero(t, uint64(r.Max())>>r.Bits())
		if lo <= 0 && hi >= 0 {
			require.Zero(t, r.Decode(r.Encode(0)))
		}
		for range 20 {
			v := float32(lo + rng.Float64()*width)
			require.True(t, r.Contains(v))
			require.InDelta(t, v, r.Decode(r.Encode(v)), r.Step()/2+math.Abs(float64(v))*0x1p-22)
			// Powers of two are where rounding is hardest.
			_, exp := math.Frexp(float64(v))
			near := r.Encode(float32(math.Copysign(math.Ldexp(0.5, exp), float64(v))))
			for _, code := range []uint32{0, r.Max(), r.Encode(v), near - 1, near, near + 1} {
				v = r.Decode(code)
				require.True(t, r.Contains(v) && r.Encode(v) <= r.Max() && r.Decode(r.Encode(v)) == v)
			}
		}
	}
}

func TestBadQuantisersPanic(t *testing.T) {
	for _, a := range [][3]float64{
		{0, 1, 0}, {0, 1, math.NaN()}, {1, 0, 1}, {math.NaN(), 1, 1}, {0, math.Inf(1), 1},
		{0, 1 << 32, 1}, {1e20, 1e20, 1}, {0, 3.4e38, 2e38},
	} {
		assert.Panics(t, func() { wire.NewRange(a[0], a[1], a[2]) }, a)
	}
	for _, a := range [][3]float64{{0, 0, 8}, {0, 1, 0}, {0, 1, 33}, {-1, 1, 1}, {math.NaN(), 1, 8}} {
		assert.Panics(t, func() { wire.NewRangeBits(a[0], a[1], int(a[2])) }, a)
	}
	assert.Panics(t, func() { wire.EncodeAngle(0, 0) })
	assert.Panics(t, func() { wire.DecodeRotation([4]uint32{}, 1) })
}

func TestAnglesWrapAndRoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for bits := 1; bits <= 32; bits++ {
		half := uint32(1) << (bits - 1)
		assert.Zero(t, wire.DecodeAngle(wire.EncodeAngle(0, bits), bits))
		assert.Zero(t, wire.EncodeAngle(nan, bits)|wire.EncodeAngle(-inf, bits)|wire.EncodeAngle(1e38, bits))
		assert.Equal(t, float32(-math.Pi), wire.DecodeAngle(half, bits))
		assert.Less(t, float64(wire.DecodeAngle(half-1, bits)), math.Pi)
		for range 500 {
			angle := rng.Float32()*100 - 50
			code := wire.EncodeAngle(angle, bits)
			got := wire.DecodeAngle(code, bits)
			require.Zero(t, uint64(code)>>bits)
			require.InDelta(t, 0, math.Remainder(float64(got)-float64(angle), 2*math.Pi), math.Ldexp(math.Pi, -bits)+3e-7)
			require.True(t, bits > 24 || wire.EncodeAngle(got, bits) == code)
		}
	}
}

func dot(a, b wire.Quat) float64 {
	return float64(a.X)*float64(b.X) + float64(a.Y)*float64(b.Y) + float64(a.Z)*float64(b.Z) + float64(a.W)*float64(b.W)
}

func TestRotationsRoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	part := func() float32 { return []float32{0, 3, -3, rng.Float32()*6 - 3, rng.Float32()*6 - 3}[rng.IntN(5)] }
	for bits := 2; bits <= 32; bits++ {
		for _, q := range []wire.Quat{{W: 1}, {W: -7}, {}, {X: nan}, {Y: inf}} {
			assert.Equal(t, wire.Quat{W: 1}, wire.DecodeRotation(wire.EncodeRotation(q, bits), bits))
		}
		for range 300 {
			q := wire.Quat{X: part(), Y: part(), Z: part(), W: part()}
			if q == (wire.Quat{}) {
				continue
			}
			codes := wire.EncodeRotation(q, bits)
			require.Zero(t, uint64(codes[1]|codes[2]|codes[3])>>bits)
			require.Equal(t, codes, wire.EncodeRotation(wire.Quat{X: -q.X, Y: -q.Y, Z: -q.Z, W: -q.W}, bits))
			cosine := math.Abs(dot(q, wire.DecodeRotation(codes, bits))) / math.Sqrt(dot(q, q))
			require.InDelta(t, 1, cosine, math.Ldexp(8, -2*bits)+2e-7)
		}
	}
}

func FuzzDequantise(f *testing.F) {
	f.Add(uint32(7), uint32(0), uint32(math.MaxUint32), uint32(0), uint8(7))
	f.Fuzz(func(t *testing.T, a, b, c, d uint32, width uint8) {
		bits := 2 + int(width)%31
		q := wire.DecodeRotation([4]uint32{a, b, c, d}, bits)
		require.InDelta(t, 1, dot(q, q), 1e-6)
		angle := wire.DecodeAngle(a, bits)
		require.True(t, angle >= -math.Pi && angle < math.Pi)
		r := wire.NewRangeBits(-float64(b), float64(c)+1, bits)
		v := r.Decode(d)
		require.True(t, r.Contains(v))
		require.Equal(t, v, r.Decode(r.Encode(v)))
		require.LessOrEqual(t, r.Encode(math.Float32frombits(a)), r.Max())
	})
}

// The checksum pins every quantiser's bits, on whichever architecture runs this.
func TestQuantisersGiveTheSameBitsEverywhere(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	number := func() float32 { return float32(int32(rng.Uint64())) / (1 << 22) }
	var sum uint64
	add := func(code uint32, values ...float32) {
		sum = sum*31 + uint64(code)
		for _, v := range values {
			sum = sum*31 + uint64(math.Float32bits(v))
		}
	}
	for i := range 5000 {
		bits, v := 2+i%31, number()
		for _, r := range []wire.Range{wire.NewRange(-500, 500, 0.01), wire.NewRangeBits(float64(number()), 600, bits)} {
			add(r.Encode(v), r.Decode(r.Encode(v)))
		}
		add(wire.EncodeAngle(v, bits), wire.DecodeAngle(wire.EncodeAngle(v, bits), bits))
		codes := wire.EncodeRotation(wire.Quat{X: v, Y: number(), Z: number(), W: number()}, bits)
		q := wire.DecodeRotation(codes, bits)
		add(codes[0]+codes[1]+codes[2]+codes[3], q.X, q.Y, q.Z, q.W)
	}
	assert.Equal(t, uint64(0x45912e252bde7d24), sum)
}
