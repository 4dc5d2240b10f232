package congestion

import (
	"math"
	"time"
)

const (
	// baseSpan is the least time for which the base round trip is remembered.
	baseSpan = 15 * time.Second
	// noiseMemory is over about how many samples jitter is averaged.
	noiseMemory = 32
	// firstNoise is the jitter assumed of an unknown path, with the weight of a few samples.
	firstNoise, firstNoiseWeight = 12 * time.Millisecond, 4
	// mostSwing bounds what one stall adds to the jitter.
	mostSwing = 100 * time.Millisecond
	// leastFall is the least by which a round trip is noticed to fall, and fallSpan for how long.
	leastFall, fallSpan = 5 * time.Millisecond, 400 * time.Millisecond
)

// delayFilter splits round trips into the path's own, a queue and jitter.
type delayFilter struct {
	standing time.Duration    // the least of the last three samples
	bases    [2]time.Duration // the least median of three, in this span and the one before
	since    time.Duration    // when this span began
	fell     time.Duration    // when low last fell
	low      time.Duration    // the least median since the rate was last cut
	noise    time.Duration    // the mean size of a swing up and down, which a queue does not make
	gap      time.Duration    // the mean time between samples
}

// observe takes the history's newest sample.
func (f *delayFilter) observe(h *history, now time.Duration) {
	a, b, c := h.at(0).trip, h.at(1).trip, h.at(2).trip
	median := max(min(a, b), min(max(a, b), c))
	f.standing = min(a, b, c)
	level := min(median, f.standing+mostSwing)
	switch {
	case h.count <= 3:
		f.bases, f.since, f.noise, f.gap = [2]time.Duration{level, level}, now, firstNoise, groupSpan
		return
	case now-f.since >= baseSpan && !h.at(1).queued:
		f.bases, f.since = [2]time.Duration{level, f.bases[0]}, now
	}
	if level < f.low-leastFall {
		f.low, f.fell = level, now
	}
	f.bases[0] = min(f.bases[0], level)
	last := h.stretch(0)
	memory := time.Duration(min(h.count-3+firstNoiseWeight, noiseMemory))
	f.noise += (min((b-median).Abs(), mostSwing) - f.noise) / memory
	f.gap += (min(last.acking, last.sending, 2*stallGap) - f.gap) / memory
}

// base returns the round trip without a queue.
func (f *delayFilter) base() time.Duration { return min(f.bases[0], f.bases[1]) }

// queue returns how long all recent packets have queued.
func (f *delayFilter) queue() time.Duration { return f.standing - f.base() }

// watchFall follows a cut in the rate.
func (f *delayFilter) watchFall() { f.low = math.MaxInt64 }

// falling reports that round trips are still getting shorter since that cut. Only a
// queue that is left to drain right out shows the base.
func (f *delayFilter) falling(now time.Duration) bool { return f.fell != 0 && now-f.fell < fallSpan }

// rebase takes the standing round trip for the path's own.
func (f *delayFilter) rebase() { f.bases = [2]time.Duration{f.standing, f.standing} }
