package priority

import (
	"math"
	"math/bits"
	"slices"
)

// rankKey sorts ascending into rank order: the distance of a score's bits below
// those of +Inf, then its position. Positive floats order as their bits do.
type rankKey uint64

const (
	infBits  = 0x7f800000
	allFit   = rankKey(infBits) << 32 // after the key of every positive score
	buckets  = 256
	fewItems = 16 // at most this many are sorted by insertion
)

// depth is below infBits for exactly the positive scores.
func depth(score float32) uint32 { return infBits - math.Float32bits(score) }

func keyOf(score float32, position int) rankKey { return rankKey(depth(score))<<32 | rankKey(position) }

func (k rankKey) depth() uint32    { return uint32(k >> 32) }
func (k rankKey) position() uint32 { return uint32(k) }

// gather returns the keys of the scores shallower than limit, by position.
func (r *Ranker) gather(scores []float32, limit uint32) []rankKey {
	r.keys = slices.Grow(r.keys[:0], len(scores))
	return r.keys[:shallower(r.keys[:len(scores)], scores, limit)]
}

//go:noinline
func shallower(keys []rankKey, scores []float32, limit uint32) (n int) {
	base, end := keyOf(0, 0), rankKey(limit)<<32
	for _, score := range scores {
		key := base - rankKey(math.Float32bits(score))<<32 // keyOf, in fewer steps
		keys[n] = key
		n += bit(key < end)
		base++
	}
	return n
}

// rankByHistogram orders at least the k highest positive scores, and reports
// whether any of those ordered tie.
func (r *Ranker) rankByHistogram(scores []float32, k int) (tied bool) {
	// One viewer's scores resemble the last one's, so most can be dropped unseen.
	keys := r.keys[:0]
	if k < len(scores)/2 {
		keys = r.gather(scores, r.lastDepth)
	}
	if len(keys) < k {
		keys = r.gather(scores, infBits)
	}
	if k = min(k, len(keys)); k == 0 {
		r.order = r.order[:0]
		return false
	}
	if len(keys) <= fewItems {
		insertionSort(keys, math.MaxInt)
	} else {
		keys = r.sortHead(keys, k)
	}
	first, last := keys[0].depth(), keys[k-1].depth()
	r.lastDepth = min(last+(last-first)/4*3+1, infBits)

	r.order = slices.Grow(r.order[:0], len(scores))[:len(keys)]
	order, previous := r.order[:len(keys)], allFit
	for i, key := range keys {
		order[i] = key.position()
		if key.depth() == previous.depth() {
			tied = true
		}
		previous = key
	}
	return tied
}

// scale maps a range of depths onto the buckets.
type scale struct {
	lo, hi uint32
	shift  uint8
}

//go:noinline
func scaleOf(keys []rankKey) scale {
	lo, hi := keys[0], keys[0]
	for _, k := range keys {
		lo, hi = min(lo, k), max(hi, k)
	}
	return scale{lo.depth(), hi.depth(), uint8(bits.Len32((hi.depth() - lo.depth()) / buckets))}
}

func (s scale) bucket(k rankKey) uint8 { return uint8((k.depth() - s.lo) >> (s.shift & 31)) }

// sortHead returns at least the first k keys, sorted. It orders all of them by
// bucket, and then finishes only the buckets that it needs.
func (r *Ranker) sortHead(keys []rankKey, k int) []rankKey {
	s := scaleOf(keys)
	var ends [buckets]uint32
	r.spare = slices.Grow(r.spare[:0], cap(keys))
	sorted := r.spare[:len(keys)]
	distribute(sorted, keys, &ends, s)
	last := s.bucket(sorted[k-1])
	head := sorted[:ends[last]]
	if !insertionSort(head, fewItems/2*len(head)) {
		from := uint32(0)
		for _, to := range ends[:int(last)+1] {
			slices.Sort(head[from:to])
			from = to
		}
	}
	return head
}

// distribute is a stable counting sort by bucket. ends starts zeroed.
func distribute(sorted, keys []rankKey, ends *[buckets]uint32, s scale) {
	for _, key := range keys {
		ends[s.bucket(key)]++
	}
	sum := uint32(0)
	for b := 0; b <= int(s.bucket(rankKey(s.hi)<<32)); b += 4 {
		four := (*[4]uint32)(ends[uint8(b)&^3:])
		n0, n1, n2, n3 := four[0], four[1], four[2], four[3]
		four[0], four[1], four[2], four[3] = sum, sum+n0, sum+n0+n1, sum+n0+n1+n2
		sum += n0 + n1 + n2 + n3
	}
	for _, key := range keys {
		end := &ends[s.bucket(key)]
		sorted[*end] = key
		*end++
	}
}

// firstUnfit returns the key at which the running cost first exceeds budget, or
// one past every positive score's. Each round keeps only the bucket where that
// happens, and so settles eight more bits of the score.
func firstUnfit(keys []rankKey, costs []uint32, budget uint64) rankKey {
	for len(keys) > fewItems {
		s := scaleOf(keys)
		if s.lo == s.hi { // all tied, so already in rank order
			break
		}
		var sums [buckets]uint64
		for _, key := range keys {
			sums[s.bucket(key)] += uint64(costs[key.position()])
		}
		b := 0
		for ; b < buckets && sums[b] <= budget; b++ {
			budget -= sums[b]
		}
		if b == buckets {
			return allFit
		}
		n := 0
		for _, key := range keys {
			keys[n] = key
			n += bit(s.bucket(key) == uint8(b))
		}
		keys = keys[:n]
	}
	insertionSort(keys, math.MaxInt)
	for _, key := range keys {
		cost := uint64(costs[key.position()])
		if cost > budget {
			return key
		}
		budget -= cost
	}
	return allFit
}

// insertionSort gives up, and reports false, once it has moved keys too far in all.
func insertionSort(keys []rankKey, moves int) bool {
	for i := 1; i < len(keys); i++ {
		key, j := keys[i], i
		if keys[j-1] < key {
			continue
		}
		for ; j > 0 && keys[j-1] > key; j-- {
			keys[j] = keys[j-1]
		}
		keys[j] = key
		if moves -= i - j; moves < 0 {
			return false
		}
	}
	return true
}

// bit compiles to a flag read, not a branch.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
