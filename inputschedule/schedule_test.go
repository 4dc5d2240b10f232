package inputschedule_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/inputschedule"
)

var window = inputschedule.Config{MaxLate: 2, MaxEarly: 30}

func TestScheduleMatchesBucketsByTick(t *testing.T) {
	const maxLate, maxEarly, capacity = 3, 5, 6
	rng := rand.New(rand.NewPCG(1, 2))
	s := inputschedule.New[int](inputschedule.Config{MaxLate: maxLate, MaxEarly: maxEarly, Capacity: capacity})
	buckets := map[int][]int{}
	var stats inputschedule.Stats
	current, drained, queued := 10, 0, 0
	for input := range 5000 {
		switch op := rng.IntN(100); {
		case op == 0:
			s.Clear()
			clear(buckets)
			drained, queued = 0, 0
		case op < 15:
			current++
		case op < 30:
			want := []int{-1}
			for tick := range current + 1 {
				want = append(want, buckets[tick]...)
				delete(buckets, tick)
			}
			if len(want) > 1 {
				drained, queued = current, queued-(len(want)-1)
			}
			if op%2 == 0 {
				require.Equal(t, want, s.AppendDue([]int{-1}, uint64(current)))
			} else if last, ok := s.ExecuteDue(uint64(current)); ok {
				require.Equal(t, want[len(want)-1], last)
			} else {
				require.Len(t, want, 1)
			}
		default:
			offset := rng.IntN(13) - 5
			want := inputschedule.Scheduled
			switch {
			case offset < -maxLate:
				want, stats.TickClosed, stats.LastMargin = inputschedule.TickClosed, stats.TickClosed+1, int64(offset)
			case offset > maxEarly:
				want, stats.TooFarAhead, stats.LastMargin = inputschedule.TooFarAhead, stats.TooFarAhead+1, int64(offset)
			case queued == capacity:
				want, stats.QueueFull = inputschedule.QueueFull, stats.QueueFull+1
			case offset < 0:
				want, stats.Late = inputschedule.Late, stats.Late+1
			}
			require.Equal(t, want, s.Submit(uint64(current+offset), input, uint64(current)))
			if want.Accepted() {
				due := max(current+offset, drained)
				buckets[due] = append(buckets[due], input)
				queued++
				stats.Accepted++
			}
		}
		require.Equal(t, queued, s.Len())
		require.Equal(t, stats, s.Stats())
	}
	require.Positive(t, min(stats.Late, stats.TickClosed, stats.TooFarAhead, stats.QueueFull))
	s.Reset()
	require.Zero(t, s.Stats())
	require.Zero(t, s.Len())
}

func TestAPastTickIsLateEvenAfterThisTicksDrain(t *testing.T) {
	s := inputschedule.New[int](window)
	s.Submit(10, 1, 10)
	s.ExecuteDue(10)
	require.Equal(t, inputschedule.Late, s.Submit(9, 2, 10))
}

func TestAFloodIsBounded(t *testing.T) {
	const flood = 10_000_000
	var s inputschedule.Schedule[int]
	for i := range flood {
		s.Submit(5, i, 5)
	}
	require.Equal(t, 256, s.Len())
	require.EqualValues(t, flood-256, s.Stats().Rejected())
	require.Len(t, s.AppendDue(nil, 5), 256)
	require.Equal(t, inputschedule.Scheduled, s.Submit(6, 0, 6))
}

func TestExtremeTicksAndWindows(t *testing.T) {
	const top = math.MaxUint64
	for _, c := range []struct {
		window, tick, current uint64
		want                  inputschedule.Verdict
		margin                int64
	}{
		{30, top, 100, inputschedule.TooFarAhead, math.MaxInt64},
		{30, 0, top, inputschedule.TickClosed, math.MinInt64},
		{30, top, top - 1, inputschedule.Scheduled, 0},
		{30, 0, 1, inputschedule.Late, 0},
		{top, top, 100, inputschedule.Scheduled, 0},
		{top, 0, top, inputschedule.Late, 0},
	} {
		var s inputschedule.Schedule[int]
		s.SetWindow(c.window, c.window)
		require.Equal(t, c.want, s.Submit(c.tick, 0, c.current), "%+v", c)
		require.Equal(t, c.margin, s.Stats().LastMargin, "%+v", c)
	}
}

func TestAFarFutureInputDoesNotBlockTheNext(t *testing.T) {
	s := inputschedule.New[string](window)
	require.Equal(t, inputschedule.TooFarAhead, s.Submit(50_000, "far", 100))
	require.Zero(t, s.Len())
	require.Equal(t, inputschedule.Scheduled, s.Submit(102, "near", 100))
	require.Empty(t, s.AppendDue(nil, 101))
	require.Equal(t, []string{"near"}, s.AppendDue(nil, 102))
}

func TestHeldFireSurvivesALostInput(t *testing.T) {
	s := inputschedule.New[bool](window)
	var fire inputschedule.Held[bool]
	var held, pressed []uint64
	for tick := uint64(8); tick <= 16; tick++ {
		if tick != 12 {
			s.Submit(tick, tick >= 10 && tick <= 13, tick)
		}
		down, wasDown := fire.AdvanceTo(s, tick)
		if down {
			held = append(held, tick)
		}
		if down && !wasDown {
			pressed = append(pressed, tick)
		}
	}
	require.Equal(t, []uint64{10, 11, 12, 13}, held)
	require.Equal(t, []uint64{10}, pressed)
}

func TestALateStateNeverReplacesANewerOne(t *testing.T) {
	s := inputschedule.New[string](window)
	var h inputschedule.Held[string]
	s.Submit(11, "stop", 11)
	h.AdvanceTo(s, 11)
	require.Equal(t, inputschedule.Late, s.Submit(10, "run", 12))
	state, _ := h.AdvanceTo(s, 12)
	require.Equal(t, "stop", state)

	h.Reset()
	s.Reset()
	s.Submit(1, "again", 2)
	state, previous := h.AdvanceTo(s, 2)
	require.Equal(t, []string{"again", ""}, []string{state, previous})
}

// The client's tick count stops while it is paused, and it corrects the count
// from the margin that the server reports a round trip later.
func TestInputsRecoverAfterAPause(t *testing.T) {
	const pause, resume, roundTrip = 100, 400, 6
	s := inputschedule.New[int](window)
	stick := inputschedule.Held[int]{Timeout: 10}
	var clientTick int64
	var still []uint64
	for tick := range uint64(resume + 60) {
		if tick == resume+roundTrip {
			clientTick -= s.Stats().LastMargin
		}
		if tick < pause || tick >= resume {
			s.Submit(uint64(clientTick), 1, tick)
			clientTick++
		}
		if state, _ := stick.AdvanceTo(s, tick); state == 0 {
			still = append(still, tick)
		}
	}
	require.EqualValues(t, pause+10, still[0])
	require.EqualValues(t, resume+roundTrip-1, still[len(still)-1])
}

func TestATickAllocatesNothing(t *testing.T) {
	s := inputschedule.New[int](window)
	var h inputschedule.Held[int]
	var out []int
	var tick uint64
	require.Zero(t, testing.AllocsPerRun(10, func() {
		for range 100 {
			tick += 2
			s.Submit(tick+9, 1, tick)
			s.Submit(tick+4, 2, tick)
			out = s.AppendDue(out[:0], tick)
			h.AdvanceTo(s, tick+1)
		}
	}))
}

func TestANegativeCapacityPanics(t *testing.T) {
	require.Panics(t, func() { inputschedule.New[int](inputschedule.Config{Capacity: -1}) })
}

func TestNames(t *testing.T) {
	require.Equal(t, "[Verdict(0) scheduled late tick closed too far ahead queue full]",
		fmt.Sprint([...]inputschedule.Verdict{0, 1, 2, 3, 4, 5}))
}
