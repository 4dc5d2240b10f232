package replicate

import (
	"cmp"

	"github.com/earshot-go/earshot/replicate/internal/world"
)

// Alive reports whether key names an entity that has not been despawned.
func (s *Server) Alive(key Key) bool { return s.world.Alive(key) }

// checkChange refuses a change to an entity that is gone, or at the wrong time.
func (s *Server) checkChange(key Key) error { return cmp.Or(s.checkIdle(), s.world.Check(key)) }

// Despawn destroys an entity. Its key is stale at once, viewers hear of it after
// the next tick, and its children live on without a parent. An eye that follows one
// stays where it is until that child is next set.
func (s *Server) Despawn(key Key) error {
	if err := s.checkChange(key); err != nil {
		return err
	}
	e := s.world.Find(key)
	s.values[e.Kind()].forget(e.Row())
	s.world.Despawn(key.Index())
	return nil
}

// Group is a number that the game gives to a team, a party or a room. Zero is no group.
type Group uint32

// SetOwner makes owner, or with nil nobody, the one viewer that sees the entity's
// [Field.OwnerOnly] fields from the next tick on. Owning an entity does not bring
// it into view.
func (s *Server) SetOwner(key Key, owner *Viewer) error {
	if err := s.checkChange(key); err != nil {
		return err
	}
	id, err := s.idOf(owner)
	if err == nil {
		s.world.SetOwner(key.Index(), id)
	}
	return err
}

func (s *Server) idOf(v *Viewer) (world.ViewerID, error) {
	switch {
	case v == nil:
		return 0, nil
	case v.server != s:
		return 0, ErrNoViewer
	}
	return v.id, nil
}

// SetController makes a viewer, or with nil nobody, the one whose inputs move the
// entity, from the next tick on. It is in that viewer's view as if by subscription, and
// in format 2 is kept exact together with the followed entity, so that the client can
// predict them all. A viewer controls at most [MaxControlled].
func (s *Server) SetController(key Key, controller *Viewer) error {
	id, err := s.idOf(controller)
	if err = cmp.Or(s.checkChange(key), err); err != nil {
		return err
	}
	return s.world.SetController(key.Index(), id)
}

// Space is a number that the game gives to a part of the world with coordinates of its
// own, such as a dungeon, a floor or a match. Nearness and crowds stop at its edge;
// subscriptions do not. Everything starts in space 0, and an empty one costs nothing.
type Space uint32

// SetSpace moves an entity to a space from the next tick on, with its descendants and
// the viewers that follow any of them. They are drawn as if teleported. A child is
// always in its parent's space, so it cannot be moved alone.
func (s *Server) SetSpace(key Key, space Space) error {
	if err := s.checkChange(key); err != nil {
		return err
	}
	return s.world.SetSpace(key, world.Space(space))
}

// SetOwnerOnly hides the whole entity, and its children, from all but its owner, from
// the next tick on, or stops doing so. The owner still needs a reason to see it.
func (s *Server) SetOwnerOnly(key Key, only bool) error {
	if err := s.checkChange(key); err != nil {
		return err
	}
	s.world.SetOwnerOnly(key.Index(), only)
	return nil
}

// SetGroup moves the entity to a group, or with zero to none, from the next tick
// on. Viewers that [Viewer.Join] the group see its [Field.GroupOnly] fields, and
// those that [Viewer.SubscribeGroup] see it at any distance.
func (s *Server) SetGroup(key Key, group Group) error {
	if err := s.checkChange(key); err != nil {
		return err
	}
	s.world.SetGroup(key.Index(), world.Group(group))
	return nil
}

// SetAlwaysRelevant puts the entity in every view, as if by subscription, or
// stops doing so.
func (s *Server) SetAlwaysRelevant(key Key, always bool) error {
	if err := s.checkChange(key); err != nil {
		return err
	}
	s.world.SetAlwaysRelevant(key.Index(), always)
	return nil
}

// SetParent attaches child to parent, or with the zero Key detaches it, from the
// next tick on. A child is in view when its parent is, unless vetoed, and its own position is ignored;
// a reason to see the child is a reason to see the whole family. It never arrives
// before its parent: in format 2 they come together, and in format 1 a round trip apart.
// A change of parent is drawn as a teleport. Add a [Ref] field if the client should know
// who the parent is.
func (s *Server) SetParent(child, parent Key) error {
	if err := s.checkChange(child); err != nil {
		return err
	}
	if err := s.world.Check(parent); parent != 0 && err != nil {
		return err
	}
	return s.world.SetParent(child, parent)
}

// Relations are what the game has last set for an entity. Any may be zero.
type Relations struct {
	_          incomparable
	Owner      *Viewer // nil once it has been closed
	Controller *Viewer // likewise
	Group      Group
	Space      Space
	Parent     Key
}

// Relations returns those of a living entity.
func (s *Server) Relations(key Key) (r Relations, ok bool) {
	if !s.Alive(key) {
		return r, false
	}
	owner, group, _ := s.world.Assigned(key.Index())
	if i, open := s.findViewer(owner); open {
		r.Owner = s.viewers[i]
	}
	if i, open := s.findViewer(s.world.NextController(key.Index())); open {
		r.Controller = s.viewers[i]
	}
	r.Group, r.Space, r.Parent = Group(group), Space(s.world.NextSpace(key)), s.world.NextParent(key)
	return r, true
}

// SetTag keeps a number of the game's own on an entity, such as for [Config.Veto]
// and [Config.Priority] to read. It takes effect at once, and no client sees it.
func (s *Server) SetTag(key Key, tag uint64) error {
	if err := s.checkChange(key); err != nil {
		return err
	}
	s.world.SetTag(key.Index(), tag)
	return nil
}

// Tag returns what [Server.SetTag] kept, or 0.
func (s *Server) Tag(key Key) uint64 {
	if !s.Alive(key) && !s.world.Live(key) {
		return 0
	}
	return s.world.Tag(key.Index())
}
