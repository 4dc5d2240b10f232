package world

import (
	"fmt"
	"slices"

	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// MaxSubscriptions is the most entities and groups that one viewer subscribes to.
const MaxSubscriptions = 4096

// Link is a node of the subscription graph. Viewers follow entities and groups,
// and a group follows its entities. A second node of each viewer follows what it controls.
type Link uint64

const (
	controlFlag Link = 1 << 61
	groupFlag   Link = 1 << 62
	viewerFlag  Link = 1 << 63
)

// EntityLink returns an entity's node.
func EntityLink(key schema.Key) Link { return Link(key) }

// GroupLink returns a group's node.
func GroupLink(g Group) Link { return groupFlag | Link(g) }

func (v ViewerID) link() Link { return viewerFlag | Link(v) }

func (v ViewerID) controlLink() Link { return controlFlag | v.link() }

// Index returns the slot of the entity whose node this is.
func (l Link) Index() uint32 { return schema.Key(l).Index() }

func (l Link) isGroup() bool { return l&groupFlag != 0 }

// Subscribe makes a viewer follow an entity or a group.
func (w *World) Subscribe(viewer ViewerID, target Link) error {
	if w.links.CountFollowed(viewer.link()) == MaxSubscriptions && !w.links.Follows(viewer.link(), target) {
		return fmt.Errorf("%w: %d subscriptions", errs.ErrLimit, MaxSubscriptions)
	}
	w.links.Subscribe(viewer.link(), target)
	w.MoveEyes()
	return nil
}

// Unsubscribe undoes Subscribe.
func (w *World) Unsubscribe(viewer ViewerID, target Link) {
	w.links.Unsubscribe(viewer.link(), target)
	w.dropped = w.tick
}

// UnsubscribeAll forgets a viewer.
func (w *World) UnsubscribeAll(viewer ViewerID) {
	w.unlinked = w.links.Remove(w.unlinked[:0], viewer.link())
	w.unlinked = w.links.Remove(w.unlinked[:0], viewer.controlLink())
	w.MoveEyes()
}

// HasChosen reports whether a viewer subscribes to anything, or controls anything.
func (w *World) HasChosen(viewer ViewerID) bool {
	return w.links.CountFollowed(viewer.link())+w.links.CountFollowed(viewer.controlLink()) > 0
}

// Subscribed returns, in the memory of buf, the entities that a viewer subscribes
// to, themselves or by their groups, or controls. One may be listed twice.
func (w *World) Subscribed(buf []Link, viewer ViewerID) []Link {
	buf = w.links.AppendFollowed(buf[:0], viewer.link())
	for _, target := range buf {
		if target.isGroup() {
			buf = w.links.AppendFollowed(buf, target)
		}
	}
	return w.links.AppendFollowed(slices.DeleteFunc(buf, Link.isGroup), viewer.controlLink())
}

// Controlled returns, in the memory of buf, the entities that a viewer is set to control.
func (w *World) Controlled(buf []Link, viewer ViewerID) []Link {
	return w.links.AppendFollowed(buf[:0], viewer.controlLink())
}
