package roster_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/roster"
)

func TestSeatTableMatchesAStack(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	table := roster.NewSeatTable[int](4)
	seats, free := make([]int, 4), []int{0, 1, 2, 3}
	seen := map[roster.Seating]bool{}
	for range 1000 {
		key := 1 + rng.IntN(8)
		want, wantSeating := slices.Index(seats, key), roster.Existing
		if rng.IntN(3) == 0 {
			seat, ok := table.Remove(key)
			require.Equal(t, want, seat)
			if ok {
				seats[seat], free = 0, append(free, seat)
			}
			continue
		}
		if want < 0 && len(free) == 0 {
			wantSeating = roster.Refused
		} else if want < 0 {
			want, wantSeating, free = free[len(free)-1], roster.Fresh, free[:len(free)-1]
			seats[want] = key
		}
		seat, seating := table.Seat(key)
		found, _ := table.SeatOf(key)
		_, occupied := table.Occupant(seat)
		require.Equal(t, []int{want, want, 4 - len(free)}, []int{seat, found, table.Len()})
		require.Equal(t, wantSeating, seating)
		require.Equal(t, seating.Accepted(), occupied)
		seen[seating] = true
	}
	require.Len(t, seen, 3)
}

func TestReseatingReportsWhoNoLongerFits(t *testing.T) {
	table := roster.NewSeatTable[string](4)
	for _, key := range []string{"a", "b", "c"} {
		table.Seat(key)
	}
	require.Empty(t, table.Reseat(nil, 6))
	require.Equal(t, map[int]string{5: "a", 4: "b", 3: "c"}, maps.Collect(table.All()))
	require.Equal(t, []string{"c"}, table.Reseat(nil, 2))
	require.Equal(t, map[int]string{1: "a", 0: "b"}, maps.Collect(table.All()))
	require.Panics(t, func() { table.Reseat(nil, -1) })
	require.Equal(t, []int{2, 2}, []int{table.Len(), table.Capacity()})
}

func TestAHeldSlotIsOccupied(t *testing.T) {
	slots := roster.NewSeatSlots[string](1)
	slots.Seat("a")
	slots.Hold("a")
	_, again := slots.Seat("a")
	_, other := slots.Seat("b")
	require.Equal(t, []roster.Seating{roster.Existing, roster.Refused}, []roster.Seating{again, other})
	require.Equal(t, []roster.SeatState{0, roster.SeatHeld, 0}, []roster.SeatState{slots.State(-1), slots.State(0), slots.State(1)})
}

func TestAQueuedKeyKeepsItsRank(t *testing.T) {
	var q roster.RankedQueue[string]
	q.Push("a", 1)
	q.Push("b", 1)
	position, added := q.Push("b", 0)
	require.Equal(t, 1, position)
	require.False(t, added)
	require.Equal(t, []string{"a", "b"}, keysOf(q.All()))
}
