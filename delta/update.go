package delta

import (
	"math/bits"
	"slices"
)

// fewChanges is the most changes for which moving the set's tail once each beats
// one merge over the whole set.
const fewChanges = 48

// Set makes the set equal to current, for the next [Baseline.Plan]. Any order
// will do and repeats are ignored, but ascending keys save a sort.
func (b *Baseline[K]) Set(current []K) {
	if !ascending(current) {
		b.keys = append(b.keys[:0], current...)
		current = normalise(b.keys)
	}
	b.replace(current)
}

// Update removes left from the set and then adds entered, for the next
// [Baseline.Plan]. Any order will do; a key already absent, or already present,
// is ignored. Each change costs a search and a block move, and the sets are never
// compared.
//
// Call it every tick, also when no packet is due. A key that comes and goes
// between two packets is never named.
func (b *Baseline[K]) Update(entered, left []K) {
	if len(entered)+len(left) > fewChanges {
		b.updateMany(entered, left)
		return
	}
	for _, key := range left {
		if i, found := search(b.set, key); found {
			b.set = append(b.set[:i], b.set[i+1:]...)
			b.note(leaving(key, b.seq+1))
		}
	}
	for _, key := range entered {
		if i, found := search(b.set, key); !found {
			b.set = append(b.set, key)
			copy(b.set[i+1:], b.set[i:])
			b.set[i] = key
			b.note(entering(key, b.seq+1))
		}
	}
}

// note records one change to the set.
func (b *Baseline[K]) note(c change[K]) {
	if !b.restarting() {
		b.waiting = merge(b.waiting, []change[K]{c}, true)
	}
}

func (b *Baseline[K]) updateMany(entered, left []K) {
	if b.restarting() && len(b.set) == 0 { // a first view needs no scratch
		b.set = normalise(append(b.set, entered...))
		return
	}
	b.keys = slices.Grow(b.keys[:0], len(left)+2*len(entered)+len(b.set))
	left = normalise(append(b.keys, left...))
	entered = normalise(append(left[len(left):], entered...))
	next := entered[len(entered):]
	for _, key := range b.set {
		for len(entered) > 0 && entered[0] < key {
			next, entered = append(next, entered[0]), entered[1:]
		}
		for len(left) > 0 && left[0] < key {
			left = left[1:]
		}
		if (len(left) == 0 || left[0] != key) && (len(entered) == 0 || entered[0] != key) {
			next = append(next, key)
		}
	}
	b.replace(append(next, entered...))
}

// replace makes the set equal to next, which ascends strictly.
func (b *Baseline[K]) replace(next []K) {
	if !b.restarting() {
		batch, old := b.batch[:0], b.set
		for _, key := range next {
			for len(old) > 0 && old[0] < key {
				batch, old = append(batch, leaving(old[0], b.seq+1)), old[1:]
			}
			if len(old) > 0 && old[0] == key {
				old = old[1:]
			} else {
				batch = append(batch, entering(key, b.seq+1))
			}
		}
		for _, key := range old {
			batch = append(batch, leaving(key, b.seq+1))
		}
		b.batch, b.waiting = batch, merge(b.waiting, batch, true)
	}
	b.set = append(b.set[:0], next...)
}

// search is [slices.BinarySearch] for a set that is probably not in cache. Where
// halving would wait for one miss after another, it probes the last few hundred
// keys at fixed strides, so that the misses overlap. It never branches on a key.
func search[K Key](set []K, key K) (int, bool) {
	const span, stride = 512, 16
	base, n := 0, len(set)
	halve := func(until int) {
		for ; n > until; n -= n >> 1 {
			base += n >> 1 & -below(set[base+n>>1-1], key)
		}
	}
	halve(span)
	end := base + n
	for i := base + stride - 1; i < end; i += stride {
		base += stride * below(set[i], key)
	}
	n = min(stride, end-base)
	halve(1)
	if n > 0 {
		base += below(set[base], key)
	}
	return base, base < len(set) && set[base] == key
}

// below returns one if a < b, and otherwise zero.
func below[K Key](a, b K) int {
	_, borrow := bits.Sub64(uint64(a), uint64(b), 0)
	return int(borrow)
}

// normalise sorts keys in place and drops repeats.
func normalise[K Key](keys []K) []K {
	slices.Sort(keys)
	return slices.Compact(keys)
}

// ascending reports whether each key is above the one before.
func ascending[K Key](keys []K) bool {
	for i := 1; i < len(keys); i++ {
		if keys[i] <= keys[i-1] {
			return false
		}
	}
	return true
}
