package simd

import "slices"

// lookahead is how far past a mismatch Align searches to regain step.
const lookahead = 8

// AlignSlack is the spare capacity that both lists need for [Align] to use
// vectors. It is read, but never affects the result.
const AlignSlack = 32

// alignment is a walk's progress: positions in the two lists, and the counts of
// ids set aside from each.
type alignment struct{ before, after, gone, came int }

// Align strips a common subsequence from two lists of ids. It returns, ascending,
// the positions of what is left of before in gone, and of after in came; those
// need room for their lists. The subsequence is found greedily: it is nearly
// all that the lists share when they differ by scattered edits, and may be
// empty when they do not.
func Align(gone, came, before, after []uint32) (_, _ []uint32) {
	gone, came = gone[:len(before)], came[:len(after)]
	var at alignment
	align(&at, gone, came, before, after)
	return appendRange(gone[:at.gone], at.before, len(before)), appendRange(came[:at.came], at.after, len(after))
}

func appendRange(dst []uint32, from, to int) []uint32 {
	for ; from < to; from++ {
		dst = append(dst, uint32(from))
	}
	return dst
}

// alignGo carries on from at until either list ends.
func alignGo(at *alignment, gone, came, before, after []uint32) {
	i, j, g, c := at.before, at.after, at.gone, at.came
	for {
		n := commonPrefix(before[i:], after[j:])
		if i, j = i+n, j+n; i >= len(before) || j >= len(after) {
			*at = alignment{i, j, g, c}
			return
		}
		isGone, isCome := 0, 0
		if i+1 < len(before) {
			isGone = bit(before[i+1] == after[j])
		}
		if j+1 < len(after) {
			isCome = bit(after[j+1] == before[i])
		}
		if isGone|isCome == 0 {
			isGone = bit(slices.Contains(before[i:min(i+lookahead, len(before))], after[j]))
		}
		gone[g], came[c] = uint32(i), uint32(j)
		i, g, j, c = i+isGone, g+isGone, j+1-isGone, c+1-isGone
	}
}

// commonPrefix compares two ids at a time: the compiler merges each pair of loads.
func commonPrefix(a, b []uint32) int {
	n := 0
	for ; len(a) > 8 && len(b) > 8; a, b, n = a[8:len(a):len(a)], b[8:len(b):len(b)], n+8 {
		if d := pair(a[0], a[1]) ^ pair(b[0], b[1]); d != 0 {
			return n + bit(uint32(d) == 0)
		}
		if d := pair(a[2], a[3]) ^ pair(b[2], b[3]); d != 0 {
			return n + 2 + bit(uint32(d) == 0)
		}
		if d := pair(a[4], a[5]) ^ pair(b[4], b[5]); d != 0 {
			return n + 4 + bit(uint32(d) == 0)
		}
		if d := pair(a[6], a[7]) ^ pair(b[6], b[7]); d != 0 {
			return n + 6 + bit(uint32(d) == 0)
		}
	}
	i := 0
	for i < len(a) && i < len(b) && a[i] == b[i] {
		i++
	}
	return n + i
}

func pair(low, high uint32) uint64 { return uint64(low) | uint64(high)<<32 }

// Contains reports whether id is among ids.
func Contains(ids []uint32, id uint32) bool { return contains(ids, id) }

func containsGo(ids []uint32, id uint32) bool {
	for ; len(ids) > 8; ids = ids[8:len(ids):len(ids)] {
		if ids[0] == id || ids[1] == id || ids[2] == id || ids[3] == id ||
			ids[4] == id || ids[5] == id || ids[6] == id || ids[7] == id {
			return true
		}
	}
	for _, other := range ids {
		if other == id {
			return true
		}
	}
	return false
}
