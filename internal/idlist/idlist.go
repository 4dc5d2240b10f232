// Package idlist patches a strictly ascending list of ids in place, together
// with an optional parallel list of values.
package idlist

import "slices"

// Search returns how many ids are less than id, and whether id is present.
// Unlike [slices.BinarySearch] it has no branch that depends on the data.
func Search(ids []uint32, id uint32) (at int, found bool) {
	for n := len(ids); n > 0; n /= 2 {
		below := (int64(ids[at+n/2]) - int64(id)) >> 63
		at += (n - n/2) & int(below)
	}
	return at, at < len(ids) && ids[at] == id
}

// Remove deletes those of gone that are present. gone must be strictly
// ascending. values is parallel to ids, or nil.
func Remove(ids []uint32, values []float32, gone []uint32) ([]uint32, []float32) {
	kept, from := 0, 0
	keep := func(to int) {
		if kept != from {
			copy(ids[kept:], ids[from:to])
			if values != nil {
				copy(values[kept:], values[from:to])
			}
		}
		kept += to - from
	}
	for _, id := range gone {
		if at, found := Search(ids[from:], id); found {
			keep(from + at)
			from += at + 1
		}
	}
	keep(len(ids))
	if values != nil {
		values = values[:kept]
	}
	return ids[:kept], values
}

// Insert adds fresh, which must be strictly ascending and share no id with ids.
// values is parallel to ids and gains zeros, or is nil.
func Insert(ids []uint32, values []float32, fresh []uint32) ([]uint32, []float32) {
	end := len(ids)
	ids = extend(ids, len(fresh))
	if values != nil {
		values = extend(values, len(fresh))
	}
	for i, id := range slices.Backward(fresh) {
		at, _ := Search(ids[:end], id)
		copy(ids[at+i+1:], ids[at:end])
		ids[at+i] = id
		if values != nil {
			copy(values[at+i+1:], values[at:end])
			values[at+i] = 0
		}
		end = at
	}
	return ids, values
}

// extend lengthens s by n. When it must allocate it leaves half as much again,
// so that a list whose length wanders soon stops allocating.
func extend[T any](s []T, n int) []T {
	n += len(s)
	if n > cap(s) {
		s = append(make([]T, 0, n+n/2), s...)
	}
	return s[:n]
}
