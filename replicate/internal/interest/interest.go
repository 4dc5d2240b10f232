// Package interest says what a viewer should see: the entities in its view, and
// summaries of the crowd beyond. It does not know what the client has been told.
package interest

import (
	"fmt"
	"math"
	"slices"

	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// MaxGroups is the most groups that one viewer joins.
const MaxGroups = 64

// Interest holds the rules for what a viewer sees. A family of entities is in view
// if its root is near the eye, or if any member is followed, subscribed to or
// always relevant. A veto hides a member and its descendants.
//
// Mark applies the rules to the last tick's world, all at once. WillHaveReason and
// WillVeto apply them to one entity, in the world that is set for the next.
type Interest struct {
	world *world.World
	id    world.ViewerID
	veto  func(schema.Key) bool // or nil
	all   bool                  // it sees every entity and every field

	eye            field.Point
	hasEye         bool
	space          world.Space   // of the eye
	radius, margin float32       // not negative
	followed       schema.Key    // or zero; it may be stale
	groups         []world.Group // distinct, and none is zero

	last struct { // Mark
		tick    schema.Tick
		chose   bool // it found something subscribed to or controlled
		altered bool // the eye or the radius has been set since
	}
}

// New returns an interest with no eye. The veto may be nil.
func New(w *world.World, id world.ViewerID, margin float32, veto func(schema.Key) bool) Interest {
	return Interest{world: w, id: id, margin: margin, veto: veto}
}

// Close ends the viewer's subscriptions.
func (in *Interest) Close() { in.world.UnsubscribeAll(in.id) }

// SeeAll puts the whole world in view, whatever else is set.
func (in *Interest) SeeAll() { in.all = true }

// Eye returns where the viewer looks from, if anywhere.
func (in *Interest) Eye() (field.Point, bool) { return in.eye, in.hasEye }

// Radius returns how far the viewer sees.
func (in *Interest) Radius() float32 { return in.radius }

// SetEye fixes the eye, and follows nothing.
func (in *Interest) SetEye(eye field.Point) {
	if !in.hasEye || in.eye != eye || in.followed != 0 {
		in.eye, in.hasEye, in.followed = eye, true, 0
		in.alter()
	}
}

// Space returns the space that the viewer looks into.
func (in *Interest) Space() world.Space { return in.space }

// NextSpace returns that space after the next tick.
func (in *Interest) NextSpace() world.Space {
	if in.world.Alive(in.followed) && !in.willWithhold(in.followed) {
		return in.world.NextSpace(in.followed)
	}
	return in.space
}

// SetSpace moves the eye to a space, unless it follows an entity.
func (in *Interest) SetSpace(space world.Space) {
	in.space = space
	in.alter()
}

func (in *Interest) alter() {
	in.last.altered = true
	if in.world != nil { // or else the viewer is closed
		in.world.MoveEyes()
	}
}

// Follow moves the eye with an entity, or with zero leaves it where it is.
func (in *Interest) Follow(key schema.Key) {
	in.followed = key
	in.alter()
}

// Followed returns what Follow was given, which may be stale.
func (in *Interest) Followed() schema.Key { return in.followed }

// SetRadius sets how far the viewer sees.
func (in *Interest) SetRadius(radius float32) {
	in.radius = radius
	in.alter()
}

// Joined reports whether the viewer is a member of a group.
func (in *Interest) Joined(group world.Group) bool { return slices.Contains(in.groups, group) }

// Groups returns those that it has joined, for reading.
func (in *Interest) Groups() []world.Group { return in.groups }

// Join makes the viewer a member of a group other than zero.
func (in *Interest) Join(group world.Group) error {
	switch {
	case in.Joined(group):
		return nil
	case len(in.groups) == MaxGroups:
		return fmt.Errorf("%w: %d groups", errs.ErrLimit, MaxGroups)
	}
	in.groups = append(in.groups, group)
	return nil
}

// Leave undoes Join.
func (in *Interest) Leave(group world.Group) {
	in.groups = slices.DeleteFunc(in.groups, func(g world.Group) bool { return g == group })
}

// Marks is the set of entities in the view being built.
type Marks struct {
	Reasons []uint8  // by index: a shape's Sighting bits; all zero between views
	Indices []uint32 // exactly those with a reason
	links   []world.Link
	partial bool // Mark has begun and not ended, as when the veto panics
}

func (m *Marks) add(w *world.World, index uint32, reasons uint8) {
	if !w.Entity(index).Live() {
		return
	}
	if m.Reasons[index] == 0 {
		m.Indices = append(m.Indices, index)
	}
	m.Reasons[index] |= reasons
}

// addFamily adds a reason to see an entity, which is a reason to see its root.
func (m *Marks) addFamily(w *world.World, index uint32, reason schema.Shape) {
	if w.Entity(index).Live() {
		m.add(w, w.Root(index), uint8(reason))
	}
}

// Shapes says what a viewer saw before.
type Shapes interface {
	ShapeOf(key schema.Key) schema.Shape
}

// Mark finds what the viewer should see now.
func (in *Interest) Mark(m *Marks, before Shapes) {
	w := in.world
	if m.partial {
		clear(m.Reasons)
	}
	m.Indices, m.partial = m.Indices[:0], true
	if grow := w.Slots() - len(m.Reasons); grow > 0 {
		m.Reasons = append(m.Reasons, make([]uint8, grow)...)
	}
	if in.all {
		for index := range uint32(w.Slots()) {
			m.add(w, index, uint8(schema.Near))
		}
		m.partial = false
		return
	}
	following := w.Live(in.followed) && !w.Withheld(in.followed.Index(), in.id)
	if following {
		in.moveEye()
	}
	if in.hasEye {
		in.markNear(m, before)
	}
	if following {
		m.addFamily(w, in.followed.Index(), schema.Near)
	}
	in.markSubscribed(m)
	if in.veto != nil || w.HasOwnerOnly() {
		in.unmarkVetoed(m)
	}
	if w.HasChildren() {
		in.markChildren(m)
	}
	if following && m.Reasons[in.followed.Index()] != 0 {
		m.Reasons[in.followed.Index()] |= uint8(schema.Followed)
	}
	m.partial = false
	in.last.tick, in.last.chose, in.last.altered = w.Tick(), len(m.links) > 0, false
	w.MoveEyes()
}

func (in *Interest) moveEye() {
	root := in.world.Root(in.followed.Index())
	in.space = in.world.Space(root)
	if at, placed := in.world.Position(root); placed && !in.world.Entity(root).Adrift() {
		in.eye, in.hasEye = at, true
	}
}

func (in *Interest) within(eye, p field.Point, reach float32) bool {
	return in.world.DistanceSquared(eye, p) <= reach*reach
}

// lingers reports whether the margin keeps a root near.
func (in *Interest) lingers(eye, at field.Point, root schema.Key, before Shapes) bool {
	return in.within(eye, at, in.radius+in.margin) && before.ShapeOf(root).Has(schema.Near)
}

func (in *Interest) markNear(m *Marks, before Shapes) {
	w, reach := in.world, in.radius+in.margin
	m.Indices = w.AppendWithin(m.Indices, in.space, in.eye, reach)
	if w.HasHeight() || in.margin > 0 {
		m.Indices = slices.DeleteFunc(m.Indices, func(index uint32) bool {
			at, _ := w.Position(index)
			return !in.within(in.eye, at, in.radius) && !in.lingers(in.eye, at, w.KeyAt(index), before)
		})
	}
	for _, index := range m.Indices {
		m.Reasons[index] = uint8(schema.Near)
	}
}

func (in *Interest) markSubscribed(m *Marks) {
	for _, index := range in.world.AlwaysRelevant() {
		m.addFamily(in.world, index, schema.Subscribed)
	}
	m.links = in.world.Subscribed(m.links, in.id)
	for _, link := range m.links {
		m.addFamily(in.world, link.Index(), schema.Subscribed)
	}
}

func (in *Interest) unmarkVetoed(m *Marks) {
	kept := m.Indices[:0]
	for _, index := range m.Indices {
		if in.vetoes(in.world.KeyAt(index)) {
			m.Reasons[index] = 0
		} else {
			kept = append(kept, index)
		}
	}
	m.Indices = kept
}

func (in *Interest) markChildren(m *Marks) {
	for i := 0; i < len(m.Indices); i++ {
		parent := m.Indices[i]
		for _, child := range in.world.Children(parent) {
			if !in.vetoes(child) {
				m.add(in.world, child.Index(), m.Reasons[parent])
			}
		}
	}
}

// vetoes hides a live entity that is only for another viewer. About the rest it asks
// the game, but spares the followed entity and its ancestors.
func (in *Interest) vetoes(key schema.Key) bool {
	if in.world.Withheld(key.Index(), in.id) {
		return true
	}
	if in.veto == nil || key == in.followed || !in.veto(key) {
		return false
	}
	for up := in.followed; in.world.Live(up); up = in.world.Parent(up.Index()) {
		if up == key {
			return false
		}
	}
	return true
}

// WillHaveReason reports whether a living entity will be in view, unless vetoed.
func (in *Interest) WillHaveReason(key schema.Key, before Shapes) bool {
	w, root, ridden := in.world, in.world.NextRoot(key), in.world.NextRoot(in.followed)
	if w.Alive(in.followed) && in.willWithhold(in.followed) {
		ridden = 0
	}
	eye, hasEye := w.NextPosition(ridden)
	if !hasEye || w.Find(ridden).Adrift() {
		eye, hasEye = in.eye, in.hasEye
	}
	at, placed := w.NextPosition(root)
	near := hasEye && placed && w.NextSpace(root) == in.NextSpace() && (in.within(eye, at, in.radius) || in.lingers(eye, at, root, before))
	return near || root == ridden || w.NextFamilySubscribed(in.id, root)
}

// WillVeto reports whether a living entity, or one of its ancestors, will be vetoed.
func (in *Interest) WillVeto(key schema.Key) bool {
	for ; key != 0; key = in.world.NextParent(key) {
		if in.willWithhold(key) || in.veto != nil && !in.willCarryEye(key) && in.veto(key) {
			return true
		}
	}
	return false
}

func (in *Interest) willWithhold(key schema.Key) bool {
	owner, _, ownerOnly := in.world.Assigned(key.Index())
	return ownerOnly && owner != in.id
}

// willCarryEye reports whether an entity will be the followed one or its ancestor.
func (in *Interest) willCarryEye(key schema.Key) bool {
	up := in.followed
	for up != 0 && up != key {
		up = in.world.NextParent(up)
	}
	return up != 0
}

// Access returns which of a live entity's private fields the viewer may see.
func (in *Interest) Access(index uint32, l *schema.Layout) schema.Shape {
	return in.AccessTo(in.world.Owner(index), in.world.Group(index), l)
}

// AccessTo is Access for an entity with the given owner and group.
func (in *Interest) AccessTo(owner world.ViewerID, group world.Group, l *schema.Layout) schema.Shape {
	switch {
	case in.all:
		return l.Private
	case owner == in.id:
		return schema.Owner | l.Private
	case l.Private.Has(schema.Group) && in.Joined(group):
		return schema.Group
	}
	return 0
}

// Controls reports whether the viewer controls a live entity.
func (in *Interest) Controls(index uint32) bool { return in.world.Controller(index) == in.id }

// Claim returns which of the viewer's predicted spawns a live entity is, if any.
func (in *Interest) Claim(index uint32) schema.Claim { return in.world.Claim(index, in.id) }

// MaySee reports whether a despawned entity did not end as only another viewer's.
func (in *Interest) MaySee(c *world.Corpse) bool { return !c.OwnerOnly || c.Owner == in.id || in.all }

// Owns reports whether the viewer owns an entity, or did until it was despawned.
func (in *Interest) Owns(key schema.Key) bool {
	if in.world.Live(key) {
		return in.world.Owner(key.Index()) == in.id
	}
	c, _ := in.world.Corpse(key)
	return c.Owner == in.id
}

// DistanceSquared returns that from the eye to a live entity's root: 0 if either has no
// position, and infinity if that is in another space.
func (in *Interest) DistanceSquared(index uint32) float32 {
	root := in.world.Root(index)
	switch at, placed := in.world.Position(root); {
	case !placed || !in.hasEye:
		return 0
	case in.world.Space(root) != in.space:
		return float32(math.Inf(1))
	default:
		return in.world.DistanceSquared(in.eye, at)
	}
}

// DistancesSquared is DistanceSquared for many entities.
func (in *Interest) DistancesSquared(dst []float32, indices []uint32) {
	w, dst := in.world, dst[:len(indices)]
	simple := in.hasEye && !w.HasChildren() && !w.HasSpaces() && in.space == 0
	for i, index := range indices {
		if at, placed := w.Position(index); simple && placed {
			dst[i] = w.DistanceSquared(in.eye, at)
		} else {
			dst[i] = in.DistanceSquared(index)
		}
	}
}

// Distance is the root of DistanceSquared.
func (in *Interest) Distance(index uint32) float32 {
	return float32(math.Sqrt(float64(in.DistanceSquared(index))))
}
