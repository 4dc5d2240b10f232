package replica

import (
	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/samples"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Track is one entity on a replica: its recent updates, oldest first, as baselines
// and for drawing. After a departure it lingers until the server builds on that,
// and in format 2 until it is no longer drawn.
type Track struct {
	samples.Ring // has at least one

	kind    *kind
	key     schema.Key
	visit   uint64    // the last parse that named it
	changed uint64    // the last parse that made it enter or change
	entered codec.Seq // the packet that began its present stay; 0 once one has ended it
	// held is what the game has been told. It outlasts entered while a departure
	// waits to be reported, and is never set for a kind that the game lacks.
	held bool
	// parent is what the game must be told of first, or zero. Only an entity that is
	// not held has one. One that leaves while it waits keeps it, and so is never drawn.
	parent schema.Key
	claim  schema.Claim // from its last whole state
	texts  []string     // the newest state's
}

// Sample is what one packet said about an entity, less its state.
type Sample = samples.Sample

// samplesFor bounds a track. After push has pruned it, all but the oldest are
// either after the base or within the history.
func samplesFor(history schema.Tick) int { return max(codec.Window, int(history)) + 1 }

func newTrack(k *kind, size int) *Track {
	return &Track{Ring: samples.New(k.layout, size), kind: k, texts: make([]string, len(k.layout.Texts))}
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

// heldAt reports whether the entity was held once the packet seq had been applied.
func (t *Track) heldAt(seq codec.Seq) bool {
	if t.entered != 0 && t.entered <= seq {
		return true
	}
	i := t.UpTo(seq, t.Len()-1)
	return i >= 0 && !t.At(i).Gone
}

// spent reports whether both the server and the game know that the entity has left.
func (t *Track) spent(base codec.Seq) bool {
	return t.entered == 0 && !t.held && t.Newest().Seq <= base
}

// push adds a sample from the packet at p, and drops those that no packet or
// picture can need again. It returns by how many bytes its collections have grown.
func (t *Track) push(p *conn.Position, s Sample, state []uint32, cs schema.Collections) (growth int64) {
	for t.Len() == t.Cap() || t.Len() > 1 && t.At(1).Seq <= p.Base && t.At(1).Tick+p.History <= p.Tick {
		growth -= t.DropOldest()
	}
	growth += t.Push(s, state, cs)
	for i := range t.texts {
		t.texts[i] = schema.Text(state[t.kind.layout.Texts[i].Word:], t.texts[i])
	}
	return growth
}

// clear returns how many bytes of collections it frees.
func (t *Track) clear() (freed int64) {
	t.entered, t.held, t.parent, t.claim = 0, false, 0, schema.Claim{}
	return t.Clear()
}
