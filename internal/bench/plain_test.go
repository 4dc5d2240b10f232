package bench

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// The plain server is what a Go programmer writes first, with its buffers and
// maps reused: a map of cells, a map for each set, and a full sort.

type idSet = map[uint32]struct{}

type scored struct {
	id    uint32
	score float32
}

type plainViewer struct {
	visible, previous idSet
	scores            map[uint32]float32
	sent              [history]idSet // by sequence number
}

type plainServer struct {
	w       *world
	depth   depth
	cells   map[uint64][]uint32
	viewers []plainViewer
	seq     uint64

	near, entered, left, best []uint32
	ranking                   []scored
	retracted                 idSet
}

func plainTo(d depth) contender {
	return contender{"plain", func(w *world) server { return newPlainServer(w, d) }}
}

func newPlainServer(w *world, d depth) *plainServer {
	s := &plainServer{w: w, depth: d, cells: map[uint64][]uint32{}, viewers: make([]plainViewer, w.viewers), retracted: idSet{}}
	for i := range s.viewers {
		s.viewers[i] = plainViewer{visible: idSet{}, previous: idSet{}, scores: map[uint32]float32{}}
	}
	return s
}

func cellOf(v float32) int32 { return int32(math.Floor(float64(v / cellSize))) }

func cellKey(x, z int32) uint64 { return uint64(uint32(x))<<32 | uint64(uint32(z)) }

func (s *plainServer) tick(o *outcome) {
	s.seq++
	for key, ids := range s.cells {
		s.cells[key] = ids[:0]
	}
	for id, p := range s.w.pos {
		key := cellKey(cellOf(p.X), cellOf(p.Z))
		s.cells[key] = append(s.cells[key], uint32(id))
	}
	for id := range s.viewers {
		s.query(s.w.pos[id])
		s.diff(id, o)
		if s.depth >= toPriority {
			s.choose(id, o)
		}
		if s.depth >= toDelta {
			s.plan(id, o)
		}
	}
}

func (s *plainServer) query(eye vec) {
	s.near = s.near[:0]
	for z := cellOf(eye.Z - radius); z <= cellOf(eye.Z+radius); z++ {
		for x := cellOf(eye.X - radius); x <= cellOf(eye.X+radius); x++ {
			for _, id := range s.cells[cellKey(x, z)] {
				if distance2(s.w.pos[id], eye) <= radius*radius {
					s.near = append(s.near, id)
				}
			}
		}
	}
}

func (s *plainServer) diff(viewer int, o *outcome) {
	v := &s.viewers[viewer]
	v.visible, v.previous = v.previous, v.visible
	clear(v.visible)
	s.entered, s.left = s.entered[:0], s.left[:0]
	for _, id := range s.near {
		v.visible[id] = struct{}{}
		if _, was := v.previous[id]; !was {
			s.entered = append(s.entered, id)
		}
	}
	for id := range v.previous {
		if _, is := v.visible[id]; !is {
			s.left = append(s.left, id)
		}
	}
	o.view(viewer, s.near, s.entered, s.left)
}

func (s *plainServer) choose(viewer int, o *outcome) {
	v, eye := &s.viewers[viewer], s.w.pos[viewer]
	for _, id := range s.left {
		delete(v.scores, id)
	}
	s.ranking = s.ranking[:0]
	for _, id := range s.near {
		score := v.scores[id] + rate(distance2(s.w.pos[id], eye))
		v.scores[id] = score
		s.ranking = append(s.ranking, scored{id, score})
	}
	slices.SortFunc(s.ranking, func(a, b scored) int {
		if c := cmp.Compare(b.score, a.score); c != 0 {
			return c
		}
		return cmp.Compare(a.id, b.id)
	})
	s.best = s.best[:0]
	for _, e := range s.ranking[:min(chosen, len(s.ranking))] {
		s.best = append(s.best, e.id)
		v.scores[e.id] = 0
	}
	if o != nil {
		o.list(partChosen, viewer, s.best)
	}
}

// plan sends what is missing from any state that the client may hold, which is
// the acknowledged one or a later one, and retracts what is extra in any.
func (s *plainServer) plan(viewer int, o *outcome) {
	v := &s.viewers[viewer]
	acked := s.seq - min(s.seq, ackDelay) // zero until the first one arrives
	s.entered, s.left = s.entered[:0], s.left[:0]
	sum := uint64(0)
	for _, id := range s.near {
		sum += mix(uint64(id))
		held := acked > 0
		for seq := acked; held && seq < s.seq; seq++ {
			_, held = v.sent[seq%history][id]
		}
		if !held {
			s.entered = append(s.entered, id)
		}
	}
	clear(s.retracted)
	for seq := acked; acked > 0 && seq < s.seq; seq++ {
		for id := range v.sent[seq%history] {
			if _, is := v.visible[id]; !is {
				s.retracted[id] = struct{}{}
			}
		}
	}
	for id := range s.retracted {
		s.left = append(s.left, id)
	}
	state := &v.sent[s.seq%history]
	if *state == nil {
		*state = idSet{}
	}
	clear(*state)
	maps.Copy(*state, v.visible)
	digest := sum ^ mix(uint64(len(s.near)))
	if o != nil {
		o.plan(viewer, s.entered, s.left, acked, digest)
	}
}
