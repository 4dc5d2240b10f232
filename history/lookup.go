package history

import (
	"sort"
	"time"

	"github.com/earshot-go/earshot/internal/ring"
)

// At returns id's state at t, blended between the samples on either side, or
// false for an unknown id. A sample's own time gives that sample exactly. A time
// outside the samples gives the nearest one, with no sign that it did; where
// that would be unfair, use [Buffer.Within].
func (b *Buffer[ID, S]) At(id ID, t time.Duration) (state S, ok bool) {
	track := b.tracks[id]
	if track == nil {
		return state, false
	}
	return b.stateAt(track, t), true
}

// Within is [Buffer.At], but gives false for a time before id's oldest sample or
// after its newest.
func (b *Buffer[ID, S]) Within(id ID, t time.Duration) (state S, ok bool) {
	track := b.tracks[id]
	if track == nil || t < track.At(0).time || t > newest(track).time {
		return state, false
	}
	return b.stateAt(track, t), true
}

// OldestTime returns the time of id's oldest sample, if it has any.
func (b *Buffer[ID, S]) OldestTime(id ID) (time.Duration, bool) {
	if track := b.tracks[id]; track != nil {
		return track.At(0).time, true
	}
	return 0, false
}

// NewestTime returns the time of id's newest sample, if it has any.
func (b *Buffer[ID, S]) NewestTime(id ID) (time.Duration, bool) {
	if track := b.tracks[id]; track != nil {
		return newest(track).time, true
	}
	return 0, false
}

func (b *Buffer[ID, S]) stateAt(track *ring.Ring[sample[S]], t time.Duration) S {
	next := sort.Search(track.Len(), func(i int) bool { return track.At(i).time > t })
	if next == 0 {
		return track.At(0).state
	}
	from := track.At(next - 1)
	if from.time == t || next == track.Len() || track.At(next).teleport {
		return from.state
	}
	to := track.At(next)
	// Unsigned, since two times can be further apart than a Duration holds.
	elapsed, span := uint64(t-from.time), uint64(to.time-from.time)
	return b.blend(from.state, to.state, float32(float64(elapsed)/float64(span)))
}
