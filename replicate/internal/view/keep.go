package view

import (
	"slices"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/codec"
)

// Keep cuts a ranked batch down to those of the given candidates that exist, and
// the best of the other updates that fit beside them in room. The rest must wait.
//
// An id's size depends on what else is kept, so it starts from an estimate and
// tightens that until the true size fits.
func (v *View) Keep(s *Scratch, room codec.Bits, sure [2]Candidate) {
	b, k := &s.Batch, &s.ranking
	k.estimateCosts(b, room)
	budget := room - b.size.counts() - k.setAside(sure)
	for {
		estimate := k.choose(budget, sure)
		b.size = k.measure(b.updates)
		excess := b.Bits() - room
		if excess <= 0 || budget <= 0 {
			break
		}
		budget = estimate - excess
	}
	v.keepChosen(b, k.chosen)
}

// estimateCosts supposes that the updates which fit are evenly spread.
func (k *ranking) estimateCosts(b *Batch, room codec.Bits) {
	idBits := codec.GapBits(uint32(b.size.updates / max(room, 1)))
	k.costs = sliceutil.Resized(k.costs, len(b.updates))
	for i := range b.updates {
		u := &b.updates[i]
		k.costs[i] = u.size + uint32(idBits)
		if u.keyed() {
			k.costs[i] += uint32(codec.KeyedExtraBits)
		}
	}
}

// setAside takes candidates out of the ranking, and returns their cost.
func (k *ranking) setAside(sure [2]Candidate) (cost codec.Bits) {
	for _, c := range sure {
		if c.Exists() {
			k.scores[c.place] = 0
			cost += codec.Bits(k.costs[c.place])
		}
	}
	return cost
}

// choose picks the sure candidates and the best others within budget, and returns
// the estimated cost of those others.
func (k *ranking) choose(budget codec.Bits, sure [2]Candidate) (cost codec.Bits) {
	k.chosen = k.chosen[:0]
	if budget > 0 {
		k.chosen = k.ranker.AppendFit(k.chosen, k.scores, k.costs, int(budget))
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

func (k *ranking) measure(updates []update) (size tally) {
	for _, i := range k.chosen {
		size.add(&updates[i])
	}
	return size
}

func (v *View) keepChosen(b *Batch, chosen []uint32) {
	from, followed := 0, none
	for kept, i := range chosen {
		v.postpone(b.updates[from:i])
		b.updates[kept], from = b.updates[i], int(i)+1
		if int(i) == b.followed {
			followed = kept
		}
	}
	v.postpone(b.updates[from:])
	b.updates, b.followed = b.updates[:len(chosen)], followed
}

// Postpone records that none of the batch is sent this tick.
func (v *View) Postpone(s *Scratch) {
	if s.Batch.runs {
		v.Collect(s, s.Batch.loss, false)
	}
	v.postpone(s.Batch.updates)
	s.Batch.updates = s.Batch.updates[:0]
}

func (v *View) postpone(updates []update) {
	for i := range updates {
		if u := &updates[i]; u.copies == 0 {
			r := v.ledger.recordAt(u.entry)
			r.wait = min(r.wait+v.elapsed, maxWait)
			v.counts.postponed(u, r.wait)
		}
	}
}
