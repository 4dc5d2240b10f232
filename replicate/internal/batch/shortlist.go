package batch

import "slices"

// Shortlist returns, in order, the places of the n updates with the highest scores and of
// the followed entity's. They are valid until the ranking is next used.
func (b *Batch) Shortlist(k *Ranking, n int) []uint32 {
	for len(k.ones) < len(k.Scores) {
		k.ones = append(k.ones, 1)
	}
	k.chosen = k.ranker.AppendFit(k.chosen[:0], k.Scores, k.ones[:len(k.Scores)], n)
	if at, found := slices.BinarySearch(k.chosen, uint32(b.Followed)); !found && b.Followed != None {
		k.chosen = slices.Insert(k.chosen, at, uint32(b.Followed))
	}
	return k.chosen
}

// All is a shortlist of every update.
func (b *Batch) All(k *Ranking) []uint32 {
	k.chosen = k.chosen[:0]
	for i := range b.Updates {
		k.chosen = append(k.chosen, uint32(i))
	}
	return k.chosen
}

// KeepShortlist cuts the batch and its scores down to the last shortlist, whose updates
// have the given size. It hands the rest to postpone, and stands in for [Batch.End].
func (b *Batch) KeepShortlist(k *Ranking, size Tally, postpone func([]Update)) {
	for kept, i := range k.chosen {
		k.Scores[kept] = k.Scores[i]
	}
	k.Scores = k.Scores[:len(k.chosen)]
	b.omitted, b.size, b.memory = len(b.Updates)-len(k.chosen), size, b.Arena.Bytes()
	b.keepChosen(k.chosen, postpone)
}
