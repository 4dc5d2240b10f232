package clientutils_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/delta"
)

func mirrorFull(seq uint64, keys ...uint32) *delta.Packet[uint32] {
	return &delta.Packet[uint32]{Seq: seq, Full: true, Entered: keys, Digest: delta.DigestOf(keys)}
}

func ExampleMirror() {
	server := delta.New[uint32](delta.Config{})
	var mirror clientutils.Mirror[uint32]
	var packet delta.Packet[uint32]
	for _, visible := range [][]uint32{{1, 2}, {2, 3}} {
		server.Set(visible)
		server.Plan(&packet)
		if err := mirror.Apply(&packet); err == nil {
			fmt.Println("spawn", mirror.Entered(), "despawn", mirror.Left())
		}
	}
	// Output:
	// spawn [1 2] despawn []
	// spawn [3] despawn [1]
}

func TestMirrorStartsAndClearsToTheEmptyDigest(t *testing.T) {
	var m clientutils.Mirror[uint32]
	empty := delta.DigestOf[uint32](nil)
	assert.Equal(t, empty, m.Digest())
	require.NoError(t, m.Apply(mirrorFull(5, 1, 2)))
	m.Clear()
	assert.Equal(t, empty, m.Digest())
	assert.ErrorIs(t, m.Apply(mirrorFull(4, 1)), clientutils.ErrMirrorStale)
	m.Reset()
	_, ok := m.Ack()
	assert.False(t, ok)
	assert.NoError(t, m.Apply(mirrorFull(4, 1)))
	assert.Equal(t, clientutils.MirrorStats{Applied: 1}, m.Stats())
}

func TestMirrorRefusalsChangeNothing(t *testing.T) {
	same := delta.DigestOf([]uint32{1, 2})
	for _, c := range []struct {
		packet *delta.Packet[uint32]
		err    error
		resync bool
	}{
		{mirrorFull(2, 9), clientutils.ErrMirrorStale, false},
		{mirrorFull(3, 9), clientutils.ErrMirrorStale, false},
		{mirrorFull(1<<40, 9), clientutils.ErrMirrorAhead, false},
		{mirrorFull(5000, 9), clientutils.ErrMirrorAhead, false},
		{mirrorFull(4, 9, 8), delta.ErrMalformed, false},
		{mirrorFull(4, 1, 2, 3, 4), clientutils.ErrMirrorFull, false},
		{&delta.Packet[uint32]{Seq: 4, Base: 3, Entered: []uint32{3, 4}}, clientutils.ErrMirrorFull, false},
		{&delta.Packet[uint32]{Seq: 4, Full: true}, clientutils.ErrMirrorDigest, false},
		{&delta.Packet[uint32]{Seq: 4, Base: 3, Left: []uint32{1}}, clientutils.ErrMirrorDigest, true},
		{&delta.Packet[uint32]{Seq: 5, Base: 4, Digest: same}, clientutils.ErrMirrorBaseline, true},
	} {
		m := clientutils.NewMirror[uint32](clientutils.MirrorConfig{MaxKeys: 3})
		require.NoError(t, m.Apply(mirrorFull(3, 1, 2)))
		for range 2 {
			require.ErrorIs(t, m.Apply(c.packet), c.err)
		}
		assert.Equal(t, []uint32{1, 2}, slices.Collect(m.All()))
		assert.Empty(t, slices.Concat(m.Entered(), m.Left()))
		want := delta.Ack{Seq: 3, Digest: same}
		if c.resync {
			want.Seq, want.Resync = c.packet.Seq, true
		}
		ack, _ := m.Ack()
		assert.Equal(t, want, ack)

		require.NoError(t, m.Apply(mirrorFull(4, 1, 2)))
		ack, _ = m.Ack()
		assert.Equal(t, delta.Ack{Seq: 4, Digest: same}, ack)
	}
	assert.Panics(t, func() { clientutils.NewMirror[uint32](clientutils.MirrorConfig{MaxKeys: -1}) })
}

func TestMirrorRejoinsAfterALongOutage(t *testing.T) {
	var m clientutils.Mirror[uint32]
	require.NoError(t, m.Apply(mirrorFull(1, 1)))
	assert.ErrorIs(t, m.Apply(mirrorFull(90_000, 2)), clientutils.ErrMirrorAhead)
	assert.NoError(t, m.Apply(mirrorFull(90_003, 2)))
	assert.True(t, m.Contains(2))
}

func TestMirrorLenientDriftsAndSaysHow(t *testing.T) {
	m := clientutils.NewMirror[uint32](clientutils.MirrorConfig{Lenient: true})
	server := delta.New[uint32](delta.Config{Policy: delta.Naive})
	var p delta.Packet[uint32]
	for tick, set := range [][]uint32{{1, 2, 3}, {2, 3, 4}, {2, 3, 4, 5}} {
		server.Set(set)
		if server.Plan(&p); tick != 1 {
			require.NoError(t, m.Apply(&p))
		}
	}
	extra, missing := m.Divergence([]uint32{5, 4, 3, 2, 2})
	assert.Equal(t, []uint32{1}, extra)
	assert.Equal(t, []uint32{4}, missing)
	assert.Equal(t, clientutils.MirrorStats{Applied: 2, Mismatches: 1}, m.Stats())
}

// Each five bytes make a packet over eight keys, checked against a map.
func FuzzMirror(f *testing.F) {
	f.Add([]byte{1, 0, 0x0F, 0, 0, 3, 1, 0x32, 0x41, 0, 2, 1, 0x80, 0, 0, 9, 5, 1, 2, 0, 9, 3, 1, 2, 1, 9, 3, 3, 2, 0, 9, 0, 0x90, 0, 0})
	f.Fuzz(func(t *testing.T, data []byte) {
		var m clientutils.Mirror[uint32]
		held := map[uint32]bool{}
		for ; len(data) >= 5; data = data[5:] {
			p := delta.Packet[uint32]{Seq: uint64(data[0]), Base: uint64(data[1]), Full: data[1] == 0}
			next := map[uint32]bool{}
			var entered, left []uint32
			for key := range uint32(8) {
				in, out := data[2]>>key&1 != 0, data[3]>>key&1 != 0
				if in {
					p.Entered = append(p.Entered, key)
				}
				if out {
					p.Left = append(p.Left, key)
				}
				if in || held[key] && !out && !p.Full {
					if next[key] = true; !held[key] {
						entered = append(entered, key)
					}
				} else if held[key] {
					left = append(left, key)
				}
			}
			p.Digest = delta.DigestOf(slices.Collect(maps.Keys(next))) + uint64(data[4]&1)
			fits := p.Validate() == nil && p.Base <= m.Seq() && p.Seq > m.Seq() && data[4]&1 == 0
			if require.Equal(t, fits, m.Apply(&p) == nil); fits {
				held = next
				require.True(t, slices.Equal(entered, m.Entered()) && slices.Equal(left, m.Left()))
			}
			keys := slices.Sorted(maps.Keys(held))
			require.Equal(t, keys, slices.Collect(m.All()))
			require.Equal(t, delta.DigestOf(keys), m.Digest())
			require.Equal(t, len(keys), m.Len())
		}
	})
}
