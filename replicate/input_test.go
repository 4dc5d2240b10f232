package replicate_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
)

func TestInputsRunOnceInOrderAndJustInTime(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c := w.join(replicate.ViewerConfig{}, clientutils.LinkConfig{})
	_, err := w.moves.Send(c.replica, move{})
	require.ErrorIs(t, err, replicate.ErrNotConnected)
	w.step()
	c.frame = func() {
		c.replica.Advance(w.interval)
		must(w.moves.Send(c.replica, move{}))
	}
	var last uint64
	for _, oneWay := range []int{3, 6, 1} {
		link := clientutils.LinkConfig{Latency: time.Duration(oneWay) * w.interval, LossPercent: 10}
		w.ok(c.up.SetConfig(link))
		w.ok(c.down.SetConfig(link))
		var uneven int
		var before replicate.ViewerStats
		for tick := range 450 {
			if tick == 150 {
				before, uneven = c.Stats(), 0
			}
			due := w.moves.AppendDue(nil, c.Viewer)
			require.Empty(t, w.moves.AppendDue(nil, c.Viewer))
			for _, command := range due {
				last++
				require.Equal(t, last, command.Seq)
			}
			if len(due) != 1 {
				uneven++
			}
			w.step()
		}
		require.InDelta(t, 2*oneWay+1, c.Stats().InputLead, 1)
		require.Less(t, c.Stats().InputsLate-before.InputsLate, uint64(8))
		require.Less(t, uneven, 20)
	}
	require.Zero(t, c.Stats().InputsRefused)
}

func TestAHeldButtonOutlastsAMissingInput(t *testing.T) {
	w, c, _ := connected(t, unit{})
	_, ok := w.moves.Held(c.Viewer)
	require.False(t, ok)
	var held, presses int
	var before move
	for tick := 8; tick < 18; tick++ {
		if tick != 12 {
			must(w.moves.Send(c.replica, move{Fire: tick >= 10 && tick <= 13}))
		}
		w.acknowledge(c)
		now, _ := w.moves.Held(c.Viewer)
		if now.Fire {
			held++
		}
		if now.Fire && !before.Fire {
			presses++
		}
		before = now
		w.step()
	}
	require.Equal(t, 4, held)
	require.Equal(t, 1, presses)
	for range 35 {
		w.moves.Held(c.Viewer)
		w.step()
	}
	_, ok = w.moves.Held(c.Viewer)
	require.False(t, ok, "a silent client lets go")
}

func TestAClientCannotSpeedItselfUp(t *testing.T) {
	w, c, _ := connected(t, unit{})
	var ran int
	for range 1000 {
		for range 10 {
			must(w.moves.Send(c.replica, move{}))
		}
		ran += len(w.moves.AppendDue(nil, c.Viewer))
		w.step()
	}
	require.InDelta(t, 1100, ran, 100)
	require.Greater(t, c.Stats().InputsRefused, uint64(8000))
}

func TestAnInputForAFarTickIsRefusedAndLaterOnesRun(t *testing.T) {
	w, c, _ := connected(t, unit{})
	c.replica.Advance(0)
	c.replica.Advance(50_000 * w.interval)
	must(w.moves.Send(c.replica, move{Fire: true}))
	w.acknowledge(c)
	require.EqualValues(t, 1, c.Stats().InputsRefused)
	w.step()
	c.replica.Advance(w.interval)
	seq := must(w.moves.Send(c.replica, move{DX: 1}))
	var ran []replicate.Command[move]
	for range 5 {
		w.step()
		ran = w.moves.AppendDue(ran, c.Viewer)
	}
	require.Len(t, ran, 1)
	require.Equal(t, seq, ran[0].Seq)
	require.Equal(t, move{DX: 1}, ran[0].Input)
}

func TestACommandForAReusedSlotIsRefused(t *testing.T) {
	w, c, old := connected(t, unit{})
	must(w.moves.Send(c.replica, move{At: old}))
	ack := c.replica.AppendAck(nil)
	w.ok(w.server.Despawn(old))
	w.tick()
	heir := w.unit(unit{Health: 100})
	require.Equal(t, old.Index(), heir.Index())
	w.tick()
	w.ok(c.Receive(ack))
	named := w.moves.AppendDue(nil, c.Viewer)[0].Input.At
	require.Equal(t, old, named)
	require.False(t, c.Sees(named))
	require.ErrorIs(t, w.units.Set(w.server, named, unit{}), replicate.ErrNoEntity)
	require.ErrorIs(t, w.server.Despawn(named), replicate.ErrNoEntity)
	u, _ := w.units.Value(w.server, heir)
	require.Equal(t, 100, u.Health)
}

func TestThePredictorNeedsNoGlue(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c := w.join(replicate.ViewerConfig{Budget: 16_000}, lossy(10))
	step := func(u *unit, m move) {
		u.X += m.DX / 3
		*u = must(w.units.Quantize(*u))
	}
	me := must(replicate.NewPredictor(c.replica, w.units, w.moves, replicate.PredictorConfig[unit, move]{Step: step, Smoothing: 300 * time.Millisecond}))
	_, err := me.Send(move{})
	require.ErrorIs(t, err, replicate.ErrNotConnected)
	body := unit{X: 5}
	key := w.unit(body)
	w.ok(c.Follow(key))
	var frame int
	var lag float32 // the furthest that the drawn state has been from the logical one
	c.frame = func() {
		c.replica.Advance(w.interval)
		before, ok := me.Logical()
		if frame++; !ok {
			return
		}
		m := move{DX: float32(frame%23-10) / 13}
		must(me.Send(m))
		logical, _ := me.Logical()
		require.InDelta(t, before.X+m.DX/3, logical.X, 0.011, "an input shows at once")
		if half, _ := me.RenderAt(0.5); me.Stats().Corrections == 0 {
			require.InDelta(t, (before.X+logical.X)/2, half.X, 1e-4)
		}
		drawn, _ := me.Render()
		lag = max(lag, drawn.X-logical.X, logical.X-drawn.X)
	}
	play := func(ticks int) {
		for range ticks {
			for _, command := range w.moves.AppendDue(nil, c.Viewer) {
				step(&body, command.Input)
			}
			w.set(key, body)
			w.step()
		}
	}
	play(600)
	require.Greater(t, me.Stats().Reconciled, uint64(250))
	require.Positive(t, me.Stats().Pending)
	require.Zero(t, me.Stats().Corrections)

	body.X += 50
	w.ok(w.units.Teleport(w.server, key, body))
	play(60)
	require.Zero(t, lag, "a teleport is not eased")

	body.X -= 2
	play(60)
	require.EqualValues(t, 1, me.Stats().Corrections)
	require.InDelta(t, 1.8, lag, 0.5)

	c.frame = nil
	play(60)
	logical, _ := me.Logical()
	require.Equal(t, body, logical)
}

func TestTheFirstInputsRunHoweverLongTheRoundTrip(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c := w.join(replicate.ViewerConfig{}, clientutils.LinkConfig{Latency: 400 * time.Millisecond})
	c.frame = func() { _, _ = w.moves.Send(c.replica, move{}) } // refused until connected
	for range 120 {
		w.moves.AppendDue(nil, c.Viewer)
		w.step()
	}
	require.Greater(t, c.Stats().InputsAccepted, uint64(80))
	require.Zero(t, c.Stats().InputsRefused)
}
