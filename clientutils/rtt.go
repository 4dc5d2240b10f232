package clientutils

import (
	"cmp"
	"math"
	"time"
)

// RTTConfig configures an [RTTEstimator].
type RTTConfig struct {
	// Alpha is the weight of each new sample in the round trip, from 0 to 1. The
	// jitter moves twice as fast. The default is 0.125, as in TCP.
	Alpha float64
}

// RTTStats is an estimate of the round trip. It is all zero before any sample.
type RTTStats struct {
	RTT     time.Duration // smoothed
	OneWay  time.Duration // half of RTT
	Min     time.Duration // the shortest sample
	Jitter  time.Duration // mean deviation; half the sample, after the first
	Samples uint64
}

// RTTEstimator smooths round-trip times.
type RTTEstimator struct {
	alpha       float64
	rtt, jitter float64 // nanoseconds
	least       time.Duration
	samples     uint64
}

// NewRTTEstimator returns an estimator with no samples. It panics if cfg is out
// of range.
func NewRTTEstimator(cfg RTTConfig) *RTTEstimator {
	must(isShare(cfg.Alpha), "RTTConfig.Alpha is not from 0 to 1")
	return &RTTEstimator{alpha: cmp.Or(cfg.Alpha, 0.125)}
}

// Observe takes one round trip: the time of a reply less the time of its
// request. It reports false, and changes nothing, if that is negative.
func (e *RTTEstimator) Observe(rtt time.Duration) bool {
	if rtt < 0 {
		return false
	}
	sample := float64(rtt)
	if e.samples++; e.samples == 1 {
		e.rtt, e.jitter, e.least = sample, sample/2, rtt
		return true
	}
	e.jitter = toward(e.jitter, math.Abs(sample-e.rtt), min(2*e.alpha, 1))
	e.rtt = toward(e.rtt, sample, e.alpha)
	e.least = min(e.least, rtt)
	return true
}

// Stats returns the present estimates.
func (e *RTTEstimator) Stats() RTTStats {
	return RTTStats{
		RTT:     duration(e.rtt),
		OneWay:  duration(e.rtt / 2),
		Min:     e.least,
		Jitter:  duration(e.jitter),
		Samples: e.samples,
	}
}

// Reset forgets every sample.
func (e *RTTEstimator) Reset() { *e = RTTEstimator{alpha: e.alpha} }
