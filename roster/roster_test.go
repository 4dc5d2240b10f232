package roster_test

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/roster"
)

func keysOf[K any](all iter.Seq2[int, K]) (keys []K) {
	for _, key := range all {
		keys = append(keys, key)
	}
	return keys
}

// model keeps a roster in plain slices. Key zero marks an open seat.
type model struct {
	roster.Config
	seats, waiting []int
	rank           map[int]int
	held           map[int]bool
	locked         bool
}

func (m *model) enqueue(key int) int {
	m.waiting = append(m.waiting, key)
	slices.SortStableFunc(m.waiting, func(a, b int) int { return m.rank[a] - m.rank[b] })
	return slices.Index(m.waiting, key)
}

func (m *model) admit(key, rank int) roster.Admission {
	seat, position, open := slices.Index(m.seats, key), slices.Index(m.waiting, key), slices.Index(m.seats, 0)
	switch {
	case m.held[key]:
		delete(m.held, key)
		return roster.Admission{Kind: roster.Resumed, Seat: seat}
	case seat >= 0:
		return roster.Admission{Kind: roster.Seated, Seat: seat}
	case position >= 0:
		return roster.Admission{Kind: roster.Waitlisted, Seat: roster.NoSeat, Position: position}
	}
	m.rank[key] = rank
	switch {
	case !m.locked && open >= 0 && !slices.ContainsFunc(m.waiting, func(k int) bool { return m.rank[k] <= rank }):
		m.seats[open] = key
		return roster.Admission{Kind: roster.Seated, Seat: open, Fresh: true}
	case m.Waitlist && len(m.waiting) < m.MaxWaiting:
		return roster.Admission{Kind: roster.Waitlisted, Seat: roster.NoSeat, Position: m.enqueue(key)}
	case m.locked:
		return roster.Admission{Kind: roster.Locked, Seat: roster.NoSeat}
	}
	return roster.Admission{Kind: roster.Full, Seat: roster.NoSeat}
}

func (m *model) depart(key int, hold bool) roster.Departure {
	seat, position := slices.Index(m.seats, key), slices.Index(m.waiting, key)
	switch {
	case seat >= 0 && hold:
		m.held[key] = true
		return roster.Departure{Kind: roster.Held, Seat: seat}
	case seat >= 0:
		m.seats[seat], m.held[key] = 0, false
		return roster.Departure{Kind: roster.Freed, Seat: seat}
	case position >= 0:
		m.waiting = slices.Delete(m.waiting, position, position+1)
		return roster.Departure{Kind: roster.Unwaitlisted, Seat: roster.NoSeat}
	}
	return roster.Departure{Kind: roster.NotPresent, Seat: roster.NoSeat}
}

func (m *model) resolve() (moves []roster.Shuffle[int]) {
	for !m.locked && len(m.waiting) > 0 {
		head, seat := m.waiting[0], slices.Index(m.seats, 0)
		if seat < 0 {
			for s, key := range m.seats {
				if !m.held[key] && (seat < 0 || m.rank[key] >= m.rank[m.seats[seat]]) {
					seat = s
				}
			}
			if seat < 0 || m.rank[head] >= m.rank[m.seats[seat]] {
				break
			}
			m.enqueue(m.seats[seat])
			moves = append(moves, roster.Shuffle[int]{Kind: roster.Displaced, Key: m.seats[seat], Seat: seat})
		}
		m.seats[seat], m.waiting = head, m.waiting[1:]
		moves = append(moves, roster.Shuffle[int]{Kind: roster.Promoted, Key: head, Seat: seat})
	}
	return moves
}

func (m *model) require(t *testing.T, r *roster.Roster[int], key int) {
	for seat, want := range m.seats {
		got, occupied := r.Occupant(seat)
		require.Equal(t, want, got)
		require.Equal(t, [2]bool{want != 0, m.held[want]}, [2]bool{occupied, r.State(seat) == roster.SeatHeld})
	}
	seated := slices.DeleteFunc(slices.Clone(m.seats), func(k int) bool { return k == 0 })
	require.Equal(t, fmt.Sprint(seated, m.waiting), fmt.Sprint(keysOf(r.All()), keysOf(r.Waiting())))
	seat, _ := r.SeatOf(key)
	position, _ := r.Position(key)
	require.Equal(t, []int{slices.Index(m.seats, key), slices.Index(m.waiting, key), len(seated), len(m.waiting)},
		[]int{seat, position, r.Len(), r.CountWaiting()})
	require.Equal(t, m.locked, r.Locked())
}

func TestRosterMatchesPlainSlices(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	seen := map[fmt.Stringer]bool{}
	for round := range 12 {
		cfg := roster.Config{Capacity: 1 + round/4*2, Waitlist: round&1 != 0, HoldSeats: round&2 != 0, MaxWaiting: 3}
		r := roster.New[int](cfg)
		m := model{Config: cfg, seats: make([]int, cfg.Capacity), rank: map[int]int{}, held: map[int]bool{}}
		for range 600 {
			key, rank := 1+rng.IntN(10), rng.IntN(3)-1
			switch op := rng.IntN(20); {
			case op < 8:
				got := r.AdmitRanked(key, rank)
				require.Equal(t, got.Kind.Accepted(), got.Ticket != 0)
				got.Ticket, seen[got.Kind] = 0, true
				require.Equal(t, m.admit(key, rank), got)
			case op < 12:
				got := r.Depart(key)
				seen[got.Kind] = true
				require.Equal(t, m.depart(key, cfg.HoldSeats), got)
			case op < 13:
				require.Equal(t, m.depart(key, false), r.Remove(key))
			case op < 15:
				seat, ok := r.Expire(key)
				require.Equal(t, m.held[key], ok)
				if ok {
					require.Equal(t, m.depart(key, false).Seat, seat)
				}
			case op < 18:
				moves := r.Resolve(nil)
				require.Equal(t, m.resolve(), moves)
				for _, move := range moves {
					seen[move.Kind] = true
				}
			default:
				if m.locked = rank < 0; m.locked {
					r.Lock()
				} else {
					r.Unlock()
				}
			}
			m.require(t, r, key)
		}
		r.Clear()
		r.Unlock()
		require.Zero(t, r.Len()+r.CountWaiting())
		require.True(t, r.Admit(1).Fresh)
	}
	require.Len(t, seen, 5+4+2, "every ordinary admission, departure and shuffle")
}

func TestANewcomerOvertakesOnlyWorseRanks(t *testing.T) {
	r := roster.New[string](roster.Config{Capacity: 1, Waitlist: true})
	r.Admit("first")
	r.AdmitRanked("waiter", 1)
	r.Depart("first")
	require.Equal(t, roster.Waitlisted, r.AdmitRanked("equal", 1).Kind)
	require.Equal(t, roster.Waitlisted, r.AdmitRanked("worse", 2).Kind)
	require.Equal(t, []roster.Shuffle[string]{{Kind: roster.Promoted, Key: "waiter"}}, r.Resolve(nil))
	r.Depart("waiter")
	require.Equal(t, roster.Seated, r.AdmitRanked("better", 0).Kind)
}

func TestTheOldConnectionsCloseLeavesATakenOverSeatAlone(t *testing.T) {
	for hold, want := range map[bool]roster.DepartureKind{false: roster.Freed, true: roster.Held} {
		r := roster.New[int](roster.Config{Capacity: 2, HoldSeats: hold})
		first, second := r.Admit(7), r.Admit(7)
		require.Equal(t, first.Seat, second.Seat)
		require.False(t, second.Fresh)

		require.Equal(t, roster.Departure{Kind: roster.Superseded, Seat: roster.NoSeat}, r.Disconnect(7, first.Ticket))
		require.Equal(t, roster.SeatTaken, r.State(first.Seat))
		require.Equal(t, want, r.Disconnect(7, second.Ticket).Kind)

		r.Clear()
		require.Equal(t, roster.NotPresent, r.Disconnect(7, first.Ticket).Kind)
		r.Admit(7)
		require.Equal(t, roster.Superseded, r.Disconnect(7, first.Ticket).Kind)
	}
}

func TestATicketOutlastsPromotion(t *testing.T) {
	r := roster.New[int](roster.Config{Capacity: 1, Waitlist: true})
	r.AdmitRanked(1, 1)
	old, latest := r.Admit(2), r.Admit(2)
	require.Equal(t, roster.Superseded, r.Disconnect(2, old.Ticket).Kind)
	r.Resolve(nil)
	require.Equal(t, roster.Freed, r.Disconnect(2, latest.Ticket).Kind)
}

func TestTheWaitlistIsBoundedByDefault(t *testing.T) {
	r := roster.New[int](roster.Config{Capacity: 1, Waitlist: true})
	for key := range 1 + 4096 {
		require.True(t, r.Admit(key).Kind.Accepted())
	}
	require.Equal(t, roster.Full, r.Admit(-1).Kind)
}

func TestNaNKeysAreRefused(t *testing.T) {
	require.Equal(t, roster.InvalidKey, roster.New[float64](roster.Config{Capacity: 1}).Admit(math.NaN()).Kind)
	_, inSlots := roster.NewSeatSlots[float64](1).Seat(math.NaN())
	_, inTable := roster.NewSeatTable[float64](1).Seat(math.NaN())
	_, inQueue := new(roster.RankedQueue[float64]).Push(math.NaN(), 0)
	require.False(t, inSlots.Accepted() || inTable.Accepted() || inQueue)
}

func TestATickAllocatesNothing(t *testing.T) {
	r := roster.New[int](roster.Config{Capacity: 4, Waitlist: true})
	crew := roster.NewCrew(r)
	var moves []roster.Shuffle[int]
	var seats []int
	require.Zero(t, testing.AllocsPerRun(20, func() {
		seats = crew.Fill(seats[:0], 4, 1, from(100))
		r.Admit(1)
		moves = r.Resolve(moves[:0])
		seats = crew.Prune(seats[:0])
		for seat := range crew.Seats() {
			seats = append(seats, seat)
		}
		r.Depart(1)
	}))
	require.Equal(t, []int{3, 0, 1, 2}, seats)
}

func TestBadArgumentsPanic(t *testing.T) {
	require.Panics(t, func() { roster.New[int](roster.Config{}) })
	require.Panics(t, func() { roster.New[int](roster.Config{Capacity: 1, MaxWaiting: -1}) })
	require.PanicsWithValue(t, "roster: capacity is negative", func() { roster.NewSeatTable[int](-1) })
	require.PanicsWithValue(t, "roster: NewCrew's roster is nil", func() { roster.NewCrew[int](nil) })
}

func TestNames(t *testing.T) {
	require.Equal(t, "[AdmissionKind(0) seated resumed waitlisted full locked invalid key] "+
		"[freed held unwaitlisted not present superseded] [promoted displaced ShuffleKind(3)] "+
		"[open taken held] [fresh existing refused]",
		fmt.Sprint([...]roster.AdmissionKind{0, 1, 2, 3, 4, 5, 6}, [...]roster.DepartureKind{1, 2, 3, 4, 5},
			[...]roster.ShuffleKind{1, 2, 3}, [...]roster.SeatState{1, 2, 3}, [...]roster.Seating{1, 2, 3}))
}
