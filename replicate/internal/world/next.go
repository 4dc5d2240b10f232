package world

import (
	"slices"

	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// These read what the game has set for the next tick.

// NextParent returns the entity's parent from the next tick on, or zero.
func (w *World) NextParent(key schema.Key) schema.Key {
	if w.Alive(key) && w.Alive(w.relations[key.Index()].nextParent) {
		return w.relations[key.Index()].nextParent
	}
	return 0
}

// NextRoot returns the entity's furthest ancestor from the next tick on, or itself.
func (w *World) NextRoot(key schema.Key) schema.Key {
	for w.NextParent(key) != 0 {
		key = w.NextParent(key)
	}
	return key
}

// NextPosition returns where an entity will be, and whether it will be in the grid.
func (w *World) NextPosition(key schema.Key) (field.Point, bool) {
	e := w.Find(key)
	if e == nil || w.NextParent(key) != 0 || !w.tables[e.kind].Placed() {
		return field.Point{}, false
	}
	t := w.tables[e.kind]
	return t.Position(t.stateIn(t.staged, e.row)), true
}

// NextSubscribed reports whether a living entity will be always relevant, or one
// that the viewer subscribes to, itself or by its group.
func (w *World) NextSubscribed(viewer ViewerID, key schema.Key) bool {
	_, always := slices.BinarySearch(w.always, key.Index())
	group := w.relations[key.Index()].nextGroup
	return always || w.links.Follows(viewer.link(), EntityLink(key)) || group != 0 && w.links.Follows(viewer.link(), GroupLink(group))
}
