package view

import (
	"math"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/batch"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/priority"
)

const maxWait = 1 << 30

// Rank scores a batch collected without runs. It returns the followed entity's
// update, and of the others, that with the highest product of rate and wait.
func (v *View) Rank(s *Scratch) (followed, best batch.Candidate) {
	b, k := &s.Batch, &s.ranking
	v.scoreOnce(s)
	if b.Followed != batch.None {
		k.Scores[b.Followed] = 0
		followed = v.candidate(b, b.Followed)
	}
	if place := k.Best(); place != batch.None {
		best = v.candidate(b, place)
	}
	return followed, best
}

func (v *View) scoreOnce(s *Scratch) {
	if !s.scored {
		v.score(s)
		v.requests.rescore(s.Batch.Updates, s.ranking.Scores)
		s.scored = true
	}
}

func (v *View) candidate(b *batch.Batch, place int) batch.Candidate {
	return b.Candidate(place, int(v.ledger.recordAt(b.Updates[place].Entry).wait))
}

// score gives each update its rate times its wait. It works in separate passes so
// that the processor can overlap the square roots and divisions.
func (v *View) score(s *Scratch) {
	updates, k := s.Batch.Updates, &s.ranking
	w, in, entries := v.shared.world, &v.Interest, v.ledger.entries
	k.Scores, s.distances = sliceutil.Resized(k.Scores, len(updates)), sliceutil.Resized(s.distances, len(updates))
	scores, distances, radius := k.Scores, s.distances, in.Radius()
	s.indices = sliceutil.Resized(s.indices, len(updates))
	indices := s.indices
	for i := range indices {
		indices[i] = entries[updates[i].Entry].index
	}
	in.DistancesSquared(distances, indices)
	for i, squared := range distances {
		d := float32(math.Sqrt(float64(squared)))
		distances[i], scores[i] = d, priority.AtDistance(d, radius)
	}
	for i := range updates {
		u, rate := &updates[i], scores[i]
		n := &entries[u.Entry]
		resting := w.Resting(n.index)
		if resting {
			rate *= priority.RestingShare
		}
		switch {
		case u.Copies > 0:
			scores[i] = priority.OfCopy(u.Copies)
			continue
		case n.shape == 0:
			rate = priority.Departure
		case v.priority != nil:
			rate = v.priority.Ask(priority.Waiting{Key: n.key(), Reason: n.shape.Reason(), Distance: distances[i], Resting: resting, Rate: rate})
		}
		scores[i] = rate * float32(v.ledger.records[n.record].wait+1)
	}
}

// Keep cuts a ranked batch down to those of the given candidates that exist, and
// the best of the other updates that fit beside them in room. The rest must wait.
func (v *View) Keep(s *Scratch, room codec.Bits, sure [2]batch.Candidate) {
	s.Batch.Keep(&s.ranking, room, sure, v.postpone)
	if n := len(s.Batch.Updates); n > 0 {
		v.typical = min(s.Batch.Bits()/codec.Bits(n), v.typical+v.typical/8+minTypical)
	}
}

// Postpone records that none of the batch is sent this tick.
func (v *View) Postpone(s *Scratch) {
	if s.runs {
		v.Collect(s, s.loss, false)
	}
	v.postpone(s.Batch.Updates)
	s.Batch.Updates = s.Batch.Updates[:0]
}

func (v *View) postpone(updates []batch.Update) {
	for i := range updates {
		if u := &updates[i]; u.Copies == 0 {
			r := v.ledger.recordAt(u.Entry)
			r.wait = min(r.wait+v.elapsed, maxWait)
			v.counts.Postponed(u, r.wait)
		}
	}
}
