package view

import (
	"math"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/priority"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/subscription"
)

const (
	minRate       = 1.0 / 256
	maxRate       = 256
	departureRate = 16
	restingShare  = 0.25
	maxWait       = 1 << 30
)

// Waiting describes an entity with news, to the game's priority function.
type Waiting struct {
	Key      schema.Key
	Reason   subscription.Reason
	Distance float32
	Resting  bool
	Rate     float32 // the default
}

// ranking is the workspace of Rank and Keep. Its lists go by the batch's updates.
type ranking struct {
	ranker    priority.Ranker
	distances []float32
	scores    []float32 // zero for those that are not to be chosen by score
	costs     []uint32
	chosen    []uint32 // places of updates, in order
}

// Candidate is an update that may be given first claim on a packet. The zero
// Candidate is none.
type Candidate struct {
	Size   codec.Bits // with its id; above zero
	Waited int        // ticks
	place  int
}

// Exists reports whether there is such an update.
func (c Candidate) Exists() bool { return c.Size > 0 }

// Rank scores a batch collected without runs. It returns the followed entity's
// update, and of the others, that with the highest product of rate and wait.
func (v *View) Rank(s *Scratch) (followed, best Candidate) {
	b, k := &s.Batch, &s.ranking
	v.score(b.updates, k)
	v.requests.rescore(b.updates, k.scores)
	if b.followed != none {
		k.scores[b.followed] = 0
		followed = v.candidate(b, b.followed)
	}
	k.chosen = k.ranker.AppendTop(k.chosen[:0], k.scores, 1)
	if len(k.chosen) > 0 {
		best = v.candidate(b, int(k.chosen[0]))
	}
	return followed, best
}

func (v *View) candidate(b *Batch, place int) Candidate {
	u := &b.updates[place]
	return Candidate{u.alone(), int(v.ledger.recordAt(u.entry).wait), place}
}

// score gives each update its rate times its wait. It works in separate passes so
// that the processor can overlap the square roots and divisions.
func (v *View) score(updates []update, k *ranking) {
	w, in, entries := v.shared.world, &v.Interest, v.ledger.entries
	k.scores, k.distances = sliceutil.Resized(k.scores, len(updates)), sliceutil.Resized(k.distances, len(updates))
	scores, distances, radius := k.scores, k.distances, in.Radius()
	eye, hasEye := in.Eye()
	for i := range updates {
		distances[i] = 0
		if at, placed := w.Position(w.Root(entries[updates[i].entry].index)); placed && hasEye {
			distances[i] = w.DistanceSquared(eye, at)
		}
	}
	for i, squared := range distances {
		d := float32(math.Sqrt(float64(squared)))
		rate := 4 / (1 + float32(3*(d/radius)))
		if !(d < radius) {
			rate = 1
		}
		distances[i], scores[i] = d, rate
	}
	for i := range updates {
		u, rate := &updates[i], scores[i]
		n := &entries[u.entry]
		resting := w.Resting(n.index)
		if resting {
			rate *= restingShare
		}
		switch {
		case u.copies > 0:
			scores[i] = minRate / float32(u.copies+1) // below all real news
			continue
		case n.shape == 0:
			rate = departureRate
		case v.priority != nil:
			rate = v.ask(Waiting{n.key(), n.shape.Reason(), distances[i], resting, rate})
		}
		scores[i] = rate * float32(v.ledger.records[n.record].wait+1)
	}
}

// ask returns the game's rate for an entity, within bounds.
func (v *View) ask(w Waiting) float32 {
	if rate := v.priority(w); !math.IsNaN(float64(rate)) {
		return min(max(rate, minRate), maxRate)
	}
	return w.Rate
}
