package relevance

import (
	"slices"

	"github.com/earshot-go/earshot/internal/idlist"
	"github.com/earshot-go/earshot/internal/simd"
)

// View is the set of ids that one viewer sees. Its memory and the time of an
// update follow the size of the view, never that of the world. The zero value
// is an empty view.
type View struct{ ids []uint32 }

// Marks is the scratch memory of [View.Update]. The zero value is ready; keep
// one for each goroutine and share it among viewers.
//
// It takes one byte for each id up to the largest seen, and 16 MiB at most: a
// view with an id of 2^24 or more is compared by sorting, which is slower.
type Marks struct {
	marked []bool // all false between calls
	sorted []uint32
}

const maxMarks = 1 << 24

// Len returns the number of ids in view.
func (v *View) Len() int { return len(v.ids) }

// IDs borrows the ids in view, ascending, until the view next changes.
func (v *View) IDs() []uint32 { return slices.Clip(v.ids) }

// Contains reports whether id is in view.
func (v *View) Contains(id uint32) bool {
	_, found := idlist.Search(v.ids, id)
	return found
}

// Remove drops id without reporting it as left, and says whether it was in
// view. Call it when an entity is destroyed, so that the next owner of its id
// is reported as entering.
func (v *View) Remove(id uint32) bool {
	n := len(v.ids)
	v.ids, _ = idlist.Remove(v.ids, nil, []uint32{id})
	return len(v.ids) < n
}

// Grow makes room for n more ids, so that gaining them does not allocate. It
// panics if n is negative.
func (v *View) Grow(n int) { v.ids = slices.Grow(v.ids, n) }

// Clear empties the view and keeps its memory.
func (v *View) Clear() { v.ids = v.ids[:0] }

// Update makes the view hold exactly the visible ids, which may come in any
// order and may repeat. It appends the ids gained to entered and those lost to
// left, each ascending, and returns both.
func (v *View) Update(entered, left, visible []uint32, m *Marks) (_, _ []uint32) {
	e, l := len(entered), len(left)
	entered, left = m.diff(entered, left, v.ids, visible)
	v.patch(entered[e:], left[l:])
	return entered, left
}

// UpdateTiered is [View.Update] with hysteresis: an id enters only when it is
// in both inner and outer, and stays as long as it is in outer. Pass the
// results of queries at the two radii of a [TierBoundary].
func (v *View) UpdateTiered(entered, left, inner, outer []uint32, m *Marks) (_, _ []uint32) {
	e, l := len(entered), len(left)
	entered, left = m.diff(entered, left, v.ids, outer)
	entered = entered[:e+m.intersect(entered[e:], inner)]
	v.patch(entered[e:], left[l:])
	return entered, left
}

func (v *View) patch(entered, left []uint32) {
	if len(left) > 0 {
		v.ids, _ = idlist.Remove(v.ids, nil, left)
	}
	if len(entered) > 0 {
		v.ids, _ = idlist.Insert(v.ids, nil, entered)
	}
}

// diff marks what is visible, unmarks what was held, and finds the entrants
// among what is still marked. held is strictly ascending.
func (m *Marks) diff(entered, left, held, visible []uint32) (_, _ []uint32) {
	if len(held) > 0 && !m.cover(held[len(held)-1]) || !m.mark(visible) {
		return m.diffBySorting(entered, left, held, visible)
	}
	marked := m.marked
	waiting := len(visible) - len(held) // no fewer than the marks that will remain
	for {
		i := simd.UnmarkRun(marked, held)
		if i == len(held) {
			break
		}
		left, held = append(left, held[i]), held[i+1:]
		waiting++
	}
	e := len(entered)
	for ; waiting > 0; waiting-- {
		i := simd.FirstMarked(marked, visible)
		if i == len(visible) {
			break
		}
		marked[visible[i]] = false
		entered, visible = append(entered, visible[i]), visible[i+1:]
	}
	if len(entered)-e > 1 {
		slices.Sort(entered[e:])
	}
	return entered, left
}

func (m *Marks) diffBySorting(entered, left, held, visible []uint32) (_, _ []uint32) {
	for _, id := range m.sort(visible) {
		for len(held) > 0 && held[0] < id {
			left, held = append(left, held[0]), held[1:]
		}
		if len(held) > 0 && held[0] == id {
			held = held[1:]
		} else {
			entered = append(entered, id)
		}
	}
	return entered, append(left, held...)
}

// intersect moves those of ids that are in others to the front, and counts them.
func (m *Marks) intersect(ids, others []uint32) int {
	if len(ids) == 0 {
		return 0
	}
	if !m.mark(others) {
		sorted := m.sort(others)
		return len(slices.DeleteFunc(ids, func(id uint32) bool {
			_, found := idlist.Search(sorted, id)
			return !found
		}))
	}
	defer m.unmark(others)
	return len(slices.DeleteFunc(ids, func(id uint32) bool { return uint(id) >= uint(len(m.marked)) || !m.marked[id] }))
}

func (m *Marks) sort(ids []uint32) []uint32 {
	m.sorted = append(m.sorted[:0], ids...)
	slices.Sort(m.sorted)
	return slices.Compact(m.sorted)
}

// mark marks all of ids or, if one is too large, none.
func (m *Marks) mark(ids []uint32) bool {
	n := simd.Mark(m.marked, ids)
	if n == len(ids) {
		return true
	}
	if !m.cover(slices.Max(ids)) {
		m.unmark(ids[:n])
		return false
	}
	simd.Mark(m.marked, ids)
	return true
}

func (m *Marks) unmark(ids []uint32) {
	for _, id := range ids {
		m.marked[id] = false
	}
}

// cover makes room for the mark of id, if it may have one. Growing drops all marks.
func (m *Marks) cover(id uint32) bool {
	if id < maxMarks && int(id) >= len(m.marked) {
		m.marked = make([]bool, min(int(id+id/2)+64, maxMarks))
	}
	return id < maxMarks
}
