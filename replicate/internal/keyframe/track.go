package keyframe

import (
	"math"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/replica"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

const (
	kindBits      = 8
	shapeBits     = 14
	departureBits = 2
	residualOrder = 1
)

// everyTie is a shape whose ties leave nothing out.
const everyTie = schema.Owner

func writeTrack(w *wire.Writer, p *replica.Replica, t *replica.Track) {
	s, newest := p.Standing(t), p.Newest()
	w.Bits(uint64(s.Kind), kindBits)
	w.Golomb(uint64(s.Entered), 0)
	w.Bool(s.Pruned)
	w.Bool(s.Followed)
	format2.Ties{Claim: s.Claim, Parent: s.Parent}.Write(w, everyTie)
	w.Bits(uint64(s.Leaving), departureBits)
	w.Golomb(s.WaitsFor, 0)

	l := p.Match().Catalog.Kinds[s.Kind]
	w.Golomb(uint64(t.Len()-1), 0)
	var before history
	for i := range t.Len() {
		sample, pose := *t.At(i), t.Pose(i)
		if i == 0 {
			w.Golomb(uint64(newest.Seq-sample.Seq), 0)
			w.Golomb(uint64(newest.Tick-sample.Tick), 0)
		} else {
			w.Golomb(uint64(sample.Seq-before.sample.Seq-1), 0)
			w.Golomb(uint64(sample.Tick-before.sample.Tick), 0)
		}
		before.write(w, l, sample, pose)
		before.add(sample, pose)
	}
}

// history is what a sample is coded against. It is zero before the first.
type history struct {
	sample      replica.Sample
	a, b        []uint32 // the last state, and the one before if it has the same shape, or else a
	collections schema.Collections
}

func (h *history) add(s replica.Sample, pose schema.Pose) {
	b := h.a
	if !h.continues(s) {
		b = pose.State
	}
	*h = history{s, pose.State, b, pose.Collections}
}

func (h *history) continues(s replica.Sample) bool {
	return h.sample.Seq != 0 && s.Shape == h.sample.Shape
}

func (h *history) guess(n *schema.Lane) uint32 { return 2*h.a[n.Word] - h.b[n.Word] }

func (h *history) write(w *wire.Writer, l *schema.Layout, s replica.Sample, pose schema.Pose) {
	usual := h.continues(s) && !s.Gone && !s.Behind && s.Timing == schema.Timing{}
	w.Bool(!usual)
	if !usual {
		w.Bits(uint64(s.Shape), shapeBits)
		w.Bool(s.Gone)
		w.Bool(s.Behind)
		codec.WriteTiming(w, s.Timing)
	}
	for i := range l.Lanes {
		switch n := &l.Lanes[i]; {
		case !s.Shape.Has(n.Need):
		case !h.continues(s):
			codec.WriteLane(w, n, pose.State)
		case n.Smooth:
			w.Golomb(codec.Residual(n, pose.State[n.Word], h.guess(n)), residualOrder)
		default:
			codec.WriteChange(w, n, pose.State, h.a)
		}
	}
	format2.WriteCollections(w, l, s.Shape, h.collections, pose.Collections, math.MaxInt64)
}

// read reads the rest of a sample whose packet and tick are known, into state.
func (h *history) read(r *codec.Reader, l *schema.Layout, s *replica.Sample, state []uint32) schema.Pose {
	s.Shape = h.sample.Shape
	if unusual := r.Bool(); unusual {
		s.Shape, s.Gone, s.Behind, s.Timing = schema.Shape(r.Bits(shapeBits)), r.Bool(), r.Bool(), codec.ReadTiming(r)
	}
	clear(state)
	if h.continues(*s) {
		copy(state, h.a)
	}
	for i := range l.Lanes {
		switch n := &l.Lanes[i]; {
		case !s.Shape.Has(n.Need):
		case !h.continues(*s):
			codec.ReadLane(r, n, state)
		case n.Smooth:
			state[n.Word] = codec.AddResidual(r, n, h.guess(n), r.Golomb(residualOrder))
		default:
			codec.ReadChange(r, n, state)
		}
	}
	r.Spend(-r.Spent()) // the replica bounds the total
	return schema.Pose{State: state, Shape: s.Shape, Collections: format2.ReadCollections(r, l, s.Shape, h.collections)}
}

// trackReader holds the three states that are in use at once.
type trackReader struct {
	*codec.Reader
	to     *replica.Playback
	states [3][]uint32
}

func readTracks(r *codec.Reader, b *replica.Playback) error {
	tracks := trackReader{Reader: r, to: b}
	var last schema.Key
	for n := r.Golomb(0); n > 0 && r.OK(); n-- {
		key := schema.NewKey(codec.ReadIndex(r, last.Index()), uint16(r.Count(0, schema.MaxGeneration)))
		s := readStanding(r)
		if m := b.Match(); key <= last || m == nil || int(s.Kind) >= len(m.Catalog.Kinds) {
			r.Fail("an entity is out of order, or of an unknown kind")
		}
		if s.Leaving != 0 && s.Entered != 0 || s.Parent != 0 && s.Entered == 0 || s.WaitsFor != 0 && b.Session() == nil {
			r.Fail("an entity waits for what it cannot")
		}
		if !r.OK() {
			break
		}
		t, err := b.AddTrack(key, s)
		if err != nil {
			return err
		}
		tracks.readSamples(t, b.Match().Catalog.Kinds[s.Kind])
		last = key
	}
	return nil
}

func readStanding(r *codec.Reader) replica.Standing {
	s := replica.Standing{Kind: uint8(r.Bits(kindBits)), Entered: codec.Seq(r.Golomb(0)), Pruned: r.Bool(), Followed: r.Bool()}
	ties := format2.ReadTies(r, everyTie)
	s.Claim, s.Parent = ties.Claim, ties.Parent
	s.Leaving, s.WaitsFor = replica.Departure(r.AtMost(r.Bits(departureBits), uint64(replica.Destroyed))), r.Golomb(0)
	return s
}

func (r *trackReader) readSamples(t *replica.Track, l *schema.Layout) {
	newest := r.to.Newest()
	var before history
	var entered codec.Seq // the first sample of the present stay
	for i := range r.Count(0, uint64(max(codec.Window, newest.History))) + 1 {
		s := replica.Sample{Seq: before.sample.Seq, Tick: before.sample.Tick}
		if i == 0 {
			s.Seq, s.Tick = newest.Seq-codec.Seq(r.Count(0, uint64(newest.Seq-1))), newest.Tick-schema.Tick(r.Count(0, uint64(newest.Tick-1)))
		} else {
			s.Seq += 1 + codec.Seq(r.Count(0, codec.TickLimit))
			s.Tick += schema.Tick(r.Count(0, uint64(newest.Tick-s.Tick)))
		}
		state := &r.states[i%3]
		*state = sliceutil.Resized(*state, l.Width)
		pose := before.read(r.Reader, l, &s, *state)
		if s.Seq > newest.Seq || s.Tick == before.sample.Tick && !s.Gone {
			r.Fail("a sample is out of order")
		}
		if !r.OK() {
			return
		}
		if fits := r.to.AddSample(t, s, pose); !fits {
			r.Fail("it needs too much memory")
		}
		if s.Gone {
			entered = 0
		} else if entered == 0 {
			entered = s.Seq
		}
		before.add(s, pose)
	}
	// A stay may have begun before the oldest sample, if that can still be a baseline.
	if earlier := entered == t.At(0).Seq && entered <= newest.Base && t.Entered() != 0 && t.Entered() < entered; t.Entered() != entered && !earlier {
		r.Fail("an entity's entry does not match its samples")
	}
}
