package relevance

import (
	"iter"
	"math/bits"

	"github.com/earshot-go/earshot/internal/digest"
)

// VisibilitySet is a dense set of indices, one bit each. Its memory and the
// time to clear or diff it follow the largest index, so in a large world give
// each viewer a [View] instead. The zero value is an empty set.
type VisibilitySet struct{ words []uint64 }

// NewVisibilitySet returns an empty set that holds indices below capacity
// without growing. It panics if capacity is negative.
func NewVisibilitySet(capacity int) *VisibilitySet {
	if capacity < 0 {
		panic("relevance: capacity must not be negative")
	}
	return &VisibilitySet{make([]uint64, (uint(capacity)+63)/64)}
}

// Insert adds indices, growing the set to reach them.
func (s *VisibilitySet) Insert(indices ...uint32) {
	for _, index := range indices {
		w := int(index / 64)
		if w >= len(s.words) {
			s.words = append(s.words, make([]uint64, w+1-len(s.words))...)
		}
		s.words[w] |= 1 << (index % 64)
	}
}

// Remove drops an index and reports whether it was present. When an entity is
// destroyed, remove it from the previous set, so that the next owner of its
// index is reported as entering.
func (s *VisibilitySet) Remove(index uint32) bool {
	present := s.Contains(index)
	if present {
		s.words[index/64] &^= 1 << (index % 64)
	}
	return present
}

// Contains reports whether index is present.
func (s *VisibilitySet) Contains(index uint32) bool { return s.word(int(index/64))>>(index%64)&1 != 0 }

// Len counts the indices present.
func (s *VisibilitySet) Len() int {
	n := 0
	for _, w := range s.words {
		n += bits.OnesCount64(w)
	}
	return n
}

// Clear empties the set and keeps its memory.
func (s *VisibilitySet) Clear() { clear(s.words) }

// CopyFrom makes s hold exactly what other holds.
func (s *VisibilitySet) CopyFrom(other *VisibilitySet) { s.words = append(s.words[:0], other.words...) }

// All yields the indices present, ascending.
func (s *VisibilitySet) All() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i, w := range s.words {
			for ; w != 0; w &= w - 1 {
				if !yield(uint32(i)*64 + uint32(bits.TrailingZeros64(w))) {
					return
				}
			}
		}
	}
}

// AppendDiff appends to entered the indices in s but not in previous, and to
// left those in previous but not in s, each ascending, and returns both.
func (s *VisibilitySet) AppendDiff(entered, left []uint32, previous *VisibilitySet) (_, _ []uint32) {
	for i := range max(len(s.words), len(previous.words)) {
		if now, before := s.word(i), previous.word(i); now != before {
			entered, left = appendBits(entered, i, now&^before), appendBits(left, i, before&^now)
		}
	}
	return entered, left
}

// Digest returns the order-independent digest of the indices, as package delta
// computes it for the same numbers. A mirror holds slot keys, not bare indices:
// to compare with one, use [VisibilitySet.DigestKeys].
func (s *VisibilitySet) Digest() uint64 {
	return s.DigestKeys(func(index uint32) uint64 { return uint64(index) })
}

// DigestKeys returns the digest of the keys that key gives for the indices.
// With the keys that were sent, it equals the digest of the client's mirror.
func (s *VisibilitySet) DigestKeys(key func(index uint32) uint64) uint64 {
	sum, count := uint64(0), uint32(0)
	for index := range s.All() {
		sum += digest.Mix(key(index))
		count++
	}
	return digest.Finish(sum, count)
}

func (s *VisibilitySet) word(i int) uint64 {
	if i < len(s.words) {
		return s.words[i]
	}
	return 0
}

func appendBits(dst []uint32, word int, w uint64) []uint32 {
	for ; w != 0; w &= w - 1 {
		dst = append(dst, uint32(word)*64+uint32(bits.TrailingZeros64(w)))
	}
	return dst
}
