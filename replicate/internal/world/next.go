package world

import (
	"slices"

	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// These read what the game has set for the next tick.

// NextParent returns the entity's parent from the next tick on, or zero.
func (w *World) NextParent(key schema.Key) schema.Key {
	if w.Alive(key) && w.Alive(w.related(key.Index()).next.parent) {
		return w.related(key.Index()).next.parent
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
	return t.Position(t.staged(e)), true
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
	if parent != 0 && parent != w.related(child.Index()).next.parent {
		w.adopted = append(w.adopted, child)
	}
}

func (w *World) nextSubscribed(viewer ViewerID, key schema.Key) bool {
	_, always := slices.BinarySearch(w.always, key.Index())
	group := w.related(key.Index()).next.group
	return always || viewer != 0 && w.NextController(key.Index()) == viewer || w.links.Follows(viewer.link(), EntityLink(key)) || group != 0 && w.links.Follows(viewer.link(), GroupLink(group))
}

// NextSpace returns a living entity's space from the next tick on.
func (w *World) NextSpace(key schema.Key) Space {
	if !w.hasSpaces {
		return 0
	}
	return w.related(w.NextRoot(key).Index()).next.space
}

// MayBeChosen says who may see a living entity at any distance, now or after the next
// tick: everyone, or some of those who have chosen anything.
func (w *World) MayBeChosen(key schema.Key) (everyone, someone bool) {
	r := w.related(key.Index())
	everyone = w.lapsed == w.tick || len(w.always) > 0 && w.NextFamilySubscribed(0, w.NextRoot(key))
	if !everyone && len(w.always) > 0 && w.Live(key) {
		everyone = w.hasAlways(w.Root(key.Index()))
	}
	tied := r.parent != 0 || r.next.parent != 0 || len(r.children) > 0 || len(w.adopted) > 0 || r.group != 0 || r.next.group != 0 || r.controller != 0
	return everyone, tied || w.links.CountWatchers(EntityLink(key)) > 0 || w.dropped == w.tick
}

// hasAlways reports whether an entity or one of its descendants is always relevant.
func (w *World) hasAlways(index uint32) bool {
	_, always := slices.BinarySearch(w.always, index)
	return always || slices.ContainsFunc(w.Children(index), func(child schema.Key) bool { return w.hasAlways(child.Index()) })
}
