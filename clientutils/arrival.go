package clientutils

import (
	"cmp"
	"math"
	"time"
)

// ArrivalConfig configures an [ArrivalMonitor].
type ArrivalConfig struct {
	// Alpha is the weight of each new sample, from 0 to 1. The default is 0.1.
	Alpha float64
	// Deviations is how many times the jitter to add to the delay. The default
	// is 2, which covers jitter that is evenly spread.
	Deviations float64
	// MinDelay and MaxDelay bound the delay. MaxDelay defaults to one second,
	// or to MinDelay if that is more.
	MinDelay, MaxDelay time.Duration
}

// ArrivalStats describes how snapshots have been arriving.
type ArrivalStats struct {
	Interval time.Duration // mean gap between the stamps that arrive
	Lateness time.Duration // mean age of a snapshot on arrival
	Jitter   time.Duration // mean deviation of that age
	Samples  uint64
}

// ArrivalMonitor chooses a render delay from the way that snapshots arrive: long
// enough that the next one is usually here before it is needed, and no longer.
// Loss widens the gaps between stamps, and so lengthens the delay too.
type ArrivalMonitor struct {
	cfg                        ArrivalConfig
	interval, lateness, jitter float64 // nanoseconds
	newest                     time.Duration
	samples                    uint64
}

// NewArrivalMonitor returns a monitor with no samples. It panics if cfg is out
// of range.
func NewArrivalMonitor(cfg ArrivalConfig) *ArrivalMonitor {
	cfg.Alpha = cmp.Or(cfg.Alpha, 0.1)
	cfg.Deviations = cmp.Or(cfg.Deviations, 2)
	cfg.MaxDelay = cmp.Or(cfg.MaxDelay, max(time.Second, cfg.MinDelay))
	must(isShare(cfg.Alpha), "ArrivalConfig.Alpha is not from 0 to 1")
	must(isSize(float32(cfg.Deviations)), "ArrivalConfig.Deviations is negative or not finite")
	must(cfg.MinDelay >= 0 && cfg.MinDelay <= cfg.MaxDelay, "ArrivalConfig.MinDelay is not from 0 to MaxDelay")
	return &ArrivalMonitor{cfg: cfg}
}

// Observe notes a snapshot stamped serverTime that arrived at now. Both are on
// the server's timeline: take now from the clock that the delay will be
// subtracted from, such as [RenderClock.Now].
//
// An early snapshot counts as on time, and no gap or age counts as more than
// MaxDelay, so one stall or wild stamp is soon forgotten.
func (m *ArrivalMonitor) Observe(serverTime, now time.Duration) {
	limit := float64(m.cfg.MaxDelay)
	late := min(max(gap(now, serverTime), 0), limit)
	m.samples++
	if m.samples == 1 {
		m.lateness, m.newest = late, serverTime
		return
	}
	m.jitter = toward(m.jitter, math.Abs(late-m.lateness), m.cfg.Alpha)
	m.lateness = toward(m.lateness, late, m.cfg.Alpha)

	step := gap(serverTime, m.newest)
	if step > 0 || step < -limit { // far behind: the newest stamp was wrong
		m.newest = serverTime
	}
	if step <= 0 {
		return
	}
	if step = min(step, limit); m.interval == 0 {
		m.interval = step
	}
	m.interval = toward(m.interval, step, m.cfg.Alpha)
}

// Delay returns the interval, plus the lateness, plus Deviations times the
// jitter, within the configured bounds. The second result is false, and the
// delay too short to trust, until two stamps have given an interval.
func (m *ArrivalMonitor) Delay() (time.Duration, bool) {
	need := duration(m.interval + m.lateness + float64(m.cfg.Deviations*m.jitter))
	return min(max(need, m.cfg.MinDelay), m.cfg.MaxDelay), m.interval > 0
}

// Stats returns the present estimates.
func (m *ArrivalMonitor) Stats() ArrivalStats {
	return ArrivalStats{
		Interval: duration(m.interval),
		Lateness: duration(m.lateness),
		Jitter:   duration(m.jitter),
		Samples:  m.samples,
	}
}

// Reset forgets every sample.
func (m *ArrivalMonitor) Reset() { *m = ArrivalMonitor{cfg: m.cfg} }
