package delta_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/delta"
)

func FuzzPacket(f *testing.F) {
	for _, p := range []delta.Packet[uint32]{
		{Seq: 1, Full: true, Entered: []uint32{0, 7, 1<<32 - 1}},
		{Seq: 900, Base: 3, Entered: []uint32{4}, Left: []uint32{1, 300}, Digest: 5},
	} {
		data, err := p.AppendBinary(nil)
		require.NoError(f, err)
		f.Add(data)
		f.Add(data[:len(data)-1])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var p, again delta.Packet[uint32]
		if err := p.UnmarshalBinary(data); err != nil {
			require.ErrorIs(t, err, delta.ErrMalformed)
			require.Zero(t, p.Seq+uint64(len(p.Entered)+len(p.Left)))
			return
		}
		encoded, err := p.AppendBinary(nil)
		require.NoError(t, err)
		require.LessOrEqual(t, len(encoded), len(data))
		require.NoError(t, again.UnmarshalBinary(encoded))
		require.Equal(t, p, again)
	})
}

// Whatever a client reports, the stream recovers once it reports the truth.
func FuzzAck(f *testing.F) {
	for _, ack := range []delta.Ack{{Seq: 3}, {Seq: 1 << 40}, {Seq: 6, Resync: true}, {Seq: 6, Digest: delta.DigestOf([]uint32{5, 6, 7})}} {
		data, _ := ack.AppendBinary(nil)
		f.Add(data, uint8(0))
		f.Add(data, uint8(2))
		f.Add(data[1:], uint8(0))
	}
	f.Fuzz(func(t *testing.T, data []byte, maxKeys uint8) {
		var ack delta.Ack
		if err := ack.UnmarshalBinary(data); err != nil {
			require.ErrorIs(t, err, delta.ErrMalformed)
			require.Zero(t, ack)
			return
		}
		b := delta.New[uint32](delta.Config{History: 4, MaxKeys: int(maxKeys)})
		var m clientutils.Mirror[uint32]
		var p delta.Packet[uint32]
		for key := range uint32(30) {
			b.Set([]uint32{min(key, 9), min(key, 9) + 1, min(key, 9) + 2})
			if b.Plan(&p); key == 0 || key > 9 {
				_ = m.Apply(&p) // a false acknowledgement may make it unfit
				honest, _ := m.Ack()
				_ = b.Acknowledge(honest, 0)
			}
			if key < 12 {
				_ = b.Acknowledge(ack, 0)
			}
			require.LessOrEqual(t, b.Stats().Acked, p.Seq)
		}
		require.Equal(t, []uint32{9, 10, 11}, slices.Collect(m.All()))
		require.False(t, p.Full)
	})
}

func TestMalformedMessagesAreRefused(t *testing.T) {
	for name, p := range map[string]delta.Packet[uint32]{
		"zero":             {},
		"own base":         {Seq: 2, Base: 2},
		"no base":          {Seq: 2},
		"full with base":   {Seq: 2, Base: 1, Full: true},
		"full with left":   {Seq: 2, Full: true, Left: []uint32{1}},
		"repeated key":     {Seq: 2, Base: 1, Entered: []uint32{1, 1}},
		"descending":       {Seq: 2, Base: 1, Left: []uint32{2, 1}},
		"entered and left": {Seq: 2, Base: 1, Entered: []uint32{1, 2}, Left: []uint32{2}},
	} {
		data, err := p.AppendBinary([]byte{9})
		require.ErrorIs(t, err, delta.ErrMalformed, name)
		require.Equal(t, []byte{9}, data)
	}
	for name, tail := range map[string][]byte{
		"base before zero": {1, 2, 0, 0},
		"huge count":       {1, 1, 255, 255, 255, 255, 255, 255, 255, 255, 127, 1},
		"key over 32 bits": {1, 1, 1, 128, 128, 128, 128, 16, 0},
		"trailing byte":    {1, 1, 0, 0, 0},
	} {
		require.ErrorIs(t, new(delta.Packet[uint32]).UnmarshalBinary(append(make([]byte, 8), tail...)), delta.ErrMalformed, name)
	}
	require.ErrorIs(t, new(delta.Ack).UnmarshalBinary(nil), delta.ErrMalformed)
	require.ErrorIs(t, new(delta.Ack).UnmarshalBinary(append(make([]byte, 8), 1, 2)), delta.ErrMalformed)
}
