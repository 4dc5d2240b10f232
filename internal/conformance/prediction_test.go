package conformance

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/earshot-go/earshot/clientutils"
)

func TestVectorsPrediction(t *testing.T) {
	replayVectors(t, "prediction", map[string]func(vector){
		"held_input":            heldInputVector,
		"input_buffer_overflow": overflowVector,
		"predicted_entity":      entityVector,
		"predicted_player":      playerVector,
		"remote_view":           remoteViewVector,
	}, nil)
}

func add(x *float32, dx float32) { *x += dx }

// The vector does not state its frames. They are at 60 Hz, one before each step.
func heldInputVector(v vector) {
	integrate := func(x *float32, speed float32, dt time.Duration) { *x += speed * float32(dt.Seconds()) }
	me := clientutils.NewHeldInputPredictor(0, clientutils.HeldInputConfig[float32]{Pull: v.float32("blend")}, integrate, lerp)
	me.Hold(v.float32("hold"))
	for _, step := range v.each("steps") {
		me.Advance(clientutils.StepForRate(60))
		switch step.text("op") {
		case "advance":
			step.has(object{"logical": me.Logical()})
		case "reconcile":
			c := me.Reconcile(step.float32("authoritative"), step.seconds("age_secs"))
			step.has(object{"seen": c.Seen, "settled": c.Settled})
		default:
			step.unknownOp()
		}
	}
}

func overflowVector(v vector) {
	inputs := clientutils.NewInputBuffer[bool](v.int("max_size"))
	for i := range v.uint64("recorded") {
		inputs.Record(i+1, true)
	}
	held := slices.Sorted(maps.Keys(maps.Collect(inputs.All())))
	v.has(object{"len": inputs.Len(), "overflowed": inputs.Dropped(), "oldest_retained_seq": held[0]})
}

func entityVector(v vector) {
	inputs := clientutils.NewInputBuffer[float32](v.int("input_buffer"))
	entity := clientutils.NewPredictedEntity(0, inputs, add)
	for _, step := range v.each("steps") {
		switch step.text("op") {
		case "input":
			entity.Apply(step.uint64("seq"), step.float32("input"))
		case "reconcile":
			entity.Reconcile(step.float32("authoritative"), step.uint64("acked_seq"))
			step.has(object{"last_authoritative": entity.Authoritative()})
		default:
			step.unknownOp()
		}
		step.has(object{"predicted": entity.Logical(), "buffered": inputs.Len()})
	}
}

// The vector does not state its inputs. Each adds 2.
func playerVector(v vector) {
	me := clientutils.NewPredictedPlayer(0, clientutils.PlayerConfig[float32]{
		MaxInputs: v.int("input_buffer"),
		Smoothing: clientutils.Smoothing{Duration: v.seconds("smoothing_secs")},
	}, add, lerp)
	for _, step := range v.each("steps") {
		switch step.text("op") {
		case "input":
			step.has(object{"seq": me.Input(2), "unacked": me.Unacked()})
		case "reconcile":
			c, _ := me.Reconcile(step.float32("authoritative"), step.uint64("acked_seq"))
			step.has(object{"seen": c.Seen, "settled": c.Settled, "unacked": me.Unacked()})
		case "advance":
			me.Advance(step.seconds("dt_secs"))
		default:
			step.unknownOp()
		}
		step.has(object{"logical": me.Logical(), "render": me.Render()})
	}
}

// extrapolating returns a buffer that projects at the vector's velocity.
func extrapolating(v vector) *clientutils.SnapshotBuffer[float32] {
	velocity := v.float32("velocity_x")
	return clientutils.NewSnapshotBuffer(clientutils.SnapshotConfig[float32]{
		MaxExtrapolation: v.millis("max_extrapolation_ms"),
		Project:          func(x float32, dt time.Duration) float32 { return x + velocity*float32(dt.Seconds()) },
	}, lerp)
}

// filled records a list of [milliseconds, state] pairs.
func filled(buffer *clientutils.SnapshotBuffer[float32], samples []vector) *clientutils.SnapshotBuffer[float32] {
	for _, sample := range samples {
		pair := sample.items()
		buffer.Record(float32(pair[1].number()), millis(pair[0].number()))
	}
	return buffer
}

func remoteViewVector(v vector) {
	cfg := clientutils.SnapshotConfig[float32]{Capacity: v.int("buffer_size")}
	clamped := filled(clientutils.NewSnapshotBuffer(cfg, lerp), v.each("samples"))
	projected := filled(extrapolating(v), v.each("samples"))
	newest, _ := clamped.NewestTime()
	for _, query := range v.each("queries") {
		at := query.millis("target_ms")
		query.has(object{
			"interpolated_x": maybe(clamped.At(at)), "extrapolated_x": maybe(projected.At(at)), "raw_x": maybe(clamped.At(newest)),
		})
	}
}
