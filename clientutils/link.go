package clientutils

import (
	"cmp"
	"fmt"
	"math"
	"time"
)

// Link is one direction of a simulated network. It runs on the caller's clock
// and draws from the caller's [Rand], so a run can be repeated exactly. It is
// not safe for concurrent use, and nor are two links that share a Rand.
type Link[T any] struct {
	cfg     LinkConfig
	rng     *Rand
	size    func(T) int // nil when sizes are unknown
	copies  copier[T]   // nil when packets are held as given
	flights flightQueue[T]

	lastArrival time.Duration // the latest arrival time given out
	bottleneck  bottleneck
	outages     periods
	inBurst     bool
	stats       LinkStats
}

// copier gives a link its own copies of the packets that it carries.
type copier[T any] interface {
	clone(T) T
	// lend takes back what the previous call lent, and notes the new loans.
	lend([]T)
}

// LinkStats counts what became of a link's packets. At any time, Sent plus
// Duplicated equals the other counts plus [Link.Len].
type LinkStats struct {
	Sent       uint64 // calls of Send
	Duplicated uint64 // extra copies made
	Delivered  uint64 // packets and copies handed over
	Lost       uint64 // by independent loss, a burst or an outage
	Oversized  uint64 // dropped for MaxPacketBytes
	Overflowed uint64 // dropped for QueueBytes, MaxBacklog or MaxInFlight
}

// NewLink returns a link that carries values of any type. It holds each packet
// as given, so the caller must not change anything that a sent packet points
// to; for byte slices use [NewByteLink]. It panics if rng is nil or
// [Link.SetConfig] would refuse cfg.
func NewLink[T any](cfg LinkConfig, rng *Rand) *Link[T] {
	return NewSizedLink[T](cfg, rng, nil)
}

// NewSizedLink is [NewLink] with a function that gives a packet's size in
// bytes, which BitsPerSecond, QueueBytes and MaxPacketBytes need.
func NewSizedLink[T any](cfg LinkConfig, rng *Rand, size func(T) int) *Link[T] {
	must(rng != nil, "a link's rng is nil")
	l := &Link[T]{rng: rng, size: size}
	l.Reset()
	if err := l.SetConfig(cfg); err != nil {
		panic(err)
	}
	return l
}

// Config returns the settings as they were given.
func (l *Link[T]) Config() LinkConfig { return l.cfg }

// SetConfig changes the settings for packets sent from now on; those in flight
// keep their arrival times. On error, which wraps [ErrLinkConfig], nothing changes.
func (l *Link[T]) SetConfig(cfg LinkConfig) error {
	if err := cfg.Validate(); err != nil {
		return err
	}
	if l.size == nil && (cfg.BitsPerSecond > 0 || cfg.QueueBytes > 0 || cfg.MaxPacketBytes > 0) {
		return fmt.Errorf("%w: BitsPerSecond, QueueBytes and MaxPacketBytes need NewByteLink or NewSizedLink", ErrLinkConfig)
	}
	l.cfg = cfg
	l.bottleneck.stalls.configure(cfg.StallEvery, cfg.StallLength)
	l.outages.configure(cfg.OutageEvery, cfg.OutageLength)
	l.inBurst = l.inBurst && cfg.BurstPercent > 0
	return nil
}

// Send puts packet on the link at time now. Like a real network it does not say
// whether the packet will arrive; [Link.Stats] does.
func (l *Link[T]) Send(packet T, now time.Duration) {
	l.stats.Sent++
	bytes := 0
	if l.size != nil {
		bytes = max(l.size(packet), 0)
	}
	if l.cfg.MaxPacketBytes > 0 && bytes > l.cfg.MaxPacketBytes {
		l.stats.Oversized++
		return
	}
	departure, ok := l.bottleneck.transmit(&l.cfg, l.rng, bytes, now)
	if !ok {
		l.stats.Overflowed++
		return
	}
	if l.outages.endAt(departure, l.rng) > departure || l.burst() || l.rng.chance(l.cfg.LossPercent) {
		l.stats.Lost++
		return
	}
	l.launch(packet, departure)
	if l.rng.chance(l.cfg.DuplicatePercent) {
		l.stats.Duplicated++
		l.launch(packet, departure)
	}
}

// Stall stops the link for d, at most 24 hours: it holds the packets sent from
// now on, and then delivers them as fast as BitsPerSecond allows. Those sent
// earlier keep their arrival times, so the pause starts once the last has left
// the queue.
func (l *Link[T]) Stall(d, now time.Duration) {
	if d > 0 {
		l.bottleneck.stalledUntil = l.bottleneck.freeAt(&l.cfg, now) + min(d, maxLinkDelay)
	}
}

// QueueDelay returns how long a packet sent now would wait behind those before
// it, and for a stall that has begun.
func (l *Link[T]) QueueDelay(now time.Duration) time.Duration {
	return l.bottleneck.freeAt(&l.cfg, now) - now
}

// burst steps the two-state loss model and reports whether it takes this packet.
func (l *Link[T]) burst() bool {
	if !l.inBurst && !l.rng.chance(l.cfg.BurstPercent) {
		return false
	}
	l.inBurst = !l.rng.chance(100 / cmp.Or(l.cfg.BurstLength, 4))
	return true
}

func (l *Link[T]) launch(packet T, departure time.Duration) {
	if l.Len() >= cmp.Or(l.cfg.MaxInFlight, 1<<16) {
		l.stats.Overflowed++
		return
	}
	grain := time.Nanosecond
	if l.cfg.Jitter%time.Millisecond == 0 {
		grain = time.Millisecond
	}
	arrival := departure + l.cfg.Latency + grain*time.Duration(l.rng.UpTo(uint64(l.cfg.Jitter/grain)))
	l.lastArrival = max(l.lastArrival, arrival)
	if !l.cfg.Reorder {
		arrival = l.lastArrival
	}
	if l.copies != nil {
		packet = l.copies.clone(packet)
	}
	l.flights.push(packet, arrival)
}

// AppendDue removes the packets that arrive at or before now and appends them
// to dst, by arrival time and then in the order sent.
func (l *Link[T]) AppendDue(dst []T, now time.Duration) []T {
	start := len(dst)
	for l.flights.due(now) {
		dst = append(dst, l.flights.pop())
		l.stats.Delivered++
	}
	if l.copies != nil {
		l.copies.lend(dst[start:])
	}
	return dst
}

// Len returns the number of packets in flight.
func (l *Link[T]) Len() int { return len(l.flights.heap) }

// Stats returns the counts since the link was made or reset.
func (l *Link[T]) Stats() LinkStats { return l.stats }

// Reset discards the packets in flight and the counts, and ends a stall. It keeps
// the settings, and leaves the generator as it is.
func (l *Link[T]) Reset() {
	clear(l.flights.heap)
	l.flights.heap = l.flights.heap[:0]
	l.lastArrival = math.MinInt64
	l.bottleneck.reset()
	l.outages.reset()
	l.inBurst, l.stats = false, LinkStats{}
}
