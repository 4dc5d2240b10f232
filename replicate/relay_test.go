package replicate_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
)

// relay plays through a gateway whose inputs take effect some ticks after they are due,
// and for a while not at all. It returns the predictor's statistics once all have run.
func relay(t *testing.T, format int, confirm bool) replicate.PredictorStats {
	w := newWorld(t, replicate.Config{Format: format})
	c := w.join(replicate.ViewerConfig{}, lossy(10))
	step := func(u *unit, m move) {
		u.X += m.DX
		*u = must(w.units.Quantize(*u))
	}
	me := must(replicate.NewPredictor(c.replica, w.units, w.moves, replicate.PredictorConfig[unit, move]{Step: step}))
	var body unit
	key := w.unit(body)
	w.ok(c.Follow(key))
	if confirm {
		c.ConfirmInputs(0)
		c.Reset() // which does not undo it
	}
	sent := 0
	c.frame = func() {
		c.replica.Advance(w.interval)
		if _, ok := me.Logical(); ok && sent < 200 {
			must(me.Send(move{DX: 0.5}))
			sent++
		}
	}
	var away []replicate.Command[move]
	for tick := range 400 {
		ran := max(len(away)-3, min(len(away), tick%2))
		away = w.moves.AppendDue(away, c.Viewer)
		for ; ran > 0 && (tick < 100 || tick > 130); ran-- {
			step(&body, away[0].Input)
			w.set(key, body)
			if confirm {
				c.ConfirmInputs(away[0].Seq)
			}
			away = away[1:]
		}
		w.step()
	}
	require.EqualValues(t, 100, body.X)
	return me.Stats()
}

func TestAGatewaySaysWhichInputsHaveRun(t *testing.T) {
	for format := 1; format <= 2; format++ {
		stats := relay(t, format, true)
		require.Greater(t, stats.Reconciled, uint64(100))
		require.Zero(t, stats.Corrections)
		require.Zero(t, stats.Pending)
		require.Greater(t, relay(t, format, false).Corrections, uint64(20))
	}
}

func TestAnInputThatIsNotYetDueCannotBeConfirmed(t *testing.T) {
	w, c, key := connected(t, unit{})
	me := must(replicate.NewPredictor(c.replica, w.units, w.moves, replicate.PredictorConfig[unit, move]{Step: func(*unit, move) {}}))
	w.ok(c.Follow(key))
	c.ConfirmInputs(1000)
	w.run(3)
	seq := must(me.Send(move{}))
	var due []replicate.Command[move]
	for range 10 {
		due = w.moves.AppendDue(due, c.Viewer)
		w.step()
	}
	require.Len(t, due, 1)
	require.Equal(t, 1, me.Stats().Pending)
	c.ConfirmInputs(seq)
	w.run(3)
	require.Zero(t, me.Stats().Pending)
	c.Close()
	c.ConfirmInputs(seq)
}

func TestAnAbandonedRequestHasAnUnknownOutcome(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	c := w.direct()
	w.ok(w.craft.Handle(w.server, func(call craftCall) {
		w.ok(call.Abandon())
		require.ErrorIs(t, call.Reply(remark{}), replicate.ErrConfig)
	}))
	var outcomes []error
	w.ok(w.craft.Send(c.replica, remark{}, func(_ remark, err error) { outcomes = append(outcomes, err) }))
	w.run(time.Second)
	require.Equal(t, []error{replicate.ErrOutcomeUnknown}, outcomes)
	require.ErrorIs(t, craftCall{}.Abandon(), replicate.ErrNoViewer)
}
