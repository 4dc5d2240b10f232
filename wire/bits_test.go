package wire_test

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/wire"
)

// tape is the model of a stream: one element for each bit.
type tape []byte

func (t tape) bits(v uint64, n int) tape {
	for i := range n {
		t = append(t, byte(v>>i&1))
	}
	return t
}

func (t tape) golomb(v uint64, k int) tape {
	m := new(big.Int).SetUint64(v >> k)
	z := m.Add(m, big.NewInt(1)).BitLen() - 1
	t = t.bits(0, z).bits(1, 1)
	for i := range z {
		t = append(t, byte(m.Bit(i)))
	}
	return t.bits(v, k)
}

func (t tape) bytes(data []byte) tape {
	for _, b := range data {
		t = t.bits(uint64(b), 8)
	}
	return t
}

func (t tape) pack(dst []byte) []byte {
	for i, bit := range t {
		if i%8 == 0 {
			dst = append(dst, 0)
		}
		dst[len(dst)-1] |= bit << (i % 8)
	}
	return dst
}

func TestStreamsAgreeWithABitByBitModel(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var w wire.Writer
	var r wire.Reader
	for range 1500 {
		w.Reset([]byte{0xAA})
		var model tape
		var reads []func()
		for range rng.IntN(30) {
			v := []uint64{rng.Uint64(), math.MaxUint64, math.MaxUint64 - 1}[rng.IntN(3)] >> max(rng.IntN(80)-15, 0)
			n := max(rng.IntN(75)-10, 0)
			mark, size, count := w.Mark(), len(model), len(reads)
			switch rng.IntN(6) {
			case 0:
				w.Bits(v, n)
				model = model.bits(v, n)
				reads = append(reads, func() { require.Equal(t, v&(1<<n-1), r.Bits(n)) })
			case 1:
				w.Bool(n%2 == 1)
				model = model.bits(uint64(n), 1)
				reads = append(reads, func() { require.Equal(t, n%2 == 1, r.Bool()) })
			case 2:
				w.Golomb(v, n)
				model = model.golomb(v, n)
				require.Equal(t, len(model)-size, wire.GolombLen(v, n))
				reads = append(reads, func() { require.Equal(t, v, r.Golomb(n)) })
			case 3:
				w.Uvarint(v)
				model = model.bytes(binary.AppendUvarint(nil, v))
				reads = append(reads, func() { require.Equal(t, v, r.Uvarint()) })
			case 4:
				w.Varint(int64(v))
				model = model.bytes(binary.AppendVarint(nil, int64(v)))
				reads = append(reads, func() { require.Equal(t, int64(v), r.Varint()) })
			case 5:
				src := model[:min(size, 200)].pack(nil)
				from := rng.IntN(len(src)*8 + 1)
				part := tape{}.bytes(src)[from:][:rng.IntN(len(src)*8-from+1)]
				w.Copy(src, from, len(part))
				model = append(model, part...)
				reads = append(reads, func() {
					for _, bit := range part {
						require.True(t, r.Bool() == (bit == 1))
					}
				})
			}
			if rng.IntN(4) == 0 {
				require.Equal(t, model.pack([]byte{0xAA}), w.Bytes())
			}
			if rng.IntN(5) == 0 {
				w.Undo(mark)
				model, reads = model[:size], reads[:count]
			}
			require.Equal(t, len(model), w.Len())
		}
		require.Equal(t, model.pack([]byte{0xAA}), w.Bytes())
		r.Reset(w.Bytes()[1:])
		for _, read := range reads {
			read()
		}
		require.NoError(t, r.Err())
		require.Equal(t, -len(model)&7, r.Remaining())
	}
}

func TestAFailedReadSticks(t *testing.T) {
	ones := tape{}.bits(math.MaxUint64, 64).bits(math.MaxUint64, 64)
	for name, c := range map[string]struct {
		input tape
		read  func(*wire.Reader) uint64
		err   error
	}{
		"short bits":     {ones[:8], func(r *wire.Reader) uint64 { return r.Bits(9) }, wire.ErrTruncated},
		"negative width": {ones, func(r *wire.Reader) uint64 { return r.Bits(-1) }, wire.ErrOverflow},
		"short varint":   {ones[:16], (*wire.Reader).Uvarint, wire.ErrTruncated},
		"long varint":    {ones, (*wire.Reader).Uvarint, wire.ErrOverflow},
		"short golomb":   {tape{}.bits(0x80, 8), func(r *wire.Reader) uint64 { return r.Golomb(0) }, wire.ErrTruncated},
		"only zeros":     {make(tape, 200), func(r *wire.Reader) uint64 { return r.Golomb(0) }, wire.ErrOverflow},
		"golomb 2^64":    {append(make(tape, 64), ones...), func(r *wire.Reader) uint64 { return r.Golomb(0) }, wire.ErrOverflow},
		"shifted out":    {append(make(tape, 60), ones...), func(r *wire.Reader) uint64 { return r.Golomb(4) }, wire.ErrOverflow},
		"bad order":      {ones, func(r *wire.Reader) uint64 { return r.Golomb(65) }, wire.ErrOverflow},
	} {
		var r wire.Reader
		r.Reset(c.input.pack(nil))
		assert.Zero(t, c.read(&r), name)
		assert.Zero(t, r.Bits(1)|r.Golomb(0)|r.Uvarint()|uint64(r.Remaining()), name)
		assert.False(t, r.Bool(), name)
		assert.ErrorIs(t, r.Err(), c.err, name)
	}
	assert.Panics(t, func() { new(wire.Writer).Copy([]byte{1}, 4, 5) })
}

func TestAWriterStaysInsideAnExactBuffer(t *testing.T) {
	buffer := make([]byte, 0, 11)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		var w wire.Writer
		w.Reset(buffer)
		w.Bits(1, 64)
		w.Bits(1, 24)
		var r wire.Reader
		if r.Reset(w.Bytes()); r.Bits(64) != 1 {
			t.Fail()
		}
	}))
}

// Whatever is read must be written back as the same bits.
func FuzzReader(f *testing.F) {
	f.Add([]byte{0x80, 0xFF, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3}, []byte{64, 3, 130, 70, 200})
	f.Fuzz(func(t *testing.T, data, ops []byte) {
		var r wire.Reader
		r.Reset(data)
		for _, op := range ops {
			var got, want wire.Writer
			var v uint64
			before, n := r.Remaining(), int(op)%65
			switch op / 65 {
			case 0:
				v = r.Bits(n)
				got.Bits(v, n)
			case 1, 2:
				v = r.Golomb(n)
				got.Golomb(v, n)
			default: // a varint may be padded, so only its size is checked
				v = r.Uvarint()
				require.True(t, r.Err() != nil || before-r.Remaining() <= 80)
			}
			if r.Err() != nil {
				require.Zero(t, v)
			} else if op/65 < 3 {
				want.Copy(data, len(data)*8-before, before-r.Remaining())
				require.Equal(t, want.Len(), got.Len())
				require.Equal(t, want.Bytes(), got.Bytes())
			}
		}
	})
}

func BenchmarkStream(b *testing.B) {
	const n = 1024
	var values [n]uint64
	for i := range values {
		values[i] = uint64(i) * 2654435761 >> 8 % 61
	}
	var w wire.Writer
	var r wire.Reader
	run := func(name string, pass func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				pass()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/n, "ns/value")
		})
	}
	run("WriteBits", func() {
		w.Reset(w.Bytes()[:0])
		for _, v := range &values {
			w.Bits(v, 11)
		}
	})
	run("WriteGolomb", func() {
		w.Reset(w.Bytes()[:0])
		for _, v := range &values {
			w.Golomb(v, 2)
		}
	})
	run("ReadGolomb", func() {
		r.Reset(w.Bytes())
		for range n {
			r.Golomb(2)
		}
	})
	position := wire.NewRange(-512, 512, 0.01)
	run("EncodeRange", func() {
		for i := range values {
			values[i] = uint64(position.Encode(float32(i) / 3))
		}
	})
}
