package clientutils

import (
	"math"
	"time"
)

// bottleneck is the part of a link at which packets wait: for bandwidth, and
// for a stall to end.
type bottleneck struct {
	busyUntil    time.Duration // when the last packet's last bit leaves
	stalledUntil time.Duration // the end of the latest stall
	stalls       periods

	waiting flightQueue[int64] // the packets' sizes, by when they leave
	bytes   int64              // the sum of waiting
}

func (b *bottleneck) reset() {
	b.busyUntil, b.stalledUntil = math.MinInt64, math.MinInt64
	b.stalls.reset()
	b.waiting.heap, b.bytes = b.waiting.heap[:0], 0
}

// freeAt returns when a packet sent now could start to leave.
func (b *bottleneck) freeAt(cfg *LinkConfig, now time.Duration) time.Duration {
	if cfg.BitsPerSecond == 0 {
		return max(now, b.stalledUntil)
	}
	return max(now, b.stalledUntil, b.busyUntil)
}

// transmit queues a packet and returns when its last bit leaves, or false if
// there is no room for it.
func (b *bottleneck) transmit(cfg *LinkConfig, rng *Rand, payload int, now time.Duration) (time.Duration, bool) {
	for b.waiting.due(now) {
		b.bytes -= b.waiting.pop()
	}
	size := int64(min(payload, math.MaxInt32)) + int64(cfg.OverheadBytes)
	departure := b.freeAt(cfg, now)
	if !b.admits(cfg, size, departure-max(now, b.stalledUntil)) {
		return 0, false
	}
	if end := b.stalls.endAt(departure, rng); end > departure {
		departure, b.stalledUntil = end, end
	}
	if cfg.BitsPerSecond > 0 {
		nanos := math.Ceil(float64(size) * 8e9 / float64(cfg.BitsPerSecond))
		departure += min(duration(nanos), maxLinkDelay)
		b.busyUntil = departure
	}
	if cfg.QueueBytes > 0 && size > 0 {
		b.waiting.push(size, departure)
		b.bytes += size
	}
	return departure, true
}

// admits reports whether the queue takes a packet that would wait backlog for bandwidth.
func (b *bottleneck) admits(cfg *LinkConfig, size int64, backlog time.Duration) bool {
	switch {
	case cfg.QueueBytes > 0 && b.bytes > 0 && b.bytes+size > int64(cfg.QueueBytes):
		return false
	case cfg.MaxBacklog > 0:
		return backlog <= cfg.MaxBacklog
	}
	return cfg.QueueBytes > 0 || backlog <= time.Second
}
