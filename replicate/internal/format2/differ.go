package format2

import (
	"slices"

	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// lookahead is how many elements, of both lists together, a differ passes over in
// search of a match before it takes one of each for changed.
const lookahead = 32

// edit keeps some elements, and replaces the removed after them by the added.
type edit struct {
	keep, removed, added int
	old, new             int // where the removed and the added start
}

// differ finds edits that turn one collection into another. They are the fewest
// for one change of any size, and for small changes that are not crowded. Its time
// is linear in the collections' length.
type differ struct {
	elem           *schema.Layout // nil for bytes
	old, new       *schema.Collection
	i, j           int // the first of each that no edit has covered
	oldEnd, newEnd int // from which both are the same
}

func (d *differ) equal(i, j int) bool {
	if d.elem == nil {
		return d.old.Text[i] == d.new.Text[j]
	}
	a, aNested := d.old.Element(d.elem, i)
	b, bNested := d.new.Element(d.elem, j)
	return slices.Equal(a, b) && aNested.Equal(bNested)
}

// trim must come first.
func (d *differ) trim() {
	d.oldEnd, d.newEnd = d.old.Length(), d.new.Length()
	for d.oldEnd > 0 && d.newEnd > 0 && d.equal(d.oldEnd-1, d.newEnd-1) {
		d.oldEnd, d.newEnd = d.oldEnd-1, d.newEnd-1
	}
}

// matches reports whether the lists agree from i and j for two elements, or to their ends.
func (d *differ) matches(i, j int) bool {
	for n := range 2 {
		if i+n >= d.oldEnd || j+n >= d.newEnd {
			return i+n == d.oldEnd && j+n == d.newEnd
		}
		if !d.equal(i+n, j+n) {
			return false
		}
	}
	return true
}

func (d *differ) next() (e edit, ok bool) {
	for d.i < d.oldEnd && d.j < d.newEnd && d.equal(d.i, d.j) {
		d.i, d.j, e.keep = d.i+1, d.j+1, e.keep+1
	}
	e.old, e.new = d.i, d.j
	for d.i < d.oldEnd && d.j < d.newEnd {
		removed, added, found := d.resync()
		d.i, d.j = d.i+removed, d.j+added
		if found || d.i < d.oldEnd && d.j < d.newEnd && d.equal(d.i, d.j) {
			e.removed, e.added = d.i-e.old, d.j-e.new
			return e, true
		}
	}
	d.i, d.j = d.oldEnd, d.newEnd
	e.removed, e.added = d.i-e.old, d.j-e.new
	return e, e.removed+e.added > 0
}

// resync returns how far to go in each list to where they match again. It tries
// the nearest places first, and then the one that makes up their difference in
// length. Failing that, it passes over a few of each.
func (d *differ) resync() (removed, added int, found bool) {
	surplus := (d.oldEnd - d.i) - (d.newEnd - d.j)
	if surplus == 0 && d.matches(d.i+1, d.j+1) {
		return 1, 1, true
	}
	for distance := 1; distance <= lookahead; distance++ {
		for n := range distance + 1 {
			removed = (distance + 1) / 2 // the most even split first
			if n%2 == 0 {
				removed += n / 2
			} else {
				removed -= (n + 1) / 2
			}
			if removed >= 0 && removed <= distance && d.matches(d.i+removed, d.j+distance-removed) {
				return removed, distance - removed, true
			}
		}
	}
	if removed, added = max(surplus, 0), max(-surplus, 0); surplus != 0 && d.matches(d.i+removed, d.j+added) {
		return removed, added, true
	}
	step := min(lookahead/2, d.oldEnd-d.i, d.newEnd-d.j)
	return step, step, false
}
