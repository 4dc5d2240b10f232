package replicate

// An event is addressed between ticks, so its observers are judged by what the
// game has set for the next one.

import (
	"slices"

	"github.com/earshot-go/earshot/field"
)

// observes reports whether a living entity is in view, or will be after the next tick.
func (v *Viewer) observes(key Key) bool {
	s := v.server
	if !v.Sees(key) && !v.drawnTo(key) && !v.drawnTo(s.nextRoot(key)) {
		return false
	}
	for ; key != 0; key = s.nextParent(key) {
		if v.vetoes(key) {
			return false
		}
	}
	return true
}

// drawnTo reports whether the viewer will have a reason of its own to see an entity.
func (v *Viewer) drawnTo(key Key) bool {
	s := v.server
	eye, hasEye := s.nextPosition(s.nextRoot(v.followed))
	if !hasEye {
		eye, hasEye = v.eye, v.hasEye
	}
	if at, placed := s.nextPosition(key); hasEye && placed && s.distanceSquared(eye, at) <= v.radius*v.radius {
		return true
	}
	_, always := slices.BinarySearch(s.always, key.Index())
	group := s.details[key.Index()].nextGroup
	return always || key == v.followed || s.links.Follows(v.link, link(key)) || group != 0 && s.links.Follows(v.link, group.link())
}

func (s *Server) nextRoot(key Key) Key {
	for parent := s.nextParent(key); parent != 0; parent = s.nextParent(key) {
		key = parent
	}
	return key
}

func (s *Server) nextPosition(key Key) (field.Point, bool) {
	if !s.Alive(key) || s.nextParent(key) != 0 {
		return field.Point{}, false
	}
	e := &s.entities[key.Index()]
	if t := s.tables[e.kind]; t.placed() {
		return t.position(t.stateIn(t.staged, e.row)), true
	}
	return field.Point{}, false
}
