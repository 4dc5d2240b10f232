package clientutils

import (
	"cmp"
	"math"
	"time"
)

// TimestepConfig configures a [FixedTimestep].
type TimestepConfig struct {
	// Step is the length of one step. It is required; see [StepForRate].
	Step time.Duration
	// MaxFrame is the most time that one Advance takes in, so that a stall is
	// not followed by a flood of steps. The default is 250 ms, or Step if that
	// is longer.
	MaxFrame time.Duration
	// MaxSteps is the most steps that one Advance yields. Zero means no limit.
	MaxSteps int
}

// StepForRate returns the step for hz steps a second, to the nearest
// nanosecond. It panics unless hz is from 1e-9 to 1e9.
func StepForRate(hz float64) time.Duration {
	must(hz >= 1e-9 && hz <= 1e9, "hz is not from 1e-9 to 1e9")
	return duration(1e9 / hz)
}

// FixedTimestep turns frames of any length into whole steps of one length, so
// that client and server integrate alike. It also serves as a periodic timer.
// It counts whole nanoseconds, and so never drifts.
type FixedTimestep struct {
	cfg              TimestepConfig
	pending, dropped time.Duration
}

// NewFixedTimestep returns a timestep with no time pending. It panics if cfg is
// out of range.
func NewFixedTimestep(cfg TimestepConfig) *FixedTimestep {
	must(cfg.Step > 0, "TimestepConfig.Step is not positive")
	must(cfg.MaxFrame >= 0, "TimestepConfig.MaxFrame is negative")
	must(cfg.MaxSteps >= 0, "TimestepConfig.MaxSteps is negative")
	cfg.MaxFrame = cmp.Or(cfg.MaxFrame, max(250*time.Millisecond, cfg.Step))
	return &FixedTimestep{cfg: cfg}
}

// Advance takes in a frame's time and returns the number of steps to run now,
// carrying the remainder. Time beyond MaxFrame is dropped. So are steps beyond
// MaxSteps, and the remainder with them. A negative dt counts as zero.
func (t *FixedTimestep) Advance(dt time.Duration) int {
	if dt <= 0 {
		return 0
	}
	taken := min(dt, t.cfg.MaxFrame)
	t.dropped += dt - taken

	// Unsigned, so that the sum of two durations cannot overflow.
	total, step := uint64(t.pending)+uint64(taken), uint64(t.cfg.Step)
	limit := uint64(cmp.Or(t.cfg.MaxSteps, math.MaxInt))
	if total/step > limit {
		t.dropped += time.Duration(total - limit*step)
		t.pending = 0
		return int(limit)
	}
	t.pending = time.Duration(total % step)
	return int(total / step)
}

// Step returns the length of one step.
func (t *FixedTimestep) Step() time.Duration { return t.cfg.Step }

// Pending returns the time carried towards the next step.
func (t *FixedTimestep) Pending() time.Duration { return t.pending }

// Alpha returns Pending as a share of Step, for drawing between the last two steps.
func (t *FixedTimestep) Alpha() float32 { return float32(float64(t.pending) / float64(t.cfg.Step)) }

// Dropped returns all the time discarded for MaxFrame and MaxSteps.
func (t *FixedTimestep) Dropped() time.Duration { return t.dropped }

// Reset forgets the pending and the dropped time.
func (t *FixedTimestep) Reset() { t.pending, t.dropped = 0, 0 }
