package simd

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
	for {
		a, b := before[at.before:], after[at.after:]
		n := commonPrefix(a, b)
		at.before, at.after = at.before+n, at.after+n
		if a, b = a[n:], b[n:]; len(a) == 0 || len(b) == 0 {
			return
		}
		if len(a) > 1 && a[1] == b[0] ||
			(len(b) == 1 || b[1] != a[0]) && containsGo(a[:min(len(a), lookahead)], b[0]) {
			gone[at.gone] = uint32(at.before)
			at.gone++
			at.before++
		} else {
			came[at.came] = uint32(at.after)
			at.came++
			at.after++
		}
	}
}

func commonPrefix(a, b []uint32) int {
	a = a[:min(len(a), len(b))]
	b = b[:len(a)]
	n := 0
	for ; n < len(a)-3; n += 4 {
		if a[n] != b[n] {
			return n
		}
		if a[n+1] != b[n+1] {
			return n + 1
		}
		if a[n+2] != b[n+2] {
			return n + 2
		}
		if a[n+3] != b[n+3] {
			return n + 3
		}
	}
	for n < len(a) && a[n] == b[n] {
		n++
	}
	return n
}

// Contains reports whether id is among ids.
func Contains(ids []uint32, id uint32) bool { return contains(ids, id) }

func containsGo(ids []uint32, id uint32) bool {
	for ; len(ids) > 8; ids = ids[8:] {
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
