// Package idlist keeps a viewer's list of ids up to date, and says what changed.
//
// Successive lists are mostly a common subsequence, which is stripped at the
// speed of a comparison. Only what remains is hashed: the real changes, and the
// few ids that moved in the order. Lists in unrelated orders are hashed whole.
package idlist

import (
	"slices"

	"github.com/earshot-go/earshot/internal/simd"
)

// Differ is scratch memory, in proportion to the longest list that it has seen.
// The zero value is ready.
type Differ struct {
	marks

	// The last update's edits: the positions dropped from the old list, those
	// added to the new one, and the old position of each of those, or all ones.
	gone, came, source []uint32
	length             int // of the new list

	ids, admitted []uint32
	values        []float32
}

// fewEntrants is how many scans of a list cost about as much as hashing it.
const fewEntrants = 8

// Update makes held, whose ids are distinct, the first occurrence of each of
// next. It appends the ids gained to entered and those lost to left, ascending.
func (d *Differ) Update(entered, left []uint32, held *[]uint32, next []uint32) (_, _ []uint32) {
	e, l := len(entered), len(left)
	entered, left, distinct := d.diff(entered, left, *held, next)
	if !distinct {
		next = d.Admitted(next, next, nil)
		entered, left, _ = d.diff(entered[:e], left[:l], *held, next)
	}
	sortIDs(entered[e:])
	sortIDs(left[l:])
	d.length = len(next)
	*held = resize(*held, len(next))
	copy(*held, next)
	return entered, left
}

// diff appends the changes from held to next. They are right only if it reports
// that the ids of next are distinct.
func (d *Differ) diff(entered, left, held, next []uint32) (_, _ []uint32, distinct bool) {
	gone, came := simd.Align(resize(d.gone, len(held)), resize(d.came, len(next)), held, next)
	source, fresh := resize(d.source, len(next))[:len(came)], resize(d.ids, len(next)+len(held))
	d.gone, d.came, d.source = gone, came, source
	set, missing, seen := d.begin(len(gone) + len(came))
	for _, at := range gone {
		*set.find(held[at]) = mark{held[at], missing, at}
	}
	n := 0
	for i, at := range came {
		id := next[at]
		m := set.find(id)
		if m.stamp == seen {
			return entered, left, false
		}
		isNew := bit(m.stamp != missing)
		source[i], fresh[n] = m.position|uint32(-isNew), id
		m.id, m.stamp = id, seen
		n += isNew
	}
	gained := n
	for _, at := range gone {
		fresh[n] = held[at]
		n += bit(set.find(held[at]).stamp == missing)
	}
	d.ids = fresh
	// An id that seems new may instead repeat one that was stripped.
	return append(entered, fresh[:gained]...), append(left, fresh[gained:n]...), !d.overlap(fresh[:gained], held)
}

func (d *Differ) overlap(fresh, held []uint32) bool {
	if len(fresh) <= fewEntrants || simd.Vector() && len(fresh) <= 8*fewEntrants {
		for _, id := range fresh {
			if simd.Contains(held, id) {
				return true
			}
		}
		return false
	}
	set, present, _ := d.begin(4 * len(fresh))
	for _, id := range fresh {
		*set.find(id) = mark{id: id, stamp: present}
	}
	return slices.ContainsFunc(held, func(id uint32) bool { return set.find(id).stamp == present })
}

// Carry rearranges values that were parallel to the list before the last Update
// so that they are parallel to it now. A new id gets zero. Call it once at most.
func (d *Differ) Carry(values []float32) []float32 {
	if len(d.gone) == 0 && len(d.came) == 0 {
		return values
	}
	// The zero after the old values is the source for every new id.
	old := append(append(d.values[:0], values...), 0)
	d.values, values = old, resize(values, d.length)
	gone, came := append(d.gone, uint32(len(old)-1)), append(d.came, uint32(len(values)))
	from, to := uint32(0), uint32(0)
	for g, c := 0, 0; g < len(gone) && c < len(came); {
		toGone, toCame := gone[g]-from, came[c]-to
		run := min(toGone, toCame)
		if from != to {
			copy(values[to:to+run], old[from:from+run])
		}
		// Step over the nearer edit, but off an end only when both lists are done.
		skipGone := bit(toGone == run) & bit(g < len(gone)-1)
		g, c = g+skipGone, c+1-skipGone
		from, to = from+run+uint32(skipGone), to+run+uint32(1-skipGone)
	}
	for i, at := range d.came {
		values[at] = old[min(d.source[i], uint32(len(old)-1))]
	}
	return values
}

// Admitted borrows, until it is next called, the first occurrence of each of
// ids that is in a or b. Its result may be given to Update.
func (d *Differ) Admitted(ids, a, b []uint32) []uint32 {
	set, allowed, taken := d.begin(len(a) + len(b))
	for _, list := range [][]uint32{a, b} {
		for _, id := range list {
			*set.find(id) = mark{id: id, stamp: allowed}
		}
	}
	d.admitted = resize(d.admitted, len(ids))[:0]
	for _, id := range ids {
		if m := set.find(id); m.stamp == allowed {
			d.admitted, m.stamp = append(d.admitted, id), taken
		}
	}
	return d.admitted
}

// Index returns the position of id, or -1.
func Index(ids []uint32, id uint32) int {
	const block = 64 // vectors find the block, and a plain scan the place in it
	for from := 0; from < len(ids); from += block {
		if part := ids[from:min(from+block, len(ids))]; simd.Contains(part, id) {
			return from + slices.Index(part, id)
		}
	}
	return -1
}

// Grow makes room for Update or Carry to add n elements without allocating.
func Grow[T any](list []T, n int) []T { return slices.Grow(list, n+simd.AlignSlack) }

// resize returns n elements, the first as they were, with the spare capacity
// that alignment needs. It leaves headroom, so that a length that wanders soon
// stops allocating.
func resize[T any](s []T, n int) []T {
	if n+simd.AlignSlack > cap(s) {
		s = append(make([]T, 0, max(len(s), n)+n/4+2*simd.AlignSlack), s...)
	}
	return s[:n]
}

// sortIDs spares the usual two or three ids the set-up of a general sort.
func sortIDs(ids []uint32) {
	if len(ids) > 6 {
		slices.Sort(ids)
		return
	}
	for end := len(ids); end > 1; end-- {
		for i := 1; i < end; i++ {
			ids[i-1], ids[i] = min(ids[i-1], ids[i]), max(ids[i-1], ids[i])
		}
	}
}
