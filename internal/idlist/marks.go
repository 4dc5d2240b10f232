package idlist

import "math/bits"

// marks is a hash set of ids with two states. Stamps from earlier rounds count
// as vacant, so starting a round costs nothing.
type marks struct {
	table []mark
	open  uint32 // this round's first stamp; the second is one more
}

type mark struct{ id, stamp, position uint32 }

// markSet is the part of the table that one round uses.
type markSet struct {
	table []mark // a power of two
	open  uint32
}

// begin starts a round with room for n ids, and returns its two stamps.
func (m *marks) begin(n int) (set markSet, open, closed uint32) {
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

// bit compiles to a flag read, not a branch.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
