package replica

import (
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Track is one entity on a replica: its recent updates, oldest first, as baselines
// and for drawing. After a departure it lingers until the server builds on that.
type Track struct {
	layout  *schema.Layout
	key     schema.Key
	kind    uint8
	visit   uint64    // the last parse that named it
	changed uint64    // the last parse that made it enter or change
	entered codec.Seq // the packet that began its present stay; 0 once it has left
	texts   []string  // the newest state's

	// A ring of count samples from first, whose packets and ticks rise. There is at
	// least one.
	samples      *[maxSamples]Sample
	states       []uint32 // a state for each place in the ring
	first, count int
}

// Sample is what one packet said about an entity, less its state.
type Sample struct {
	Seq    codec.Seq
	Tick   schema.Tick
	Shape  schema.Shape // zero for a departure
	Timing schema.Timing
}

// maxSamples bounds a track. After push has pruned it, all but the oldest are
// either after the base or within the history.
const maxSamples = max(codec.Window, schema.MaxHistory) + 1

func newTrack(l *schema.Layout, kind uint8) *Track {
	return &Track{layout: l, kind: kind, texts: make([]string, len(l.Texts)), samples: new([maxSamples]Sample), states: make([]uint32, maxSamples*l.Width)}
}

// Key returns the entity's key.
func (t *Track) Key() schema.Key { return t.key }

// Layout returns the layout of the entity's kind.
func (t *Track) Layout() *schema.Layout { return t.layout }

// Held reports whether the entity is on the replica now.
func (t *Track) Held() bool { return t.entered != 0 }

// Entered returns the packet that began the entity's present stay.
func (t *Track) Entered() codec.Seq { return t.entered }

// Texts returns the strings of the newest state, for reading.
func (t *Track) Texts() []string { return t.texts }

// Newest returns the newest sample, for reading.
func (t *Track) Newest() *Sample { return t.at(t.count - 1) }

// NewestPose returns the newest sample's state.
func (t *Track) NewestPose() schema.Pose { return t.pose(t.count - 1) }

func (t *Track) place(i int) int {
	i += t.first
	if i >= maxSamples {
		return i - maxSamples
	}
	return i
}

func (t *Track) at(i int) *Sample { return &t.samples[t.place(i)] }

func (t *Track) state(i int) []uint32 { return t.states[t.place(i)*t.layout.Width:][:t.layout.Width] }

func (t *Track) pose(i int) schema.Pose { return schema.Pose{State: t.state(i), Shape: t.at(i).Shape} }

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
	if t.Held() && t.entered <= seq {
		return true
	}
	i := t.upTo(seq, t.count-1)
	return i >= 0 && t.at(i).Shape != 0
}

// spent reports whether the server knows that the entity has left.
func (t *Track) spent(base codec.Seq) bool { return !t.Held() && t.Newest().Seq <= base }

// push adds a sample from the packet at p, and drops those that no packet or
// picture can need again. A departure has no shape and no state.
func (t *Track) push(p *conn.Position, sh schema.Shape, m schema.Timing, state []uint32) {
	for t.count > 1 && t.at(1).Seq <= p.Base && t.at(1).Tick+p.History <= p.Tick {
		t.first, t.count = t.place(1), t.count-1
	}
	*t.at(t.count) = Sample{p.Seq, p.Tick, sh, m}
	copy(t.state(t.count), state)
	t.count++
	for i := 0; sh != 0 && i < len(t.texts); i++ {
		t.texts[i] = schema.Text(state[t.layout.Texts[i].Word:], t.texts[i])
	}
}

// reaches reports whether the samples of the stay that an instant draws go back to it.
func (t *Track) reaches(at codec.Instant) bool {
	for i := t.upTo(at.Packet, t.count-1); i >= 0 && t.at(i).Shape != 0; i-- {
		if float64(t.at(i).Tick) <= at.Tick {
			return true
		}
	}
	return false
}

// Tween returns what to draw at an instant, or false for nothing.
func (t *Track) Tween(at codec.Instant) (schema.Tween, bool) {
	newest := t.upTo(at.Packet, t.count-1)
	if newest < 0 || t.at(newest).Shape == 0 {
		return schema.Tween{}, false
	}
	i := newest
	for i > 0 && float64(t.at(i).Tick) > at.Tick && t.at(i-1).Shape != 0 {
		i--
	}
	if i == newest || float64(t.at(i).Tick) > at.Tick {
		return schema.Tween{From: t.pose(i)}, true
	}
	next := t.at(i + 1)
	return schema.Tween{From: t.pose(i), To: t.pose(i + 1), Progress: next.Timing.Progress(t.at(i).Tick, next.Tick, at.Tick)}, true
}
