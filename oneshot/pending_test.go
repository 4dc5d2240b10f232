package oneshot_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/oneshot"
)

type message = oneshot.Message[int, int]

func TestPendingMatchesAList(t *testing.T) {
	const retry, attempts = 10, 3
	type item struct {
		message
		last time.Duration
		sent int
	}
	rng := rand.New(rand.NewPCG(1, 2))
	p := oneshot.New[int, int](oneshot.Config{Retry: retry, Attempts: attempts})
	var list []item
	var stats oneshot.Stats
	var now time.Duration
	for op := range 5000 {
		key := rng.IntN(12)
		isKey := func(it item) bool { return it.Key == key }
		now += time.Duration(rng.IntN(4))
		switch choice := rng.IntN(100); {
		case choice == 0:
			resend, gaveUp := p.AppendDue(nil, nil, false, now)
			require.Empty(t, append(resend, gaveUp...))
			list = nil
		case choice < 40:
			require.Equal(t, op, p.Declare(key, op, now))
			list = append(slices.DeleteFunc(list, isKey), item{message{Key: key, Op: op}, now, 1})
			stats.Declared++
		case choice < 55:
			had := slices.ContainsFunc(list, isKey)
			require.Equal(t, had, p.Confirm(key))
			if list = slices.DeleteFunc(list, isKey); had {
				stats.Confirmed++
			}
		default:
			wantResend, wantGaveUp := []message{{Key: key}}, []message{{Key: key}}
			var kept []item
			for _, it := range list {
				switch {
				case now-it.last < retry:
					kept = append(kept, it)
				case it.sent < attempts:
					kept, wantResend = append(kept, item{it.message, now, it.sent + 1}), append(wantResend, it.message)
					stats.Resent++
				default:
					wantGaveUp = append(wantGaveUp, it.message)
					stats.GaveUp++
				}
			}
			list = kept
			resend, gaveUp := p.AppendDue([]message{{Key: key}}, []message{{Key: key}}, true, now)
			require.Equal(t, wantResend, resend)
			require.Equal(t, wantGaveUp, gaveUp)
		}
		require.Len(t, list, p.Len())
		require.Equal(t, stats, p.Stats())
		got, ok := p.Get(key)
		require.Equal(t, slices.ContainsFunc(list, isKey), ok)
		if ok {
			require.Equal(t, list[slices.IndexFunc(list, isKey)].Op, got)
		}
	}
	require.Positive(t, min(stats.Confirmed, stats.Resent, stats.GaveUp))
}

func TestTheDefaultsResendSevenTimesThenGiveUp(t *testing.T) {
	var p oneshot.Pending[int, int]
	p.Declare(1, 2, 0)
	var resend, gaveUp []message
	now := time.Duration(0)
	for len(gaveUp) == 0 && now < time.Minute {
		now += time.Millisecond
		resend, gaveUp = p.AppendDue(resend, gaveUp, true, now)
	}
	require.Len(t, resend, 7)
	require.Equal(t, []message{{Key: 1, Op: 2}}, gaveUp)
	require.Equal(t, 3200*time.Millisecond, now)
}

func TestAHugeRetryDoesNotWrap(t *testing.T) {
	p := oneshot.New[int, int](oneshot.Config{Retry: math.MaxInt64})
	p.Declare(1, 2, time.Second)
	resend, _ := p.AppendDue(nil, nil, true, time.Hour)
	require.Empty(t, resend)
}

func TestANaNKeyIsNotKept(t *testing.T) {
	var p oneshot.Pending[float64, int]
	require.Equal(t, 2, p.Declare(math.NaN(), 2, 0))
	require.Zero(t, p.Len())
}

func TestATickAllocatesNothing(t *testing.T) {
	var p oneshot.Pending[int, int]
	var resend, gaveUp []message
	var now time.Duration
	require.Zero(t, testing.AllocsPerRun(10, func() {
		for key := range 20 {
			p.Declare(key, 0, now)
		}
		for p.Len() > 0 {
			now += time.Second
			resend, gaveUp = p.AppendDue(resend[:0], gaveUp[:0], true, now)
		}
	}))
}

func TestANegativeSchedulePanics(t *testing.T) {
	require.Panics(t, func() { oneshot.New[int, int](oneshot.Config{Retry: -1}) })
	require.Panics(t, func() { oneshot.New[int, int](oneshot.Config{Attempts: -1}) })
}
