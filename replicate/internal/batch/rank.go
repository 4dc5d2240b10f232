package batch

import (
	"github.com/earshot-go/earshot/priority"
	"github.com/earshot-go/earshot/replicate/internal/codec"
)

// Ranking is the workspace of Keep. Its lists go by the batch's updates.
type Ranking struct {
	ranker priority.Ranker
	Scores []float32 // zero for those that are not to be chosen by score
	costs  []uint32
	ones   []uint32 // the costs for a shortlist
	chosen []uint32 // places of updates, in order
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

// Best returns the place of the update with the highest score above zero, or none.
func (k *Ranking) Best() int {
	k.chosen = k.ranker.AppendTop(k.chosen[:0], k.Scores, 1)
	if len(k.chosen) == 0 {
		return None
	}
	return int(k.chosen[0])
}

// Candidate describes the update at a place, which has waited so many ticks.
func (b *Batch) Candidate(place, waited int) Candidate {
	first := b.NewTally()
	return Candidate{first.Add(&b.Updates[place]), waited, place}
}
