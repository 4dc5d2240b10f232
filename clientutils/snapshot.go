package clientutils

import (
	"cmp"
	"slices"
	"time"
)

// SnapshotConfig configures a [SnapshotBuffer].
type SnapshotConfig[S any] struct {
	// Capacity is the number of snapshots kept. Cover the longest render delay
	// at the rate that they arrive. The default is 32.
	Capacity int
	// Project returns a state moved on by dt, usually along its own velocity.
	// If it is nil, the buffer never extrapolates.
	Project func(state S, dt time.Duration) S
	// MaxExtrapolation is the furthest past the newest snapshot to project;
	// beyond that the entity stands still. The default is 250 ms.
	MaxExtrapolation time.Duration
}

// SnapshotBuffer holds one remote entity's recent states, and gives its state at
// any instant between them. Read it at [RenderClock.Target]. Reading does not
// change it.
type SnapshotBuffer[S any] struct {
	cfg       SnapshotConfig[S]
	blend     func(a, b S, t float32) S
	snapshots []snapshot[S] // by time
}

type snapshot[S any] struct {
	at       time.Duration
	state    S
	teleport bool
}

// NewSnapshotBuffer returns an empty buffer. blend returns the state that is the
// share t of the way from a to b; give the server's history the same function,
// and both ends agree on what was drawn. It panics if blend is nil or cfg is out
// of range.
func NewSnapshotBuffer[S any](cfg SnapshotConfig[S], blend func(a, b S, t float32) S) *SnapshotBuffer[S] {
	must(blend != nil, "blend is nil")
	must(cfg.Capacity >= 0, "SnapshotConfig.Capacity is negative")
	must(cfg.MaxExtrapolation >= 0, "SnapshotConfig.MaxExtrapolation is negative")
	cfg.Capacity = cmp.Or(cfg.Capacity, 32)
	cfg.MaxExtrapolation = cmp.Or(cfg.MaxExtrapolation, 250*time.Millisecond)
	return &SnapshotBuffer[S]{cfg: cfg, blend: blend}
}

// Record adds the state at a server time; a full buffer drops its oldest.
// Snapshots may come in any order, so one stamped far in the future does not
// shut out the rest. Record reports false, and does nothing, if the time is
// already held, or is older than everything in a full buffer.
func (b *SnapshotBuffer[S]) Record(state S, at time.Duration) bool {
	return b.insert(snapshot[S]{at: at, state: state})
}

// RecordTeleport is [SnapshotBuffer.Record] for a state reached by a jump. Up to
// that time the entity stays at the snapshot before, and is never drawn between.
func (b *SnapshotBuffer[S]) RecordTeleport(state S, at time.Duration) bool {
	return b.insert(snapshot[S]{at: at, state: state, teleport: true})
}

func (b *SnapshotBuffer[S]) insert(s snapshot[S]) bool {
	i, held := b.search(s.at)
	full := b.Len() == b.cfg.Capacity
	switch {
	case held || full && i == 0:
		return false
	case full:
		copy(b.snapshots, b.snapshots[1:i])
		b.snapshots[i-1] = s
	default:
		b.snapshots = slices.Insert(b.snapshots, i, s)
	}
	return true
}

func (b *SnapshotBuffer[S]) search(at time.Duration) (int, bool) {
	return slices.BinarySearchFunc(b.snapshots, at, func(s snapshot[S], at time.Duration) int {
		return cmp.Compare(s.at, at)
	})
}

// At returns the state at a server time, or false if the buffer is empty.
// Between snapshots it blends. Before the oldest it gives the oldest. After the
// newest it projects that one for up to MaxExtrapolation, or gives it unchanged
// if there is no Project; [SnapshotBuffer.NewestTime] tells you when.
func (b *SnapshotBuffer[S]) At(at time.Duration) (state S, ok bool) {
	if b.Len() == 0 {
		return state, false
	}
	i, exact := b.search(at)
	if exact || i == 0 {
		return b.snapshots[i].state, true
	}
	before := &b.snapshots[i-1]
	since := gap(at, before.at)
	switch {
	case i < b.Len() && !b.snapshots[i].teleport:
		after := &b.snapshots[i]
		return b.blend(before.state, after.state, float32(since/gap(after.at, before.at))), true
	case i == b.Len() && b.cfg.Project != nil:
		return b.cfg.Project(before.state, min(duration(since), b.cfg.MaxExtrapolation)), true
	}
	return before.state, true
}

// OldestTime returns the time of the oldest snapshot, if there is one.
func (b *SnapshotBuffer[S]) OldestTime() (time.Duration, bool) { return b.timeOf(0) }

// NewestTime returns the time of the newest snapshot, if there is one.
func (b *SnapshotBuffer[S]) NewestTime() (time.Duration, bool) { return b.timeOf(b.Len() - 1) }

func (b *SnapshotBuffer[S]) timeOf(i int) (time.Duration, bool) {
	if b.Len() == 0 {
		return 0, false
	}
	return b.snapshots[i].at, true
}

// Len returns the number of snapshots held.
func (b *SnapshotBuffer[S]) Len() int { return len(b.snapshots) }

// Clear removes every snapshot.
func (b *SnapshotBuffer[S]) Clear() {
	clear(b.snapshots)
	b.snapshots = b.snapshots[:0]
}
