package replicate_test

// The model that the simulation checks against: the world as plain structs, and
// each view worked out by brute force from the documented rules.

import (
	"fmt"
	"math"
	"slices"

	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/subscription"
	"github.com/earshot-go/earshot/wire"
)

type kindID uint8

const (
	unitKind kindID = iota
	crateKind
	scoreKind
	birdKind
	droneKind
	lockerKind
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
	front front
	stock *stock // a locker's
	kind  kindID
}

func blank(kind kindID) state {
	if kind == lockerKind {
		return state{kind: kind, stock: &stock{}}
	}
	return state{kind: kind}
}

func (s state) String() string {
	return [...]string{fmt.Sprint(s.unit), fmt.Sprint(s.crate), fmt.Sprint(s.score), fmt.Sprint(s.flyer), fmt.Sprint(s.flyer), fmt.Sprint(s.front)}[s.kind]
}

// plain leaves out what may differ between two readings of one update.
func (s state) plain() state {
	s.stock, s.unit.Target = nil, 0
	return s
}

// public also leaves out the private fields.
func (s state) public() state {
	s.unit.Ammo, s.unit.Plan = 0, 0
	return s.plain()
}

// discrete leaves out the fields that are blended instead.
func (s state) discrete() state {
	s.moveTo(field.Point{})
	s.unit.Yaw, s.flyer.Yaw, s.crate.Spin = 0, 0, wire.Quat{}
	return s.plain()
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
	case lockerKind:
		return field.Point{X: s.front.X, Z: s.front.Z}, true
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
	case lockerKind:
		s.front.X, s.front.Z = at.X, at.Z
	}
}

type thing struct {
	key               replicate.Key
	raw, exact        state         // as set, and quantised
	version           *stockVersion // of a locker's collections
	born, died        uint64        // the ticks that added and removed it
	jumps             int           // so far
	velocity          field.Point
	pausedUntil       uint64 // it stands still up to this tick
	owner, controller *watcher
	group             replicate.Group
	space             replicate.Space // a child's is that of the last tick
	parent            *thing
	// adrift is set from when it loses its parent, unmoved, until it is next set.
	adrift     bool
	lastParent *thing // these three as of the last tick
	lastAt     field.Point
	lastSpace  replicate.Space
	wasChild   bool // at any tick
	always     bool
	ownerOnly  bool
	secret     bool  // it is the insider's, and in no group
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

func vetoed(hiddenFrom, tag uint64) bool { return hiddenFrom>>(tag%8)&1 != 0 }

func (t *thing) withheldFrom(w *watcher) bool { return t.ownerOnly && t.owner != w }

// sight is one entity as one client should have it.
type sight struct {
	state
	access
	thing    *thing
	version  *stockVersion
	visit    *visit
	parent   replicate.Key
	jumps    int
	distance float32
	followed bool
	unknown  bool // the client's schema lacks its kind
}

// access is what a replicate.Sighting says of why and how an entity is seen.
type access struct {
	reason                     subscription.Reason
	owned, grouped, controlled bool
}

// visit is an unbroken stay in a view: the first and last of the ticks served.
type visit struct{ first, last uint64 }

type view map[replicate.Key]sight

func (v view) has(key replicate.Key) bool {
	_, ok := v[key]
	return ok
}

// outlook is what the game has told one viewer.
type outlook struct {
	self               *watcher
	tag                uint64
	space              replicate.Space
	eye                field.Point
	radius, margin     float32
	follows            *thing
	joined, subscribed [4]bool // by group
	picked             []*thing
	last               view
}

func (o *outlook) hides(t *thing) bool {
	if t.withheldFrom(o.self) {
		return true
	}
	for up := o.follows; up != nil; up = up.parent {
		if up == t {
			return false
		}
	}
	return vetoed(uint64(t.hiddenFrom), o.tag)
}

// hidesAncestry reports whether the thing or one of its ancestors is hidden.
func (o *outlook) hidesAncestry(t *thing) bool {
	return t != nil && (o.hides(t) || o.hidesAncestry(t.parent))
}

// distanceSquared is infinite for a root in another space, or with no position.
func (o *outlook) distanceSquared(root *thing) float32 {
	at, placed := root.exact.position()
	if !placed || root.space != o.space {
		return float32(math.Inf(1))
	}
	dx, dy, dz := at.X-o.eye.X, at.Y-o.eye.Y, at.Z-o.eye.Z
	return float32(dx*dx) + float32(dz*dz) + float32(dy*dy)
}

func (o *outlook) within(root *thing, reach float32) bool {
	return o.distanceSquared(root) <= reach*reach
}

func (o *outlook) near(root *thing) bool {
	return o.within(root, o.radius) || o.within(root, o.radius+o.margin) && o.last[root.key].reason.IsNear()
}

// chooses reports whether the viewer has a reason to see this very thing at any distance.
func (o *outlook) chooses(t *thing) bool {
	return t.always || t.controller == o.self || o.subscribed[t.group] || slices.Contains(o.picked, t)
}

// look returns the view of the given world.
func (o *outlook) look(things []*thing) view {
	var ridden *thing
	if slices.Contains(things, o.follows) && !o.follows.withheldFrom(o.self) {
		ridden = o.follows.root()
		o.space = ridden.space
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
		var s sight
		root := t.root()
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
		o.describe(&s, t)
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

// describe fills in a sight of a thing in view.
func (o *outlook) describe(s *sight, t *thing) {
	s.state, s.thing, s.version, s.jumps, s.visit = t.exact, t, t.version, t.jumps, o.last[t.key].visit
	s.owned, s.controlled, s.followed = t.owner == o.self, t.controller == o.self && o.self.format == 2, t == o.follows
	s.unknown, s.distance = o.self.kinds[s.kind] == nil, float32(math.Sqrt(float64(o.distanceSquared(t.root()))))
	if s.grouped = (s.kind == unitKind || s.kind == lockerKind) && (s.owned || o.joined[t.group]); !s.grouped {
		s.unit.Plan = 0
	}
	if !s.owned {
		s.unit.Ammo = 0
	}
	if t.parent != nil {
		s.parent = t.parent.key
	}
	o.self.release.adapt(&s.state)
}
