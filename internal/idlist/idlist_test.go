package idlist

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/earshot-go/earshot/internal/simd"
	"github.com/stretchr/testify/require"
)

// model is a list with a value for each id, kept the obvious way.
type model struct {
	ids    []uint32
	values map[uint32]float32
}

func (m *model) update(next []uint32) (entered, left []uint32) {
	values := map[uint32]float32{}
	entered, left, m.ids = []uint32{}, []uint32{}, nil
	for _, id := range next {
		if _, repeat := values[id]; !repeat {
			value, held := m.values[id]
			if !held {
				entered = append(entered, id)
			}
			values[id], m.ids = value, append(m.ids, id)
		}
	}
	for id := range m.values {
		if _, kept := values[id]; !kept {
			left = append(left, id)
		}
	}
	m.values = values
	slices.Sort(entered)
	slices.Sort(left)
	return entered, left
}

type subject struct {
	model
	held   []uint32
	values []float32
}

func (s *subject) check(t *testing.T, d *Differ, next []uint32) {
	wantEntered, wantLeft := s.update(next)
	entered, left := d.Update([]uint32{9}, []uint32{8}, &s.held, next)
	s.values = d.Carry(s.values)
	require.Equal(t, append([]uint32{9}, wantEntered...), entered)
	require.Equal(t, append([]uint32{8}, wantLeft...), left)
	require.True(t, slices.Equal(s.ids, s.held))
	require.Len(t, s.values, len(s.held))
	for i, id := range s.held {
		if s.values[i] != s.model.values[id] || Index(s.held, id) != i {
			t.Fatalf("id %d lost its value or its place", id)
		}
		s.values[i] += float32(i + 1)
		s.model.values[id] = s.values[i]
	}
	for _, id := range wantLeft {
		require.Equal(t, -1, Index(s.held, id))
	}
}

func edit(rng *rand.Rand, ids []uint32) []uint32 {
	ids = slices.Clone(ids)
	insert := func(id uint32) { ids = slices.Insert(ids, rng.IntN(len(ids)+1), id) }
	for range rng.IntN(12) {
		at := rng.IntN(len(ids) + 1)
		switch kind := rng.IntN(100); {
		case kind < 30 || at == len(ids):
			insert([]uint32{0, math.MaxUint32, rng.Uint32N(500), rng.Uint32N(500) << 20, rng.Uint32()}[rng.IntN(5)])
		case kind < 55:
			ids = slices.Delete(ids, at, at+1)
		case kind < 90:
			id := ids[at]
			ids = slices.Delete(ids, at, at+1)
			insert(id)
		case kind < 93:
			insert(ids[at]) // a repeat
		case kind < 96:
			ids = slices.Delete(ids, at, at+rng.IntN(len(ids)-at+1))
		case kind < 98:
			for range rng.IntN(150) {
				insert(rng.Uint32())
			}
		case kind < 99:
			rng.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
		}
	}
	return slices.Grow(ids, rng.IntN(4)*simd.AlignSlack)
}

func TestUpdateAndCarryMatchAModel(t *testing.T) {
	simd.EachLevel(func(level simd.Level) {
		t.Run(level.String(), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, 2))
			var d Differ
			var viewers [3]subject
			for range 3000 {
				s := &viewers[rng.IntN(len(viewers))]
				s.check(t, &d, edit(rng, s.ids))
			}
		})
	})
}

func TestStampsSurviveWrapping(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	var d Differ
	var s subject
	for i := range 200 {
		if i%20 == 10 {
			d.open = math.MaxUint32 - 7
		}
		s.check(t, &d, edit(rng, s.ids))
	}
}

func FuzzUpdate(f *testing.F) {
	f.Add([]byte("abcdefghijklmnopqrstuvwxyz"), []byte("acdefgbhijkklmnopqrsuvwxyz!"))
	f.Fuzz(func(t *testing.T, a, b []byte) {
		simd.EachLevel(func(simd.Level) {
			var d Differ
			var s subject
			for _, list := range [][]byte{a, b, a} {
				next := make([]uint32, len(list), len(list)+simd.AlignSlack)
				for i, id := range list {
					next[i] = uint32(id)
				}
				s.check(t, &d, next)
			}
		})
	})
}
