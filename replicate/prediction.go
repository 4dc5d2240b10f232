package replicate

import (
	"cmp"
	"fmt"
	"iter"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/predict"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// PredictionConfig configures a [Prediction].
type PredictionConfig[I any] struct {
	_ incomparable

	// Step applies one input to the scene. It is what the server gives [Command.Run]. They
	// agree exactly if it rounds each product, as in float32(v*dt), which arm64 would
	// otherwise fuse.
	Step func(scene *Scene, input I)
	// Smoothing is the time over which a correction, or a change of control, is eased
	// out. Zero snaps.
	Smoothing time.Duration
	// MaxInputs is the most unconfirmed inputs kept to replay. A spawn waits for the
	// server for as many. The default is 256.
	MaxInputs int
}

// Prediction is a [Predictor] for more than the avatar. It runs the player's inputs at once
// on a [Scene], whose entities it takes from one tick of the server, so that a driver and a
// cart agree. Name each kind in it with [Predict]. In format 1 it has only the followed entity.
type Prediction[I any] struct {
	replica *Replica
	input   *Input[I]
	step    func(*Scene, I)
	scene   Scene
	pending *clientutils.InputBuffer[I]
}

// NewPrediction returns the replica's prediction, in place of any earlier one or [Predictor].
func NewPrediction[I any](p *Replica, input *Input[I], cfg PredictionConfig[I]) (*Prediction[I], error) {
	if err := cmp.Or(input.check(p.core.Definitions()), atLeast("Smoothing", cfg.Smoothing, 0), atLeast("MaxInputs", cfg.MaxInputs, 0)); err != nil {
		return nil, err
	}
	if cfg.Step == nil {
		return nil, fmt.Errorf("%w: Step is nil", ErrConfig)
	}
	most := cmp.Or(cfg.MaxInputs, 256)
	d := &Prediction[I]{replica: p, input: input, step: cfg.Step, pending: clientutils.NewInputBuffer[I](most)}
	d.scene.client = predict.NewScene(&p.core, predict.Config{Smoothing: cfg.Smoothing, MaxInputs: most, Replay: d.replay})
	p.onAdvance = d.scene.client.Advance
	p.core.OnApplied(d.scene.client.Applied)
	return d, nil
}

// Send is [Input.Send], and also runs the input, rounded as the server will get it.
func (d *Prediction[I]) Send(input I) (seq uint64, err error) {
	if seq, err = d.input.Send(d.replica, input); err != nil {
		return 0, err
	}
	binding.Restore(d.replica.core.Match().Input, &input, d.replica.encoder.state, schema.AllFields, nil)
	d.pending.Record(seq, input)
	d.run(seq, input)
	return seq, nil
}

func (d *Prediction[I]) run(seq uint64, input I) {
	d.scene.client.Step(seq, func() { d.step(&d.scene, input) })
}

func (d *Prediction[I]) replay(run uint64) {
	d.pending.Acknowledge(run)
	for seq, input := range d.pending.All() {
		d.run(seq, input)
	}
}

// Stats counts the prediction's work. A packet that moves several entities is one correction.
func (d *Prediction[I]) Stats() PredictorStats {
	s := d.scene.client.Stats()
	return PredictorStats{Reconciled: s.Reconciled, Corrections: s.Corrections, Pending: d.pending.Len()}
}

// PredictedConfig says what becomes of the entities that a step makes with [Kind.SpawnIn].
type PredictedConfig[T any] struct {
	_ incomparable

	// Move takes one a tick further, as the server does on each tick after the one in
	// which it was spawned. By default they stay put.
	Move func(state *T)
	// Settled is called once for each, by [Replica.Apply] or [Replica.Advance]. Until then
	// it is drawn under a provisional key, whose index is above [MaxEntities]. From then
	// on it is drawn under the server's key, or if that is zero, is gone.
	Settled func(provisional, key Key)
}

// Predicted is one kind of entity as a predicting client shows it.
type Predicted[T any] struct {
	_   incomparable
	set *predict.Set[T]
}

// Predict lets a prediction's step edit and spawn entities of a kind, from the next packet
// on. It replaces any earlier call for that kind.
func Predict[T, I any](d *Prediction[I], kind *Kind[T], cfg PredictedConfig[T]) (*Predicted[T], error) {
	if err := kind.check(d.replica.core.Definitions()); err != nil {
		return nil, err
	}
	return &Predicted[T]{set: predict.NewSet(d.scene.client, kind.index, cfg.Move, cfg.Settled)}, nil
}

// Logical returns the predicted state of an entity in the scene, for game rules.
func (d *Predicted[T]) Logical(key Key) (value T, ok bool) { return d.set.Logical(key) }

// Drawn is [Kind.Drawn] with the prediction: it yields every entity of the kind, once.
// Those in the scene are drawn as by [Predictor.RenderAt]; pass 1 if a frame is a tick.
// A spawn moves at once with the inputs. When the server's arrives it goes at half speed,
// along the same path, until it has fallen back to [Replica.Instant] with everything else.
// Do not send an input or apply a packet meanwhile.
func (d *Predicted[T]) Drawn(alpha float32) iter.Seq2[Key, T] {
	return func(yield func(Key, T) bool) { d.set.DrawAll(alpha, yield) }
}

// Render returns one entity of [Predicted.Drawn].
func (d *Predicted[T]) Render(key Key, alpha float32) (value T, ok bool) {
	return d.set.Draw(key, alpha)
}
