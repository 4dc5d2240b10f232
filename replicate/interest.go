package replicate

import (
	"fmt"

	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// SetEye says where the viewer looks from, and ends any [Viewer.Follow]. A 2D
// game's Y is ignored.
func (v *Viewer) SetEye(eye field.Point) error {
	if !binding.Finite(eye.X) || !binding.Finite(eye.Y) || !binding.Finite(eye.Z) {
		return fmt.Errorf("%w: the eye is at %v", ErrRange, eye)
	}
	v.sender.View.Interest.SetEye(eye)
	return nil
}

// Follow makes the eye ride an entity, usually the player's own. That entity is
// always in view, goes first in every packet, and is the one that a [Predictor]
// predicts. When it is destroyed, or key is zero, the eye stays where it was.
func (v *Viewer) Follow(key Key) error {
	if v.server == nil {
		return ErrNoViewer
	}
	if err := v.server.world.Check(key); key != 0 && err != nil {
		return err
	}
	v.sender.View.Interest.Follow(key)
	return nil
}

// SetSpace moves the viewer's eye to a space. While it follows an entity, it is in
// that one's instead.
func (v *Viewer) SetSpace(space Space) { v.sender.View.Interest.SetSpace(world.Space(space)) }

// SetRadius changes how far the viewer sees. It may be zero or infinite.
func (v *Viewer) SetRadius(radius float32) error {
	if err := atLeast("Radius", radius, 0); err != nil {
		return err
	}
	v.sender.View.Interest.SetRadius(radius)
	return nil
}

// Join makes the viewer a member of a group, of at most [MaxGroups]: it sees the
// [Field.GroupOnly] fields of the group's entities, and gets the group's events.
func (v *Viewer) Join(group Group) error {
	switch {
	case v.server == nil:
		return ErrNoViewer
	case group == 0:
		return errGroupZero
	}
	err := v.sender.View.Interest.Join(world.Group(group))
	v.server.audiences.setMember(group, v, err == nil)
	return err
}

var errGroupZero = fmt.Errorf("%w: group 0 is no group", ErrConfig)

// Leave undoes [Viewer.Join].
func (v *Viewer) Leave(group Group) {
	if v.server != nil {
		v.sender.View.Interest.Leave(world.Group(group))
		v.server.audiences.setMember(group, v, false)
	}
}

// Subscribe keeps an entity in view at any distance, until it is destroyed. A
// viewer has at most [MaxSubscriptions], groups included.
func (v *Viewer) Subscribe(key Key) error {
	if v.server == nil {
		return ErrNoViewer
	}
	if err := v.server.world.Check(key); err != nil {
		return err
	}
	return v.server.world.Subscribe(v.id, world.EntityLink(key))
}

// SubscribeGroup keeps every entity of a group in view at any distance.
func (v *Viewer) SubscribeGroup(group Group) error {
	switch {
	case v.server == nil:
		return ErrNoViewer
	case group == 0:
		return errGroupZero
	}
	return v.server.world.Subscribe(v.id, world.GroupLink(world.Group(group)))
}

// Unsubscribe undoes [Viewer.Subscribe].
func (v *Viewer) Unsubscribe(key Key) { v.unsubscribe(world.EntityLink(key)) }

// UnsubscribeGroup undoes [Viewer.SubscribeGroup].
func (v *Viewer) UnsubscribeGroup(group Group) { v.unsubscribe(world.GroupLink(world.Group(group))) }

func (v *Viewer) unsubscribe(target world.Link) {
	if v.server != nil {
		v.server.world.Unsubscribe(v.id, target)
	}
}

// Sees reports whether an entity was in view when the last packet was asked for,
// whether or not the client has it yet.
func (v *Viewer) Sees(key Key) bool { return v.sender.View.Sees(key) }

// AppendView appends every key for which [Viewer.Sees] is true, in ascending order.
func (v *Viewer) AppendView(dst []Key) []Key {
	for i := range v.sender.View.Len() {
		if key, inView := v.sender.View.At(i); inView {
			dst = append(dst, key)
		}
	}
	return dst
}
