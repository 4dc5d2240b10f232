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

// NextFamilySubscribed reports whether any member of a living root's family will be
// always relevant, or one that the viewer subscribes to, itself or by its group.
func (w *World) NextFamilySubscribed(viewer ViewerID, root schema.Key) bool {
	return w.branchSubscribed(viewer, root) || slices.ContainsFunc(w.adopted, func(child schema.Key) bool {
		return w.NextRoot(child) == root && w.branchSubscribed(viewer, child)
	})
}

// branchSubscribed looks at an entity, and the descendants that it has and will keep.
func (w *World) branchSubscribed(viewer ViewerID, key schema.Key) bool {
	return w.nextSubscribed(viewer, key) || slices.ContainsFunc(w.Children(key.Index()), func(child schema.Key) bool {
		return w.NextParent(child) == key && w.branchSubscribed(viewer, child)
	})
}

// noteParent must come before a living child is given its next parent.
func (w *World) noteParent(child, parent schema.Key) {
	if parent != 0 && parent != w.relations[child.Index()].nextParent {
		w.adopted = append(w.adopted, child)
	}
}

func (w *World) nextSubscribed(viewer ViewerID, key schema.Key) bool {
	_, always := slices.BinarySearch(w.always, key.Index())
	group := w.relations[key.Index()].nextGroup
	return always || w.links.Follows(viewer.link(), EntityLink(key)) || group != 0 && w.links.Follows(viewer.link(), GroupLink(group))
}
