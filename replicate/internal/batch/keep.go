package batch

import (
	"slices"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/codec"
)

// Keep cuts a ranked batch down to those of the given candidates that exist, and
// the best of the other updates that fit beside them in room. It hands the rest to postpone.
//
// An id's size depends on what else is kept, so it starts from an estimate and
// tightens that until the true size fits.
func (b *Batch) Keep(k *Ranking, room codec.Bits, sure [2]Candidate, postpone func([]Update)) {
	k.estimateCosts(b, room)
	budget := room - b.size.counts() - k.setAside(sure)
	for {
		estimate := k.choose(budget, sure)
		b.size = b.Measure(k.chosen)
		excess := b.Bits() - room
		if excess <= 0 || budget <= 0 {
			break
		}
		budget = estimate - excess
	}
	b.keepChosen(k.chosen, postpone)
}

// estimateCosts supposes that the updates which fit are evenly spread.
func (k *Ranking) estimateCosts(b *Batch, room codec.Bits) {
	all := b.size.updates + b.size.updates*codec.Bits(b.omitted)/codec.Bits(max(len(b.Updates), 1))
	idBits := b.size.gapBits(uint32(all/max(room, 1)), Difference)
	k.costs = sliceutil.Resized(k.costs, len(b.Updates))
	for i := range b.Updates {
		u := &b.Updates[i]
		k.costs[i] = u.Size + uint32(idBits)
		if u.keyed() {
			k.costs[i] += uint32(codec.KeyedExtraBits)
		}
	}
}

// setAside takes candidates out of the ranking, and returns their cost.
func (k *Ranking) setAside(sure [2]Candidate) (cost codec.Bits) {
	for _, c := range sure {
		if c.Exists() {
			k.Scores[c.place] = 0
			cost += codec.Bits(k.costs[c.place])
		}
	}
	return cost
}

// choose picks the sure candidates and the best others within budget, and returns
// the estimated cost of those others.
func (k *Ranking) choose(budget codec.Bits, sure [2]Candidate) (cost codec.Bits) {
	k.chosen = k.chosen[:0]
	if budget > 0 {
		k.chosen = k.ranker.AppendFit(k.chosen, k.Scores, k.costs, int(budget))
	}
	for _, i := range k.chosen {
		cost += codec.Bits(k.costs[i])
	}
	for _, c := range sure {
		if c.Exists() {
			at, _ := slices.BinarySearch(k.chosen, uint32(c.place))
			k.chosen = slices.Insert(k.chosen, at, uint32(c.place))
		}
	}
	return cost
}

// Measure adds up the updates at some places, which are in order.
func (b *Batch) Measure(places []uint32) Tally {
	size := b.NewTally()
	for _, i := range places {
		size.Add(&b.Updates[i])
	}
	return size
}

func (b *Batch) keepChosen(chosen []uint32, postpone func([]Update)) {
	from, followed := 0, None
	for kept, i := range chosen {
		if from < int(i) {
			postpone(b.Updates[from:i])
		}
		b.Updates[kept], from = b.Updates[i], int(i)+1
		if int(i) == b.Followed {
			followed = kept
		}
	}
	postpone(b.Updates[from:])
	b.Updates, b.Followed = b.Updates[:len(chosen)], followed
}
