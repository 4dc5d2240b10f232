package conformance

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
)

func TestVectorsTiming(t *testing.T) {
	replayVectors(t, "timing", map[string]func(vector){
		"easing":              easingVector,
		"error_smoother":      smootherVector,
		"extrapolation_base":  extrapolationVector,
		"fixed_timestep":      timestepVector,
		"fixed_timestep_hz":   func(v vector) { countSteps(v, stepOf(v, "step_nanos"), "steps") },
		"periodic":            func(v vector) { countSteps(v, v.millis("interval_ms"), "fired") },
		"periodic_hz":         func(v vector) { countSteps(v, stepOf(v, "interval_nanos"), "fired") },
		"interpolation_clock": renderClockVector,
		"snapshot_buffer":     snapshotVector,
	}, map[string]string{
		"playout":    "Earshot has no such type",
		"trajectory": "Earshot has no such type",
	})
}

var easings = map[string]clientutils.Easing{
	"linear":           clientutils.Linear,
	"smoothstep":       clientutils.Smoothstep,
	"ease_in_quad":     clientutils.EaseInQuad,
	"ease_in_cubic":    clientutils.EaseInCubic,
	"ease_out_cubic":   clientutils.EaseOutCubic,
	"ease_in_out_quad": clientutils.EaseInOutQuad,
}

func easingVector(v vector) {
	curves := object{}
	for name, ease := range easings {
		curves[name] = mapped(v.each("inputs"), func(t vector) float32 { return ease(float32(t.number())) })
	}
	v.has(object{"curves": curves})
}

func smootherVector(v vector) {
	smoother := clientutils.NewErrorSmoother(clientutils.Smoothing{Duration: v.seconds("duration_secs"), Easing: easings[v.text("easing")]}, lerp)
	smoother.Begin(v.float32("begin_from"))
	for _, step := range v.each("steps") {
		smoother.Advance(step.seconds("dt_secs"))
		step.has(object{"is_easing": smoother.Active(), "sample_at_logical_0": smoother.Render(0)})
	}
}

func extrapolationVector(v vector) {
	buffer := extrapolating(v)
	buffer.Record(v.float32("state_x"), 0)
	for _, query := range v.each("queries") {
		query.has(object{"x": maybe(buffer.At(query.millis("target_ms")))})
	}
}

func timestepVector(v vector) {
	ticker := clientutils.NewFixedTimestep(clientutils.TimestepConfig{Step: v.millis("step_ms"), MaxFrame: v.millis("max_frame_ms")})
	for _, frame := range v.each("steps") {
		n := ticker.Advance(frame.millis("elapsed_ms"))
		frame.has(object{
			"steps": n, "step_nanos": slices.Repeat([]time.Duration{ticker.Step()}, n), "alpha": ticker.Alpha(),
			"pending_ms": inMillis(ticker.Pending()), "dropped_ms": inMillis(ticker.Dropped()),
		})
	}
}

// stepOf returns the step for the vector's rate, checked against the named field.
func stepOf(v vector, nanos string) time.Duration {
	step := clientutils.StepForRate(v.float("hz"))
	v.field(nanos).is(step)
	return step
}

// countSteps also replays the reference's periodic timer, which is a timestep here.
func countSteps(v vector, step time.Duration, count string) {
	ticker := clientutils.NewFixedTimestep(clientutils.TimestepConfig{Step: step})
	for _, frame := range v.each("steps") {
		frame.field(count).is(ticker.Advance(frame.millis("elapsed_ms")))
	}
}

func renderClockVector(v vector) {
	clock := clientutils.NewRenderClock(clientutils.RenderClockConfig{Delay: v.millis("delay_ms")})
	for _, step := range v.each("steps") {
		switch arg := step.millis("arg"); step.text("op") {
		case "observe":
			clock.Observe(arg)
		case "advance":
			clock.Advance(arg)
		case "resync":
			clock.Resync(arg, step.float("strength"))
		case "set_delay":
			clock.SetDelay(arg)
		default:
			step.unknownOp()
		}
		target, started := clock.Target()
		require.True(v.t, started)
		step.has(object{"target": target.Milliseconds()}) // the reference keeps whole milliseconds
	}
}

func snapshotVector(v vector) {
	cfg := clientutils.SnapshotConfig[float32]{Capacity: v.int("max_size")}
	buffer := filled(clientutils.NewSnapshotBuffer(cfg, lerp), v.each("snapshots"))
	for _, query := range v.each("queries") {
		query.has(object{"state": maybe(buffer.At(query.millis("target")))})
	}
}
