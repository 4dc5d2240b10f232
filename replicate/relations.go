package replicate

import (
	"fmt"
	"slices"
)

// Group is a number that the game gives to a team, a party or a room. Zero is no group.
type Group uint32

// link is a node of the subscription graph. Viewers follow entities and groups,
// and a group follows its entities. An entity's link is its key.
type link uint64

const (
	groupLink  link = 1 << 62
	viewerLink link = 1 << 63
)

func (g Group) link() link { return groupLink | link(g) }

// SetOwner makes owner, or with nil nobody, the one viewer that sees the entity's
// [Field.OwnerOnly] fields from the next tick on. Owning an entity does not bring
// it into view.
func (s *Server) SetOwner(key Key, owner *Viewer) error {
	if err := s.check(key); err != nil {
		return err
	}
	if owner != nil && owner.server != s {
		return ErrNoViewer
	}
	s.details[key.Index()].nextOwner = owner
	s.touch(key.Index(), isReassigned)
	return nil
}

// SetGroup moves the entity to a group, or with zero to none, from the next tick
// on. Viewers that [Viewer.Join] the group see its [Field.GroupOnly] fields, and
// those that [Viewer.SubscribeGroup] see it at any distance.
func (s *Server) SetGroup(key Key, group Group) error {
	if err := s.check(key); err != nil {
		return err
	}
	s.details[key.Index()].nextGroup = group
	s.touch(key.Index(), isReassigned)
	return nil
}

// SetAlwaysRelevant puts the entity in every view, as if by subscription, or
// stops doing so.
func (s *Server) SetAlwaysRelevant(key Key, always bool) error {
	if err := s.check(key); err != nil {
		return err
	}
	s.setAlways(key.Index(), always)
	return nil
}

// SetParent attaches child to parent, or with the zero Key detaches it, from the
// next tick on. A child is in view when its parent is, unless vetoed, and its own position is ignored;
// a reason to see the child is a reason to see the whole family. It is sent only
// once the client has acknowledged the parent, so it never arrives first. Add a
// [Ref] field if the client should know who the parent is.
func (s *Server) SetParent(child, parent Key) error {
	if err := s.check(child); err != nil {
		return err
	}
	if err := s.check(parent); parent != 0 && err != nil {
		return err
	}
	for up := parent; up != 0; up = s.nextParent(up) {
		if up == child {
			return fmt.Errorf("%w: %v would be its own ancestor", ErrConfig, child)
		}
	}
	s.details[child.Index()].nextParent = parent
	s.touch(child.Index(), isReassigned)
	return nil
}

// nextParent returns the entity's parent from the next tick on, or zero.
func (s *Server) nextParent(key Key) Key {
	if s.Alive(key) && s.Alive(s.details[key.Index()].nextParent) {
		return s.details[key.Index()].nextParent
	}
	return 0
}

// attach moves a child to its next parent.
func (s *Server) attach(child Key) {
	d, parent := &s.details[child.Index()], s.nextParent(child)
	if d.parent == parent {
		return
	}
	if d.parent != 0 {
		family := &s.details[d.parent.Index()].children
		i := len(*family) - 1
		for (*family)[i] != child {
			i--
		}
		*family = slices.Delete(*family, i, i+1)
		s.children--
	}
	if d.parent = parent; parent != 0 {
		family := &s.details[parent.Index()].children
		*family = append(*family, child)
		s.children++
	}
}

// root returns the index of the entity's furthest ancestor, or its own.
func (s *Server) root(index uint32) uint32 {
	for s.children > 0 && s.details[index].parent != 0 {
		index = s.details[index].parent.Index()
	}
	return index
}

func (s *Server) setAlways(index uint32, always bool) {
	switch i, found := slices.BinarySearch(s.always, index); {
	case always && !found:
		s.always = slices.Insert(s.always, i, index)
	case !always && found:
		s.always = slices.Delete(s.always, i, i+1)
	}
}
