// Package rendererror measures how far what a client drew was from the truth.
// It needs the true states, so it runs on a host or in a test harness.
//
//   - Score one frame against the server's history: [Measure].
//   - Read the result: [Tally.Mean], [Tally.Worst], [Tally.Stats].
//   - Combine frames or clients: [Tally.Merge].
//   - Score distances that you work out yourself: [Tally.Add].
package rendererror

import (
	"iter"
	"math"
	"time"

	"github.com/earshot-go/earshot/history"
)

// Measure scores every state that a client drew against the truth at the given
// time. That should be the instant which the client was showing: against the
// present, a client is charged for its render delay even when it draws perfectly.
//
// An entity whose history does not cover that time is skipped rather than scored
// against a guess. For the same sum on every run, drawn should have a fixed
// order, which a map does not.
func Measure[ID comparable, S any](
	truth *history.Buffer[ID, S], at time.Duration, drawn iter.Seq2[ID, S], distance func(drawn, truth S) float32,
) Tally {
	var t Tally
	// A direct call leaves Measure small enough to inline, and so the loop's
	// closure on the caller's stack.
	drawn(func(id ID, state S) bool {
		if actual, ok := truth.Within(id, at); ok {
			t.Add(distance(state, actual))
		} else {
			t.stats.Skipped++
		}
		return true
	})
	return t
}

// Stats counts what went into a [Tally]. Check it before trusting a low error:
// a history too short for the render delay scores nothing, and reads as zero.
type Stats struct {
	Scored  uint64 // distances in the mean
	Skipped uint64 // entities with no history at the time asked
	Invalid uint64 // distances ignored as NaN, infinite or negative
}

// Tally accumulates errors. The zero value is empty.
type Tally struct {
	sum   float64
	worst float32
	stats Stats
}

// Add scores one distance. One that is NaN, infinite or negative is only counted,
// in [Stats.Invalid].
func (t *Tally) Add(distance float32) {
	if !(distance >= 0 && distance <= math.MaxFloat32) {
		t.stats.Invalid++
		return
	}
	t.sum += float64(distance)
	t.worst = max(t.worst, distance)
	t.stats.Scored++
}

// Merge adds all that went into other, so that each distance weighs the same.
func (t *Tally) Merge(other Tally) {
	t.sum += other.sum
	t.worst = max(t.worst, other.worst)
	t.stats.Scored += other.stats.Scored
	t.stats.Skipped += other.stats.Skipped
	t.stats.Invalid += other.stats.Invalid
}

// Mean returns the mean distance, or zero if none was scored.
func (t Tally) Mean() float32 { return float32(t.sum / float64(max(t.stats.Scored, 1))) }

// Worst returns the greatest distance, or zero if none was scored.
func (t Tally) Worst() float32 { return t.worst }

// Stats returns the counts.
func (t Tally) Stats() Stats { return t.stats }

// Reset empties the tally.
func (t *Tally) Reset() { *t = Tally{} }
