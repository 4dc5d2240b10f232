package clientutils_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
)

func newPlayer(ease time.Duration) *clientutils.PredictedPlayer[float32, float32] {
	cfg := clientutils.PlayerConfig[float32]{Smoothing: clientutils.Smoothing{Duration: ease}}
	return clientutils.NewPredictedPlayer(0, cfg, add, lerp)
}

func TestStaleAndImpossibleAcksAreRefused(t *testing.T) {
	p := newPlayer(100 * ms)
	for seq := range uint64(10) {
		require.Equal(t, seq+1, p.Input(1))
	}
	_, verdict := p.Reconcile(8, 8)
	require.True(t, verdict.Accepted())

	for ack, want := range map[uint64]clientutils.Verdict{5: clientutils.Stale, 11: clientutils.Impossible, 1000: clientutils.Impossible} {
		c, verdict := p.Reconcile(5, ack)
		require.Equal(t, want, verdict)
		require.Equal(t, clientutils.Correction[float32]{Seen: 10, Predicted: 10, Settled: 10}, c)
		require.Equal(t, []clientutils.SequencedInput[float32]{{Seq: 9, Input: 1}, {Seq: 10, Input: 1}}, p.AppendUnacked(nil))
		require.Equal(t, float32(8), p.Authoritative())
	}

	c, _ := p.Reconcile(3, 8) // the same ack: the server moved an idle player
	require.Equal(t, clientutils.Correction[float32]{Seen: 10, Predicted: 10, Settled: 5, Mispredicted: true}, c)
	require.Equal(t, clientutils.PlayerStats{Accepted: 2, Mispredicted: 1, Stale: 1, Impossible: 2}, p.Stats())
}

func TestReorderedUpdatesWithOneAckAreToldApartByTime(t *testing.T) {
	p := newPlayer(0)
	take := func(x float32, ack uint64, at time.Duration) string {
		_, verdict := p.ReconcileUpdate(clientutils.AuthoritativeUpdate[float32]{State: x, Ack: ack, Time: at})
		return verdict.String()
	}
	require.Equal(t, "accepted", take(2, 0, 200*ms))
	require.Equal(t, "stale", take(1, 0, 100*ms))
	require.Equal(t, "impossible", take(9, 1, time.Hour))
	require.Equal(t, float32(2), p.Logical())
	require.Equal(t, "accepted", take(3, 0, math.MaxInt64))
	require.Equal(t, "accepted", take(4, p.Input(1), 300*ms), "a wild stamp does not block the stream")
	require.Equal(t, "accepted", take(5, 1, 400*ms))
	require.Equal(t, "Verdict(0)", clientutils.Verdict(0).String())
}

func TestNoErrorStartsNoEase(t *testing.T) {
	p := newPlayer(100 * ms)
	p.Reconcile(1, p.Input(1))
	p.Input(1)
	require.Equal(t, float32(2), p.Render(), "fresh input shows at once")

	p.Reconcile(6, 2)
	p.Advance(50 * ms)
	c, _ := p.Reconcile(6, 2)
	require.Equal(t, clientutils.Correction[float32]{Seen: 4, Predicted: 6, Settled: 6}, c)
	p.Advance(50 * ms)
	require.Equal(t, float32(6), p.Render(), "the ease under way was not restarted")
}

func TestAgreeOverlooksQuantisation(t *testing.T) {
	p := clientutils.NewPredictedPlayer(0, clientutils.PlayerConfig[float32]{
		Smoothing: clientutils.Smoothing{Duration: time.Second},
		Agree:     func(a, b float32) bool { return distance(a, b) < 0.01 },
	}, add, lerp)
	c, _ := p.Reconcile(1, p.Input(1.004))
	require.False(t, c.Mispredicted)
	require.Equal(t, float32(1), p.Render())
	c, _ = p.Reconcile(1.5, 1)
	require.True(t, c.Mispredicted)
}

func TestTeleportKeepsTheNumbers(t *testing.T) {
	p := newPlayer(time.Second)
	p.Input(1)
	p.Input(1)
	p.Reconcile(5, 1)
	p.Teleport(100)
	require.Equal(t, []float32{100, 100, 100}, []float32{p.Render(), p.Logical(), p.Authoritative()})
	require.Zero(t, p.Unacked())
	require.Equal(t, uint64(1), p.Acked())
	require.Equal(t, uint64(3), p.Input(1))
}

func TestInactivePlayerFollowsTheServer(t *testing.T) {
	p := newPlayer(0)
	p.Input(1)
	p.SetActive(false)
	require.False(t, p.Active())
	require.Equal(t, uint64(2), p.Input(1))
	require.Equal(t, float32(1), p.Logical())
	p.Reconcile(7, 0)
	require.Equal(t, float32(7), p.Logical())
	require.Zero(t, p.Unacked())

	p.SetActive(true)
	p.Input(1)
	c, _ := p.Reconcile(9, 2)
	require.Equal(t, float32(10), c.Settled)
}

func TestPlayerMatchesAFullReplay(t *testing.T) {
	const capacity = 8
	step := func(s *uint64, input uint64) { *s = *s*31 + input } // order matters
	p := clientutils.NewPredictedPlayer(0, clientutils.PlayerConfig[uint64]{MaxInputs: capacity}, step,
		func(_, b uint64, _ float32) uint64 { return b })
	rng := clientutils.NewRand(3)
	var inputs []uint64
	var want, acked uint64
	for range 5000 {
		if rng.UpTo(3) > 0 {
			inputs = append(inputs, rng.Uint64())
			step(&want, inputs[p.Input(inputs[len(inputs)-1])-1])
		} else {
			n := uint64(len(inputs))
			state, ack := rng.Uint64(), n+2-rng.UpTo(min(n, 14))
			_, verdict := p.Reconcile(state, ack)
			require.Equal(t, ack >= acked && ack <= n, verdict.Accepted())
			if verdict.Accepted() {
				want, acked = state, ack
				for _, input := range inputs[max(ack+capacity, n)-capacity:] {
					step(&want, input)
				}
			}
		}
		require.Equal(t, want, p.Logical())
	}
	s := p.Stats()
	require.NotContains(t, []uint64{s.Accepted, s.Stale, s.Impossible, s.DroppedInputs}, uint64(0))
}

func TestEntityAndBufferRefuseOldNumbers(t *testing.T) {
	inputs := clientutils.NewInputBuffer[float32](4)
	require.False(t, inputs.Record(0, 1))
	e := clientutils.NewPredictedEntity(0, inputs, add)
	require.True(t, e.Apply(5, 1))
	require.True(t, e.Apply(9, 2))
	require.False(t, inputs.Record(9, 1))
	for seq := range inputs.All() {
		require.Equal(t, uint64(5), seq)
		break
	}
	require.Equal(t, clientutils.Accepted, e.Reconcile(3, 9))
	require.False(t, e.Apply(9, 1), "even once the buffer is empty")
	require.Equal(t, float32(3), e.Logical())
}

func TestHeldInputLeansTowardsTheProjectedState(t *testing.T) {
	p := clientutils.NewHeldInputPredictor(0, clientutils.HeldInputConfig[float32]{Distance: distance, TeleportDistance: 4}, glide, lerp)
	p.Hold(2)
	p.Advance(time.Second)
	p.Advance(-time.Second)
	require.Equal(t, []float32{2, 2}, []float32{p.Held(), p.Render()})

	require.False(t, p.Reconcile(1, 500*ms).Mispredicted)
	c := p.Reconcile(5, 500*ms) // an error of exactly 4 is not a teleport
	require.Equal(t, clientutils.Correction[float32]{Seen: 2, Predicted: 2, Settled: 3, Mispredicted: true}, c)
	require.Equal(t, float32(5), p.Authoritative())
	require.Equal(t, float32(21), p.Reconcile(20, 500*ms).Settled)

	p.SetPull(0)
	require.Equal(t, float32(21), p.Reconcile(22, 0).Settled)

	p.SetActive(false)
	require.False(t, p.Active())
	p.Advance(time.Second)
	require.Equal(t, float32(21), p.Logical())
	require.Equal(t, float32(22), p.Reconcile(22, time.Second).Settled)
}

func TestTrackerNeverGoesBack(t *testing.T) {
	var tracker clientutils.InputTracker[string]
	require.False(t, tracker.Record("a", 0))
	require.True(t, tracker.Record("a", 3))
	require.False(t, tracker.Record("a", 3))
	require.False(t, tracker.Record("a", 2))
	require.True(t, tracker.Record("b", 1))
	last, ok := tracker.Last("a")
	require.True(t, ok)
	require.Equal(t, uint64(3), last)

	require.True(t, tracker.Remove("a"))
	require.False(t, tracker.Remove("a"))
	require.True(t, tracker.Record("a", 1))
	require.Equal(t, 2, tracker.Len())
	tracker.Clear()
	_, ok = tracker.Last("b")
	require.False(t, ok)
}
