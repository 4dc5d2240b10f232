package simd

// Mark sets the mark of each id. It stops at the first id that has no mark, and
// returns how many it set.
func Mark(marks []bool, ids []uint32) int {
	i := 0
	for ; i+4 <= len(ids); i += 4 {
		four := ids[i : i+4 : i+4]
		a, b, c, d := uint(four[0]), uint(four[1]), uint(four[2]), uint(four[3])
		if n := uint(len(marks)); a >= n || b >= n || c >= n || d >= n {
			break
		}
		marks[a], marks[b], marks[c], marks[d] = true, true, true, true
	}
	for ; i < len(ids) && uint(ids[i]) < uint(len(marks)); i++ {
		marks[ids[i]] = true
	}
	return i
}

// UnmarkRun clears the marks of the leading ids that are marked, and returns
// how many those are. The ids must be distinct.
func UnmarkRun(marks []bool, ids []uint32) int {
	i := 0
	for ; i+4 <= len(ids); i += 4 {
		four := ids[i : i+4 : i+4]
		a, b, c, d := &marks[four[0]], &marks[four[1]], &marks[four[2]], &marks[four[3]]
		if !*a || !*b || !*c || !*d {
			break
		}
		*a, *b, *c, *d = false, false, false, false
	}
	for ; i < len(ids) && marks[ids[i]]; i++ {
		marks[ids[i]] = false
	}
	return i
}

// FirstMarked returns the position of the first marked id, or len(ids).
func FirstMarked(marks []bool, ids []uint32) int {
	i := 0
	for ; i+4 <= len(ids); i += 4 {
		four := ids[i : i+4 : i+4]
		if marks[four[0]] || marks[four[1]] || marks[four[2]] || marks[four[3]] {
			break
		}
	}
	for i < len(ids) && !marks[ids[i]] {
		i++
	}
	return i
}
