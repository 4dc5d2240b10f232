package replica

import (
	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Track is one entity on a replica: its recent updates, oldest first, as baselines
// and for drawing. After a departure it lingers until the server builds on that,
// and in format 2 until it is no longer drawn.
type Track struct {
	kind    *kind
	key     schema.Key
	visit   uint64    // the last parse that named it
	changed uint64    // the last parse that made it enter or change
	entered codec.Seq // the packet that began its present stay; 0 once one has ended it
	// held is what the game has been told. It outlasts entered while a departure
	// waits to be reported, and is never set for a kind that the game lacks.
	held bool
	// parent is what the game must be told of first, or zero. Only an entity that has
	// entered, and is not held, has one.
	parent schema.Key
	claim  schema.Claim // from its last whole state
	pruned bool         // its oldest sample is not the first that it had
	texts  []string     // the newest state's

	// A ring of count samples from first, whose packets rise and whose ticks never
	// fall. There is at least one.
	samples      []Sample
	states       []uint32             // a state for each place in the ring
	collections  []schema.Collections // likewise; nil for a kind that has none
	first, count int
}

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

// samplesFor bounds a track. After push has pruned it, all but the oldest are
// either after the base or within the history.
func samplesFor(history schema.Tick) int { return max(codec.Window, int(history)) + 1 }

func trackBytes(l *schema.Layout, samples int) int64 {
	return int64(samples) * int64(24+4*l.Width+24*min(len(l.Collections), 1))
}

func newTrack(k *kind, samples int) *Track {
	t := &Track{kind: k, texts: make([]string, len(k.layout.Texts)), samples: make([]Sample, samples), states: make([]uint32, samples*k.layout.Width)}
	if len(k.layout.Collections) > 0 {
		t.collections = make([]schema.Collections, samples)
	}
	return t
}

// Key returns the entity's key.
func (t *Track) Key() schema.Key { return t.key }

// Definition returns the game's kind, or nil if it has none of this name.
func (t *Track) Definition() *binding.Binding { return t.kind.definition }

// Binding returns how that kind's struct meets the track's states.
func (t *Track) Binding() *binding.Binding { return t.kind.binding }

// Held reports whether the entity is on the replica now.
func (t *Track) Held() bool { return t.held }

// Entered returns the packet that began the entity's present stay.
func (t *Track) Entered() codec.Seq { return t.entered }

// Claim returns which of the client's predicted spawns the entity is, if any.
func (t *Track) Claim() schema.Claim { return t.claim }

// Texts returns the strings of the newest state, for reading.
func (t *Track) Texts() []string { return t.texts }

// Newest returns the newest sample, for reading.
func (t *Track) Newest() *Sample { return t.at(t.count - 1) }

// NewestPose returns the newest sample's state.
func (t *Track) NewestPose() schema.Pose { return t.pose(t.count - 1) }

func (t *Track) place(i int) int {
	i += t.first
	if i >= len(t.samples) {
		return i - len(t.samples)
	}
	return i
}

func (t *Track) at(i int) *Sample { return &t.samples[t.place(i)] }

func (t *Track) state(i int) []uint32 {
	width := t.kind.layout.Width
	return t.states[t.place(i)*width:][:width]
}

func (t *Track) collectionsAt(i int) schema.Collections {
	if t.collections == nil {
		return nil
	}
	return t.collections[t.place(i)]
}

func (t *Track) pose(i int) schema.Pose {
	return schema.Pose{State: t.state(i), Shape: t.at(i).Shape, Collections: t.collectionsAt(i)}
}

// upTo returns the newest sample, from the one numbered from backwards, that came
// in the packet seq or an earlier one, or -1.
func (t *Track) upTo(seq codec.Seq, from int) int {
	for from >= 0 && t.at(from).Seq > seq {
		from--
	}
	return from
}

// heldAt reports whether the entity was held once the packet seq had been applied.
func (t *Track) heldAt(seq codec.Seq) bool {
	if t.entered != 0 && t.entered <= seq {
		return true
	}
	i := t.upTo(seq, t.count-1)
	return i >= 0 && !t.at(i).Gone
}

// spent reports whether both the server and the game know that the entity has left.
func (t *Track) spent(base codec.Seq) bool {
	return t.entered == 0 && !t.held && t.Newest().Seq <= base
}

// push adds a sample from the packet at p, and drops those that no packet or
// picture can need again. It returns by how many bytes its collections have grown.
func (t *Track) push(p *conn.Position, s Sample, state []uint32, cs schema.Collections) (growth int64) {
	for t.count == len(t.samples) || t.count > 1 && t.at(1).Seq <= p.Base && t.at(1).Tick+p.History <= p.Tick {
		growth -= t.dropOldest()
	}
	*t.at(t.count) = s
	copy(t.state(t.count), state)
	if t.collections != nil {
		t.collections[t.place(t.count)] = cs
		growth += t.unshared(t.count, t.count-1)
	}
	t.count++
	for i := range t.texts {
		t.texts[i] = schema.Text(state[t.kind.layout.Texts[i].Word:], t.texts[i])
	}
	return growth
}

// unshared returns the bytes of one sample's collections that its neighbour, which
// need not exist, does not also have.
func (t *Track) unshared(i, neighbour int) (bytes int64) {
	for n, c := range t.collectionsAt(i) {
		if neighbour < 0 || neighbour >= t.count || c != t.collectionsAt(neighbour).At(n) {
			bytes += c.Footprint()
		}
	}
	return bytes
}

// dropOldest returns how many bytes of collections that frees.
func (t *Track) dropOldest() (freed int64) {
	if t.collections != nil {
		freed = t.unshared(0, 1)
		t.collections[t.first] = nil
	}
	t.first, t.count, t.pruned = t.place(1), t.count-1, true
	return freed
}

// clear is dropOldest for every sample.
func (t *Track) clear() (freed int64) {
	for t.collections != nil && t.count > 0 {
		freed += t.dropOldest()
	}
	t.count, t.entered, t.held, t.pruned, t.parent, t.claim = 0, 0, false, false, 0, schema.Claim{}
	return freed
}
