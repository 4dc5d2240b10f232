package delta

import "slices"

// CopyFrom makes b an independent copy of src, so that a search can branch.
func (b *Baseline[K]) CopyFrom(src *Baseline[K]) {
	old := *b
	*b = *src
	b.set, b.digests = append(old.set[:0], src.set...), append(old.digests[:0], src.digests...)
	b.waiting, b.log = append(old.waiting[:0], src.waiting...), append(old.log[:0], src.log...)
	b.keys, b.batch, b.stamps = old.keys, old.batch, old.stamps
}

// Remembered returns the number of changes that b holds.
func (b *Baseline[K]) Remembered() int { return len(slices.Concat(b.waiting, b.log)) }
