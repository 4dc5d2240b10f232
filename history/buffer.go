package history

import (
	"cmp"
	"strconv"
	"time"

	"github.com/earshot-go/earshot/internal/mapkey"
	"github.com/earshot-go/earshot/internal/ring"
)

const defaultCapacity = 64

// Config sets up a [Buffer].
type Config struct {
	// Capacity is how many samples are kept for each entity, the oldest making
	// way. The default is 64.
	Capacity int
}

// Verdict says whether a sample was kept. A refusal changes nothing.
type Verdict uint8

const (
	// Recorded means that the sample is now the entity's newest.
	Recorded Verdict = iota + 1
	// SameTime refuses a second sample for the entity's newest time.
	SameTime
	// OutOfOrder refuses a sample older than the entity's newest. If it is the
	// newest that has the wrong time, call [Buffer.DiscardAfter] and try again.
	OutOfOrder
	// InvalidID refuses an id with a NaN in it.
	InvalidID
)

// Accepted reports whether v is [Recorded].
func (v Verdict) Accepted() bool { return v == Recorded }

// String returns the verdict in lower-case words.
func (v Verdict) String() string {
	switch v {
	case Recorded:
		return "recorded"
	case SameTime:
		return "same time"
	case OutOfOrder:
		return "out of order"
	case InvalidID:
		return "invalid id"
	}
	return "Verdict(" + strconv.Itoa(int(v)) + ")"
}

// Buffer holds the latest states of each entity until it is removed. States are
// stored by value, so do not change anything that a recorded one points to.
//
// Look-ups neither mutate nor allocate, so any number of goroutines may make
// them at once while nothing changes the buffer. Recording allocates only while
// the buffer grows, and a removed entity's memory serves the next new one.
type Buffer[ID comparable, S any] struct {
	capacity int
	blend    func(a, b S, t float32) S
	tracks   map[ID]*ring.Ring[sample[S]] // never empty, and strictly ascending in time
	spare    []*ring.Ring[sample[S]]
}

type sample[S any] struct {
	time     time.Duration
	state    S
	teleport bool // the entity jumped here from the previous sample
}

// New returns an empty buffer. blend gives the state a fraction t, from 0 to 1,
// of the way from a to b; use the function that the client draws with. New panics
// if cfg.Capacity is negative or blend is nil.
func New[ID comparable, S any](cfg Config, blend func(a, b S, t float32) S) *Buffer[ID, S] {
	if cfg.Capacity < 0 {
		panic("history: Config.Capacity is negative")
	}
	if blend == nil {
		panic("history: blend is nil")
	}
	return &Buffer[ID, S]{
		capacity: cmp.Or(cfg.Capacity, defaultCapacity),
		blend:    blend,
		tracks:   map[ID]*ring.Ring[sample[S]]{},
	}
}

// Record adds id's state at now, which must be later than its newest sample.
func (b *Buffer[ID, S]) Record(id ID, state S, now time.Duration) Verdict {
	return b.record(id, sample[S]{time: now, state: state})
}

// RecordTeleport is [Buffer.Record] for a state reached by a jump, such as a
// respawn. Until now, look-ups give the previous sample unblended, so the entity
// is never found on the line between the two.
func (b *Buffer[ID, S]) RecordTeleport(id ID, state S, now time.Duration) Verdict {
	return b.record(id, sample[S]{time: now, state: state, teleport: true})
}

func (b *Buffer[ID, S]) record(id ID, s sample[S]) Verdict {
	track := b.tracks[id]
	switch {
	case mapkey.Invalid(id):
		return InvalidID
	case track == nil:
		track = b.newTrack()
		b.tracks[id] = track
	case s.time == newest(track).time:
		return SameTime
	case s.time < newest(track).time:
		return OutOfOrder
	case track.Len() == b.capacity:
		track.PopFront()
	}
	track.Push(s)
	return Recorded
}

// DiscardAfter drops id's samples that are later than t, and returns how many.
// It undoes a sample stamped in the future, which would block all others until
// that time came, and lets a server that rolls back record those ticks again.
func (b *Buffer[ID, S]) DiscardAfter(id ID, t time.Duration) int {
	track := b.tracks[id]
	if track == nil {
		return 0
	}
	before := track.Len()
	for track.Len() > 0 && newest(track).time > t {
		track.PopBack()
	}
	if track.Len() == 0 {
		b.Remove(id)
	}
	return before - track.Len()
}

// Remove forgets id, and reports whether it had samples. Call it before an id is
// reused, or the newcomer will be blended with the entity that went before.
func (b *Buffer[ID, S]) Remove(id ID) bool {
	track, ok := b.tracks[id]
	if ok {
		delete(b.tracks, id)
		track.Clear()
		b.spare = append(b.spare, track)
	}
	return ok
}

// Clear forgets every entity and keeps the memory.
func (b *Buffer[ID, S]) Clear() {
	for id := range b.tracks {
		b.Remove(id)
	}
}

// Len returns the number of entities that have samples.
func (b *Buffer[ID, S]) Len() int { return len(b.tracks) }

func (b *Buffer[ID, S]) newTrack() *ring.Ring[sample[S]] {
	if len(b.spare) == 0 {
		return new(ring.Ring[sample[S]])
	}
	track := b.spare[len(b.spare)-1]
	b.spare = b.spare[:len(b.spare)-1]
	return track
}

func newest[S any](track *ring.Ring[sample[S]]) *sample[S] { return track.At(track.Len() - 1) }
