package replicate_test

// The model that the simulation checks against: the world as plain structs, and
// each view worked out by brute force from the documented rules.

import (
	"slices"

	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/subscription"
)

type kindID uint8

const (
	unitKind kindID = iota
	crateKind
	scoreKind
	birdKind
	droneKind
	kindIDs
)

// flyer is a bird or a drone.
type flyer struct {
	X, Y, Z, Yaw float32
	Lit          bool
}

// state is an entity of any kind.
type state struct {
	unit  unit
	score score
	crate crate
	flyer flyer
	kind  kindID
}

// position reports false for a kind that has none.
func (s *state) position() (at field.Point, placed bool) {
	switch s.kind {
	case unitKind:
		return field.Point{X: s.unit.X, Z: s.unit.Z}, true
	case crateKind:
		return field.Point{X: s.crate.X, Z: s.crate.Z}, true
	case birdKind, droneKind:
		return field.Point{X: s.flyer.X, Y: s.flyer.Y, Z: s.flyer.Z}, true
	}
	return at, false
}

// moveTo sets as much of the position as the kind has.
func (s *state) moveTo(at field.Point) {
	switch s.kind {
	case unitKind:
		s.unit.X, s.unit.Z = at.X, at.Z
	case crateKind:
		s.crate.X, s.crate.Z = at.X, at.Z
	case birdKind, droneKind:
		s.flyer.X, s.flyer.Y, s.flyer.Z = at.X, at.Y, at.Z
	}
}

type thing struct {
	key         replicate.Key
	raw, exact  state // as set, and quantised
	velocity    field.Point
	pausedUntil uint64 // it stands still up to this tick
	owner       *watcher
	group       replicate.Group
	parent      *thing
	// adrift is set from when it loses its parent, unmoved, until it is next set.
	adrift     bool
	lastParent *thing // these two as of the last tick
	lastAt     field.Point
	always     bool
	hiddenFrom uint8 // a bit for each tag modulo 8
}

func (t *thing) detach(wasAttached bool) {
	at, _ := t.exact.position()
	t.parent, t.adrift = nil, t.adrift || wasAttached && at == t.lastAt
}

func (t *thing) root() *thing {
	for t.parent != nil {
		t = t.parent
	}
	return t
}

func (t *thing) vetoedFor(tag uint64) bool { return t.hiddenFrom>>(tag%8)&1 != 0 }

// sight is one entity as one client should have it.
type sight struct {
	state
	reason         subscription.Reason
	owned, grouped bool
	parent         replicate.Key
}

type view map[replicate.Key]sight

func (v view) has(key replicate.Key) bool {
	_, ok := v[key]
	return ok
}

// outlook is what the game has told one viewer.
type outlook struct {
	tag                uint64
	eye                field.Point
	radius, margin     float32
	follows            *thing
	joined, subscribed [4]bool // by group
	picked             []*thing
	last               view
}

func (o *outlook) hides(t *thing) bool {
	for up := o.follows; up != nil; up = up.parent {
		if up == t {
			return false
		}
	}
	return t.vetoedFor(o.tag)
}

// hidesAncestry reports whether the thing or one of its ancestors is hidden.
func (o *outlook) hidesAncestry(t *thing) bool {
	return t != nil && (o.hides(t) || o.hidesAncestry(t.parent))
}

func (o *outlook) within(root *thing, reach float32) bool {
	at, placed := root.exact.position()
	dx, dy, dz := at.X-o.eye.X, at.Y-o.eye.Y, at.Z-o.eye.Z
	return placed && float32(dx*dx)+float32(dz*dz)+float32(dy*dy) <= reach*reach
}

func (o *outlook) near(root *thing) bool {
	return o.within(root, o.radius) || o.within(root, o.radius+o.margin) && o.last[root.key].reason.IsNear()
}

// chooses reports whether the viewer has a reason to see this very thing at any distance.
func (o *outlook) chooses(t *thing) bool {
	return t.always || o.subscribed[t.group] || slices.Contains(o.picked, t)
}

// look returns the view of the given world, whose owners are compared with self.
func (o *outlook) look(things []*thing, self *watcher) view {
	var ridden *thing
	if slices.Contains(things, o.follows) {
		ridden = o.follows.root()
		if at, placed := ridden.exact.position(); placed && !ridden.adrift {
			o.eye = at
		}
	}
	chosen := map[*thing]bool{}
	for _, t := range things {
		if o.chooses(t) {
			chosen[t.root()] = true
		}
	}
	v := make(view, len(o.last))
	for _, t := range things {
		if o.hidesAncestry(t) {
			continue
		}
		s, root := sight{state: t.exact, owned: t.owner == self}, t.root()
		switch near := root == ridden || o.near(root); {
		case near && chosen[root]:
			s.reason = subscription.Either
		case near:
			s.reason = subscription.Near
		case chosen[root]:
			s.reason = subscription.Subscribed
		default:
			continue
		}
		if s.grouped = s.kind == unitKind && (s.owned || o.joined[t.group]); !s.grouped {
			s.unit.Plan = 0
		}
		if !s.owned {
			s.unit.Ammo = 0
		}
		if t.parent != nil {
			s.parent = t.parent.key
		}
		v[t.key] = s
	}
	for key, s := range v {
		if s.unit.Target != 0 && !v.has(s.unit.Target) {
			s.unit.Target = 0
			v[key] = s
		}
	}
	o.last = v
	return v
}
