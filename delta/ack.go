package delta

import (
	"errors"
	"time"
)

// Errors that [Baseline.Acknowledge] returns. The stream survives both.
var (
	ErrUnsent   = errors.New("delta: acknowledgement of a packet never sent")
	ErrDiverged = errors.New("delta: the client's set differs from the one sent; rebuilding")
)

// Ack is a client's report. It may be lost, repeated or reordered.
type Ack struct {
	// Seq is the newest packet that the client applied. Merely receiving a packet
	// does not count.
	Seq uint64
	// Digest is that of the client's set.
	Digest uint64
	// Resync asks for a whole set. Seq is then a packet that could not be applied.
	Resync bool
}

// flow is the state of flow control.
type flow struct {
	answered    uint64        // the newest packet that any acknowledgement named
	heard, sent time.Duration // when the silence began, and the last packet went
}

// Acknowledge takes a client's report, which arrived at now. Only flow control
// uses the time, and under [Naive] only flow control uses the report.
//
// A report that is out of date is ignored. One for a packet never sent gives
// [ErrUnsent] and changes nothing. One with the wrong digest, or that asks to
// resynchronise, gives [ErrDiverged] and starts a rebuild. The digest of a packet
// older than the history may go unchecked.
func (b *Baseline[K]) Acknowledge(ack Ack, now time.Duration) error {
	if ack.Seq == 0 || ack.Seq > b.seq {
		b.counts.Refused++
		return ErrUnsent
	}
	if ack.Seq < b.occupant {
		return nil
	}
	b.flow.answered, b.flow.heard = max(b.flow.answered, ack.Seq), now
	if b.config.Policy == Naive || ack.Seq < b.restart || ack.Seq <= b.acked {
		return nil
	}
	size := uint64(len(b.digests))
	if ack.Resync || b.seq-ack.Seq < size && ack.Digest != b.digests[ack.Seq&(size-1)] {
		b.counts.Mismatches++
		b.Rebuild()
		return ErrDiverged
	}
	b.acked = ack.Seq
	return nil
}

// ShouldSend reports whether to plan a packet now; ask once before each. It is
// true unless the client is [Baseline.Stalled], and then once in each
// [Config.ProbeEvery]. Any acknowledgement restores the full rate.
func (b *Baseline[K]) ShouldSend(now time.Duration) bool {
	if b.flow.answered == b.seq { // it owes nothing, so its silence starts here
		b.flow.heard = now
	}
	if b.Stalled(now) && now-b.flow.sent < b.config.ProbeEvery {
		return false
	}
	b.flow.sent = now
	return true
}

// Stalled reports whether the client has owed an acknowledgement, and sent none,
// for longer than [Config.StallAfter]. It relies on the calls to ShouldSend.
func (b *Baseline[K]) Stalled(now time.Duration) bool {
	return b.config.StallAfter > 0 && b.flow.answered < b.seq && now-b.flow.heard > b.config.StallAfter
}
