package roster_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/roster"
)

func from(base int) func(int) int { return func(bot int) int { return base + bot } }

func TestAStoppedFillLeavesNoBotWaiting(t *testing.T) {
	r := roster.New[int](roster.Config{Capacity: 2, Waitlist: true})
	crew := roster.NewCrew(r)
	require.Equal(t, []int{0, 1}, crew.Fill(nil, 5, 1, from(100)))
	require.Zero(t, r.CountWaiting())

	r.Admit(7)
	require.Empty(t, crew.Fill(nil, 1, 1, from(7)))
	require.Equal(t, []int{7}, keysOf(r.Waiting()), "a key that was waiting already keeps its place")
}

func TestABotsSeatIsNeverHeld(t *testing.T) {
	r := roster.New[int](roster.Config{Capacity: 2, HoldSeats: true})
	crew := roster.NewCrew(r)
	r.Admit(7)
	crew.Fill(nil, 1, 1, from(100))
	require.False(t, crew.Vacate(0) || crew.Vacate(-1) || crew.Vacate(2))
	require.True(t, crew.Vacate(1))
	require.Equal(t, roster.SeatOpen, r.State(1))
	require.Zero(t, crew.Len())
}

func TestRefillingBeforeAPruneKeepsTheBotAndReportsItsOldSeat(t *testing.T) {
	r := roster.New[int](roster.Config{Capacity: 2, Waitlist: true})
	crew := roster.NewCrew(r)
	r.Admit(1)
	crew.Fill(nil, 1, 1, from(100))
	r.Admit(2)
	r.Resolve(nil)
	r.Depart(1)
	r.Resolve(nil)
	require.Equal(t, []int{0}, crew.Fill(nil, 1, 1, from(100)))
	require.Equal(t, []int{1}, crew.Prune(nil))
	require.Equal(t, []int{100, 2}, keysOf(r.All()))
	require.Empty(t, crew.Prune(nil))
}

func TestAfterAPruneTheCrewIsExactlyTheRostersBots(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	pruned := 0
	for _, hold := range []bool{false, true} {
		r := roster.New[int](roster.Config{Capacity: 4, Waitlist: true, HoldSeats: hold})
		crew := roster.NewCrew(r)
		for range 10_000 {
			switch person := rng.IntN(5); rng.IntN(8) {
			case 0, 1:
				crew.Fill(nil, rng.IntN(4), 1+rng.IntN(2), from(100+rng.IntN(6)))
			case 2:
				r.Admit(person)
			case 3:
				r.Remove(person)
			case 4:
				crew.Vacate(person)
			case 5, 6:
				r.Resolve(nil)
			case 7:
				lost := crew.Prune(nil)
				require.True(t, slices.IsSorted(lost))
				pruned += len(lost)
				var want []int
				for seat, key := range r.All() {
					if bot, _ := crew.Bot(seat); key >= 100 {
						require.Equal(t, key, bot)
						want = append(want, seat)
					}
				}
				require.Equal(t, want, slices.Collect(crew.Seats()))
				require.Less(t, slices.Max(append(keysOf(r.Waiting()), 0)), 100)
			}
		}
	}
	require.Positive(t, pruned)
}
