package relevance

import (
	"math/bits"

	"github.com/earshot-go/earshot/internal/simd"
)

// Marks is the scratch memory of [View.Update], in proportion to the largest
// view that it has served. The zero value is ready; keep one for each goroutine
// and share it among viewers.
type Marks struct {
	// A hash set of ids with two states. Stamps from earlier rounds count as
	// vacant, so starting a round costs nothing.
	table []mark
	open  uint32 // this round's first stamp; the second is one more

	gone, came, list []uint32
}

type mark struct{ id, stamp uint32 }

// fewEntrants is how many scans of a view cost about as much as hashing it.
const fewEntrants = 8

// markSet is the part of the table that one round uses.
type markSet struct {
	table []mark // a power of two
	open  uint32
}

// begin starts a round with room for n ids, and returns its two stamps.
func (m *Marks) begin(n int) (set markSet, open, closed uint32) {
	size := 1 << bits.Len(uint(2*n+255))
	if m.open += 2; m.open == 0 || size > len(m.table) {
		m.table, m.open = make([]mark, max(size, len(m.table))), 2
	}
	return markSet{m.table[:size], m.open}, m.open, m.open + 1
}

// find returns the mark of id, or else a vacant one for it.
func (s markSet) find(id uint32) *mark {
	for i := uint64(id*0x9e3779b1) * uint64(len(s.table)) >> 32; ; i = (i + 1) & uint64(len(s.table)-1) {
		if e := &s.table[i]; bit(e.stamp < s.open)|bit(e.id == id) != 0 {
			return e
		}
	}
}

// diff appends the changes from held, which is distinct, to visible. They are
// right only if it reports that visible is distinct too.
//
// Most of the two lists is a common subsequence, which is stripped at the speed
// of a comparison. What remains is the real changes, and the few ids that moved.
func (m *Marks) diff(entered, left, held, visible []uint32) (_, _ []uint32, distinct bool) {
	m.gone, m.came = resize(m.gone, len(held)), resize(m.came, len(visible))
	gone, came := simd.Align(m.gone, m.came, held, visible)
	set, missing, seen := m.begin(len(gone) + len(came))
	for _, id := range gone {
		*set.find(id) = mark{id, missing}
	}
	fresh := 0 // came and gone are compacted in place, without a branch
	for _, id := range came {
		e := set.find(id)
		if e.stamp == seen {
			return entered, left, false
		}
		came[fresh] = id
		fresh += bit(e.stamp != missing)
		*e = mark{id, seen}
	}
	lost := 0
	for _, id := range gone {
		gone[lost] = id
		lost += bit(set.find(id).stamp == missing)
	}
	// An id that seems fresh may instead repeat one that was stripped.
	if m.overlap(came[:fresh], held) {
		return entered, left, false
	}
	return append(entered, came[:fresh]...), append(left, gone[:lost]...), true
}

func (m *Marks) overlap(fresh, held []uint32) bool {
	if len(fresh) <= fewEntrants || simd.Vector() && len(fresh) <= 8*fewEntrants {
		for _, id := range fresh {
			if simd.Contains(held, id) {
				return true
			}
		}
		return false
	}
	set, present, _ := m.begin(4 * len(fresh))
	for _, id := range fresh {
		*set.find(id) = mark{id, present}
	}
	for _, id := range held {
		if set.find(id).stamp == present {
			return true
		}
	}
	return false
}

// admitted returns the first occurrence of each of ids that is in a or b.
func (m *Marks) admitted(ids, a, b []uint32) []uint32 {
	set, allowed, taken := m.begin(len(a) + len(b))
	for _, list := range [][]uint32{a, b} {
		for _, id := range list {
			*set.find(id) = mark{id, allowed}
		}
	}
	m.list = m.list[:0]
	for _, id := range ids {
		if e := set.find(id); e.stamp == allowed {
			m.list, e.stamp = append(m.list, id), taken
		}
	}
	return m.list
}

// distinct returns the first occurrence of each of ids.
func (m *Marks) distinct(ids []uint32) []uint32 { return m.admitted(ids, ids, nil) }

// bit compiles to a flag read, not a branch.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
