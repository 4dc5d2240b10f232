package relevance

import (
	"slices"

	"github.com/earshot-go/earshot/internal/idlist"
)

// View is the set of ids that one viewer sees. Its memory and the time of an
// update follow the size of the view, never that of the world or of an id. The
// zero value is an empty view.
type View struct{ ids []uint32 }

// Marks is the scratch memory of [View.Update], in proportion to the largest
// view that it has served. The zero value is ready; keep one for each goroutine
// and share it among viewers.
type Marks struct{ differ idlist.Differ }

// Len returns the number of ids in view.
func (v *View) Len() int { return len(v.ids) }

// IDs borrows the ids in view, in the order that the last update first named
// them, until the view next changes.
func (v *View) IDs() []uint32 { return slices.Clip(v.ids) }

// Contains reports whether id is in view, by scanning it.
func (v *View) Contains(id uint32) bool { return idlist.Index(v.ids, id) >= 0 }

// Remove drops id without reporting it as left, and says whether it was in
// view. Call it when an entity is destroyed, so that the next owner of its id
// is reported as entering.
func (v *View) Remove(id uint32) bool {
	at := idlist.Index(v.ids, id)
	if at >= 0 {
		v.ids = slices.Delete(v.ids, at, at+1)
	}
	return at >= 0
}

// Grow makes room for n more ids, so that gaining them does not allocate. It
// panics if n is negative.
func (v *View) Grow(n int) {
	if n < 0 {
		panic("relevance: n must not be negative")
	}
	v.ids = idlist.Grow(v.ids, n)
}

// Clear empties the view and keeps its memory.
func (v *View) Clear() { v.ids = v.ids[:0] }

// Update makes the view hold exactly the visible ids, which may come in any
// order and may repeat. It appends the ids gained to entered and those lost to
// left, each ascending, and returns both.
//
// It is several times faster when visible keeps roughly its order from one
// update to the next, as a grid's results do if the points are inserted in the
// same order each tick.
func (v *View) Update(entered, left, visible []uint32, m *Marks) (_, _ []uint32) {
	return m.differ.Update(entered, left, &v.ids, visible)
}

// UpdateTiered is [View.Update] with hysteresis: an id enters only when it is
// in both inner and outer, and stays as long as it is in outer. Pass the
// results of queries at the two radii of a [TierBoundary].
func (v *View) UpdateTiered(entered, left, inner, outer []uint32, m *Marks) (_, _ []uint32) {
	return v.Update(entered, left, m.differ.Admitted(outer, v.ids, inner), m)
}
