package delta_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/delta"
)

func TestSlotKeyPacksIndexAndGeneration(t *testing.T) {
	key := delta.NewSlotKey(41, 7)
	assert.EqualValues(t, 41*65536+7, key)
	assert.Equal(t, "41:7", key.String())
	key = delta.NewSlotKey(math.MaxUint32, math.MaxUint16)
	assert.Equal(t, uint32(math.MaxUint32), key.Index())
	assert.Equal(t, uint16(math.MaxUint16), key.Generation())
}

func TestAllocatorAgreesWithAList(t *testing.T) {
	const limit = 12
	for _, reuse := range []delta.Reuse{delta.ReuseLatest, delta.ReuseOldest} {
		rng := rand.New(rand.NewPCG(3, 4))
		a := delta.NewAllocator(delta.AllocatorConfig{Reuse: reuse, MaxSlots: limit})
		var live, free []delta.SlotKey
		refused := 0
		for range 5000 {
			switch op := rng.IntN(100); {
			case op == 0:
				a.Clear()
				slices.Sort(live)
				for _, key := range live {
					free = append(free, key+1)
				}
				live = nil
			case op < 45 && len(live) > 0:
				i := rng.IntN(len(live))
				key := live[i]
				require.False(t, a.Live(key|1<<48))
				require.True(t, a.Free(key))
				require.False(t, a.Free(key) || a.Live(key) || a.Live(key+1))
				_, occupied := a.Key(key.Index())
				require.False(t, occupied)
				live, free = slices.Delete(live, i, i+1), append(free, key+1)
			default:
				key, ok := a.Alloc()
				if require.Equal(t, len(live) < limit, ok); !ok {
					refused++
					continue
				}
				want := delta.NewSlotKey(uint32(len(live)), 0)
				if i := (len(free) - 1) * int(1-reuse); len(free) > 0 {
					want = free[i]
					free = slices.Delete(free, i, i+1)
				}
				require.Equal(t, want, key)
				got, _ := a.Key(key.Index())
				require.Equal(t, want, got)
				live = append(live, key)
			}
			require.Equal(t, len(live), a.Len())
			require.Equal(t, len(live)+len(free), a.IndexSpace())
		}
		require.Positive(t, refused)
	}
}

func TestAWornOutSlotIsRetired(t *testing.T) {
	var a delta.Allocator
	for generation := range 1 << 16 {
		key, _ := a.Alloc()
		require.True(t, key == delta.SlotKey(generation) && a.Free(key))
	}
	a.Clear()
	key, ok := a.Alloc()
	assert.True(t, ok)
	assert.Equal(t, delta.NewSlotKey(1, 0), key)
	assert.False(t, a.Live(0) || a.Live(math.MaxUint16))
}

func TestDigestDependsOnMembersAlone(t *testing.T) {
	var d delta.Digest
	assert.Equal(t, uint64(0xE220A8397B1DCDAF), d.Sum64())
	for _, key := range []uint64{3, 9, 1, 2} {
		d.Insert(key)
	}
	assert.NotEqual(t, delta.DigestOf([]uint32{1, 2, 3}), d.Sum64())
	d.Remove(9)
	assert.Equal(t, delta.DigestOf([]uint32{1, 2, 3}), d.Sum64())
	assert.Equal(t, 3, d.Len())
	d.Clear()
	assert.Equal(t, delta.DigestOf[uint64](nil), d.Sum64())
}

func TestAckWindowAgreesWithAMap(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	var w delta.AckWindow
	for _, origin := range []uint64{0, 1 << 40, math.MaxUint64 - 500} {
		w.Reset()
		_, _, ok := w.Encode()
		require.False(t, ok || w.Contains(0) || w.Len() > 0 || len(w.AppendMissing(nil, 0)) > 0)
		seen, top := map[uint64]bool{}, 0
		holds := func(seq uint64) bool { return seen[seq] && origin+uint64(top)-seq <= 64 }
		for range 1500 {
			n := min(max(top+rng.IntN(72)-70, 0), 500)
			if rng.IntN(250) == 0 {
				n = min(top+63+rng.IntN(3), 500)
			}
			seq := origin + uint64(n)
			require.Equal(t, !seen[seq] && top-n <= 64, w.Observe(seq))
			seen[seq], top = true, max(top, n)

			newest, mask, _ := w.Encode()
			require.Equal(t, w, delta.NewAckWindow(newest, mask))
			got, _ := w.Newest()
			require.Equal(t, origin+uint64(top), got)
			var missing []uint64
			count := 1
			for s := newest - min(newest, 64); s < newest; s++ {
				if holds(s) {
					count++
				} else if s >= seq {
					missing = append(missing, s)
				}
			}
			require.Equal(t, count, w.Len())
			require.Equal(t, missing, w.AppendMissing(nil, seq))
			end, ok := w.ContiguousBase(seq)
			if require.Equal(t, holds(seq), ok); ok {
				require.Equal(t, append(missing, newest+1)[0]-1, end)
			}
		}
	}
	w = delta.NewAckWindow(2, math.MaxUint64)
	assert.Equal(t, 3, w.Len())
}
