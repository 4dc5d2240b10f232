package bench

import (
	"github.com/paulmach/orb"
	"github.com/paulmach/orb/quadtree"
)

type orbEntity struct {
	id uint32
	at orb.Point
}

func (e *orbEntity) Point() orb.Point { return e.at }

// orbServer finds neighbours with a quadtree, and diffs them as plain does. The
// tree cannot be emptied, so each tick makes a new one.
type orbServer struct {
	*plainServer
	entities []orbEntity
	found    []orb.Pointer
}

func newOrbServer(w *world) server {
	return &orbServer{plainServer: newPlainServer(w, toRelevance), entities: make([]orbEntity, w.entities)}
}

func (s *orbServer) tick(o *outcome) {
	tree := quadtree.New(orb.Bound{Max: orb.Point{float64(s.w.side), float64(s.w.side)}})
	for id, p := range s.w.pos {
		s.entities[id] = orbEntity{uint32(id), orb.Point{float64(p.X), float64(p.Z)}}
		if err := tree.Add(&s.entities[id]); err != nil {
			panic(err)
		}
	}
	for id := range s.viewers {
		// The pad covers what float32 rounding lets into the circle.
		s.found = tree.InBound(s.found[:0], s.entities[id].at.Bound().Pad(radius+0.01))
		s.near = s.near[:0]
		for _, p := range s.found {
			if e := p.(*orbEntity); distance2(s.w.pos[e.id], s.w.pos[id]) <= radius*radius {
				s.near = append(s.near, e.id)
			}
		}
		s.diff(id, o)
	}
}
