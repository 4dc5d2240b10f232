// Package samples keeps one entity's recent updates on a client.
package samples

import (
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Sample is what one packet said about an entity, less its state.
type Sample struct {
	Seq    codec.Seq
	Tick   schema.Tick
	Shape  schema.Shape
	Timing schema.Timing
	Behind bool // its collections are of an earlier tick
	// Gone marks a departure. The rest then describes the entity's last tick, or in
	// format 1, repeats its last update.
	Gone bool
}

// Ring holds samples, oldest first. Their packets rise, and their ticks never fall.
type Ring struct {
	samples             []Sample
	states              []uint32             // a state for each place in the ring
	collections         []schema.Collections // likewise; nil for a kind that has none
	first, count, width int

	Pruned bool // its oldest sample is not the first that it had
}

// Bytes returns about how much memory a ring of so many places takes.
func Bytes(l *schema.Layout, size int) int64 {
	return int64(size) * int64(24+4*l.Width+24*min(len(l.Collections), 1))
}

// New returns an empty ring of so many places.
func New(l *schema.Layout, size int) Ring {
	r := Ring{samples: make([]Sample, size), states: make([]uint32, size*l.Width), width: l.Width}
	if len(l.Collections) > 0 {
		r.collections = make([]schema.Collections, size)
	}
	return r
}

// Len returns how many samples there are.
func (r *Ring) Len() int { return r.count }

// Cap returns how many there can be.
func (r *Ring) Cap() int { return len(r.samples) }

func (r *Ring) place(i int) int {
	i += r.first
	if i >= len(r.samples) {
		return i - len(r.samples)
	}
	return i
}

// At returns the i'th sample, for reading.
func (r *Ring) At(i int) *Sample { return &r.samples[r.place(i)] }

// State returns the i'th sample's state, for reading.
func (r *Ring) State(i int) []uint32 { return r.states[r.place(i)*r.width:][:r.width] }

// Collections returns the i'th sample's collections.
func (r *Ring) Collections(i int) schema.Collections {
	if r.collections == nil {
		return nil
	}
	return r.collections[r.place(i)]
}

// Pose returns the i'th sample's state, shape and collections.
func (r *Ring) Pose(i int) schema.Pose {
	return schema.Pose{State: r.State(i), Shape: r.At(i).Shape, Collections: r.Collections(i)}
}

// Newest returns the newest sample, for reading.
func (r *Ring) Newest() *Sample { return r.At(r.count - 1) }

// NewestPose returns the newest sample's pose.
func (r *Ring) NewestPose() schema.Pose { return r.Pose(r.count - 1) }

// UpTo returns the newest sample, from the one numbered from backwards, that came
// in the packet seq or an earlier one, or -1.
func (r *Ring) UpTo(seq codec.Seq, from int) int {
	for from >= 0 && r.At(from).Seq > seq {
		from--
	}
	return from
}

// Push adds a sample to a ring that has room, and returns by how many bytes its
// collections have grown.
func (r *Ring) Push(s Sample, state []uint32, cs schema.Collections) (growth int64) {
	*r.At(r.count) = s
	copy(r.State(r.count), state)
	if r.collections != nil {
		r.collections[r.place(r.count)] = cs
		growth = r.unshared(r.count, r.count-1)
	}
	r.count++
	return growth
}

// unshared returns the bytes of one sample's collections that its neighbour, which
// need not exist, does not also have.
func (r *Ring) unshared(i, neighbour int) (bytes int64) {
	for n, c := range r.Collections(i) {
		if neighbour < 0 || neighbour >= r.count || c != r.Collections(neighbour).At(n) {
			bytes += c.Footprint()
		}
	}
	return bytes
}

// DropOldest returns how many bytes of collections that frees.
func (r *Ring) DropOldest() (freed int64) {
	if r.collections != nil {
		freed = r.unshared(0, 1)
		r.collections[r.first] = nil
	}
	r.first, r.count, r.Pruned = r.place(1), r.count-1, true
	return freed
}

// Clear is DropOldest for every sample.
func (r *Ring) Clear() (freed int64) {
	for r.collections != nil && r.count > 0 {
		freed += r.DropOldest()
	}
	r.count, r.Pruned = 0, false
	return freed
}
