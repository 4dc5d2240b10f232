package cell_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/cell"
	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/world"
)

var corner = cell.Corner{X: world.MaxSize - world.CellWidth, Z: 64}

func Example() {
	at := cell.Corner{X: 32, Z: 64}
	records := []cell.Record{{Entity: game.Entity{ID: world.ID{Serial: 7}, X: 40.26, Z: 70}}}
	message, _ := cell.Append(nil, cell.Header{Run: 1, Seq: 1, Tick: 1}, at, records, 1024)
	got, header, _ := cell.Decode(nil, at, message)
	fmt.Println(len(message), "bytes:", got[0].X, got[0].Z, header.Last)
	// Output: 12 bytes: 40.265625 70 true
}

func randomRecords(rng *rand.Rand, n int) (records []cell.Record) {
	var id uint64
	for range n {
		id += rng.Uint64() >> (10 + rng.IntN(54))
		r := cell.Record{Entity: game.Entity{ID: world.IDFromNumber(id), Term: rng.Uint32() >> rng.IntN(33)}, Destroyed: rng.IntN(9) == 0}
		if !r.Destroyed {
			r.X, r.Z = corner.X+rng.Float32()*(32-world.Step), corner.Z+rng.Float32()*(32-world.Step)
			r.Heading, r.Health = 6*rng.Float32()-3, uint8(rng.Uint32())
		}
		records = append(records, r)
	}
	return records
}

func TestSplitMessagesFitAndLoseNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	whole, split := 0, 0
	for range 300 {
		want, limit := randomRecords(rng, rng.IntN(60)), cell.MinLimit+rng.IntN(500)
		var got []cell.Record
		h := cell.Header{Run: rng.Uint64(), Seq: rng.Uint64(), Tick: rng.Uint64()}
		for rest := want; !h.Last; h.Part++ {
			var message []byte
			message, rest = cell.Append([]byte("kept"), h, corner, rest, limit)
			require.Equal(t, "kept", string(message[:4]))
			require.LessOrEqual(t, len(message)-4, limit)
			records, header, err := cell.Decode(got, corner, message[4:])
			require.NoError(t, err)
			h.Last, got = len(rest) == 0, records
			require.Equal(t, h, header)
		}
		if h.Part == 1 {
			whole++
		} else {
			split++
		}
		require.Len(t, got, len(want))
		for i, w := range want {
			require.InDelta(t, w.Heading, got[i].Heading, math.Pi/256+1e-6)
			w.X, w.Z, w.Heading = world.Snap(w.X), world.Snap(w.Z), got[i].Heading
			require.Equal(t, w, got[i])
		}
	}
	require.Positive(t, whole)
	require.Positive(t, split)
}

func TestTheLargestRecordFitsTheLeastLimit(t *testing.T) {
	const most = math.MaxUint64
	record := cell.Record{Entity: game.Entity{ID: world.IDFromNumber(most), Term: math.MaxUint32}}
	message, rest := cell.Append(nil, cell.Header{Run: most, Seq: most, Tick: most, Part: most}, cell.Corner{}, []cell.Record{record}, 0)
	require.Empty(t, rest)
	require.LessOrEqual(t, len(message), cell.MinLimit)
}

func TestDamageIsRefusedWhole(t *testing.T) {
	records := randomRecords(rand.New(rand.NewPCG(3, 4)), 5)
	message, _ := cell.Append(nil, cell.Header{}, corner, records, 1024)
	slices.Reverse(records)
	unsorted, _ := cell.Append(nil, cell.Header{}, corner, records, 1024)
	bad := [][]byte{unsorted, slices.Concat(message, []byte{0}), slices.Concat([]byte{2}, message[1:])}
	for n := range message {
		bad = append(bad, message[:n])
	}
	for _, b := range bad {
		got, _, err := cell.Decode(make([]cell.Record, 1), corner, b)
		require.ErrorIs(t, err, cell.ErrMalformed)
		require.Len(t, got, 1)
	}
}

func FuzzDecode(f *testing.F) {
	for n := range 4 {
		message, _ := cell.Append(nil, cell.Header{Run: 9}, corner, randomRecords(rand.New(rand.NewPCG(5, 6)), n*n), 1024)
		f.Add(message)
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		records, h, err := cell.Decode(nil, corner, message)
		if err != nil {
			require.Empty(t, records)
			return
		}
		require.Less(t, len(records), len(message))
		for _, r := range records {
			require.True(t, r.Destroyed || r.X >= corner.X && r.X < corner.X+32 && r.Z >= corner.Z && r.Z < corner.Z+32)
		}
		again, rest := cell.Append(nil, h, corner, records, len(message))
		require.Empty(t, rest)
		same, _, err := cell.Decode(nil, corner, again)
		require.NoError(t, err)
		require.Equal(t, records, same)
	})
}
