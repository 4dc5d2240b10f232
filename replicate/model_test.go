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
)

// state is an entity of any kind.
type state struct {
	kind  kindID
	unit  unit
	crate crate
	score score
}

func (s *state) position() (x, z *float32) {
	if s.kind == unitKind {
		return &s.unit.X, &s.unit.Z
	}
	return &s.crate.X, &s.crate.Z
}

type thing struct {
	key        replicate.Key
	raw, exact state // as set, and quantised
	vx, vz     float32
	owner      *watcher
	group      replicate.Group
	parent     *thing
	always     bool
	hiddenFrom uint8 // a bit for each tag modulo 8
}

func (t *thing) root() *thing {
	for t.parent != nil {
		t = t.parent
	}
	return t
}

// sight is one entity as one client should have it.
type sight struct {
	state
	reason         subscription.Reason
	owned, grouped bool
	parent         replicate.Key
}

type view map[replicate.Key]sight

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
	return t.hiddenFrom>>(o.tag%8)&1 != 0
}

func (o *outlook) near(root *thing) bool {
	if root.exact.kind == scoreKind {
		return false
	}
	x, z := root.exact.position()
	dx, dz := *x-o.eye.X, *z-o.eye.Z
	reach := o.radius
	if o.last[root.key].reason.IsNear() {
		reach += o.margin
	}
	return float32(dx*dx)+float32(dz*dz) <= reach*reach
}

// look returns the view of the given world, whose owners are compared with self.
func (o *outlook) look(things []*thing, self *watcher) view {
	var ridden *thing
	if slices.Contains(things, o.follows) {
		if ridden = o.follows.root(); ridden.exact.kind != scoreKind {
			x, z := ridden.exact.position()
			o.eye = field.Point{X: *x, Z: *z}
		}
	}
	var chosen []*thing
	for _, t := range things {
		if t.always || o.subscribed[t.group] || slices.Contains(o.picked, t) {
			chosen = append(chosen, t.root())
		}
	}
	v := view{}
things:
	for _, t := range things {
		for up := t; up != nil; up = up.parent {
			if o.hides(up) {
				continue things
			}
		}
		s := sight{state: t.exact, owned: t.owner == self}
		switch root := t.root(); {
		case (root == ridden || o.near(root)) && slices.Contains(chosen, root):
			s.reason = subscription.Either
		case root == ridden || o.near(root):
			s.reason = subscription.Near
		case slices.Contains(chosen, root):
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
		if _, seen := v[s.unit.Target]; !seen && s.unit.Target != 0 {
			s.unit.Target = 0
			v[key] = s
		}
	}
	o.last = v
	return v
}
