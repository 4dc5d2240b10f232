package replicate

import (
	"cmp"
	"fmt"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// PredictorConfig configures a [Predictor].
type PredictorConfig[T, I any] struct {
	// Step applies one input to the entity. It must be the rule that the server
	// runs for each [Command]. They agree exactly if both end it with [Kind.Quantize],
	// and round each product, as in float32(v*dt), which arm64 would otherwise fuse.
	Step func(state *T, input I)
	// Quantize rounds the state after each Step, by the server's schema. Use it in place
	// of ending Step with [Kind.Quantize], which the server then calls after Step, so that
	// they still agree when the server changes a field's step.
	Quantize bool
	// Smoothing is the time over which a correction is eased out. Zero snaps.
	Smoothing time.Duration
	// MaxInputs is the most unconfirmed inputs kept to replay. The default is 256.
	MaxInputs int
	// Teleported reports whether a Step was a jump, which is then never drawn as a slide.
	// The server should use [Kind.Teleport] for the same steps. By default none is.
	Teleported func(before, after T) bool
}

// PredictorStats counts a predictor's work.
type PredictorStats struct {
	Reconciled  uint64 // states taken from the server
	Corrections uint64 // those that moved the prediction by more than one step of a field
	Pending     int    // inputs that the server has yet to run
}

// Predictor runs the player's inputs at once on the entity that the viewer
// follows, and corrects itself from the packets that the replica applies.
type Predictor[T, I any] struct {
	replica *Replica
	kind    *Kind[T]
	input   *Input[I]

	pending  *clientutils.InputBuffer[I]
	entity   *clientutils.PredictedEntity[T, I]
	smoother *clientutils.ErrorSmoother[T]
	previous T       // before the last input
	alpha    float32 // as last drawn
	jumped   bool    // a step has teleported since this was cleared
	jumpedAt uint64  // the last input that is thought to teleport, until the server has run it
	key      Key
	tick     schema.Tick      // of the last state taken
	binding  *binding.Binding // of the last state taken
	states   [2][]uint32
	stats    PredictorStats
}

// NewPredictor returns the replica's predictor, in place of any earlier one.
func NewPredictor[T, I any](p *Replica, kind *Kind[T], input *Input[I], cfg PredictorConfig[T, I]) (*Predictor[T, I], error) {
	if err := cmp.Or(kind.check(p.core.Definitions()), input.check(p.core.Definitions())); err != nil {
		return nil, err
	}
	if cfg.Step == nil {
		return nil, fmt.Errorf("%w: Step is nil", ErrConfig)
	}
	if err := cmp.Or(atLeast("Smoothing", cfg.Smoothing, 0), atLeast("MaxInputs", cfg.MaxInputs, 0)); err != nil {
		return nil, err
	}
	d := &Predictor[T, I]{replica: p, kind: kind, input: input, alpha: 1, pending: clientutils.NewInputBuffer[I](cmp.Or(cfg.MaxInputs, 256))}
	var initial T
	d.entity = clientutils.NewPredictedEntity(initial, d.pending, func(state *T, input I) {
		d.previous = *state
		*state = kind.guard(p, *state)
		binding.Detach(kind.binding, state) // Step may change collections in place
		cfg.Step(state, input)
		if cfg.Quantize && d.binding != nil {
			_ = binding.Round(d.binding, state) // a state out of range stays as it is, as on the server
		}
		if cfg.Teleported != nil && cfg.Teleported(d.previous, *state) {
			d.previous, d.jumped = *state, true
		}
	})
	d.smoother = clientutils.NewErrorSmoother(clientutils.Smoothing{Duration: cfg.Smoothing}, d.towards)
	p.onAdvance = d.smoother.Advance
	p.core.OnApplied(d.reconcile)
	return d, nil
}

// Send is [Input.Send], and also runs the input, rounded as the server will get it.
func (d *Predictor[T, I]) Send(input I) (seq uint64, err error) {
	if seq, err = d.input.Send(d.replica, input); err != nil {
		return 0, err
	}
	binding.Restore(d.replica.core.Match().Input, &input, d.replica.encoder.state, schema.AllFields, nil)
	d.jumped = false
	d.entity.Apply(seq, input)
	if d.jumped {
		d.jumpedAt = seq
		d.smoother.Reset()
	}
	return seq, nil
}

// Logical returns the predicted state, for game rules. It reports false while
// the viewer follows no entity of the predictor's kind.
func (d *Predictor[T, I]) Logical() (value T, ok bool) {
	if d.key == 0 || d.key != d.replica.core.Followed() {
		return value, false
	}
	return d.kind.guard(d.replica, d.entity.Logical()), true
}

// Render returns the state to draw: [Predictor.Logical], with any correction
// eased by [Replica.Advance].
func (d *Predictor[T, I]) Render() (value T, ok bool) { return d.RenderAt(1) }

// RenderAt is [Predictor.Render] for frames that are shorter than a tick: it draws
// the fraction alpha of the last input's step, as [clientutils.FixedTimestep.Alpha]
// gives it.
func (d *Predictor[T, I]) RenderAt(alpha float32) (value T, ok bool) {
	if _, ok = d.Logical(); !ok {
		return value, false
	}
	d.alpha = alpha
	return d.kind.guard(d.replica, d.drawn()), true
}

func (d *Predictor[T, I]) drawn() T {
	return d.smoother.Render(d.towards(d.previous, d.entity.Logical(), d.alpha))
}

// towards blends from the live side, so that fields that do not blend are up to date.
func (d *Predictor[T, I]) towards(past, live T, t float32) T {
	if t < 1 {
		binding.Blend(d.kind.binding, &live, &past, 1-max(t, 0))
	}
	return live
}

// Stats counts the predictor's work.
func (d *Predictor[T, I]) Stats() PredictorStats {
	stats := d.stats
	stats.Pending = d.pending.Len()
	return stats
}

func (d *Predictor[T, I]) reconcile(run uint64, synced bool) {
	t := d.replica.core.Held(d.replica.core.Followed())
	if !synced || t == nil || !d.kind.owns(t) {
		return
	}
	d.binding = t.Binding()
	for i := range d.states {
		d.states[i] = sliceutil.Resized(d.states[i], d.binding.Width)
	}
	before, seen := d.entity.Logical(), d.drawn()
	d.jumped = false
	verdict := d.entity.Reconcile(d.kind.newest(t), run)
	if verdict != clientutils.Accepted {
		return
	}
	last := t.Newest()
	fresh := t.Key() != d.key || t.Entered() == d.replica.core.Newest().Seq
	jumped := last.Tick > d.tick && last.Timing.JumpedWithin(last.Tick-d.tick)
	d.key, d.tick = t.Key(), last.Tick
	d.stats.Reconciled++
	mayJump := d.jumped || d.jumpedAt != 0 // a correction may then span the jump
	if d.jumped {
		d.jumpedAt = max(d.jumpedAt, run+1)
	} else if run >= d.jumpedAt {
		d.jumpedAt = 0
	}
	after := d.entity.Logical()
	if fresh || jumped {
		d.smoother.Reset()
	} else if !binding.Close(d.binding, &before, &after, last.Shape, d.states) {
		d.stats.Corrections++
		d.smoother.Begin(seen)
		if mayJump {
			d.smoother.Reset()
		}
	} else {
		return
	}
	if d.pending.Len() == 0 {
		d.previous = after
	}
}
