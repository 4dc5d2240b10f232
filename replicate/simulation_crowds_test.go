package replicate_test

// A summary must be the count and the centre of exactly those entities, of the ones
// that the viewer may know of, that lie in one square of the world.

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/earshot-go/earshot/replicate"
)

const (
	worldSide = 2000 // of the schema's range, which is centred on the origin
	// crowdDepth is how many times the world is halved to make the smallest squares.
	crowdDepth = 10
	// crowdSlack covers the rounding of a centre on the wire.
	crowdSlack = 0.02
	crowdTheta = 0.5
	// crowdLimit summaries fit half of a packet of roomyPacket bytes.
	crowdLimit, roomyPacket = 48, 1200
)

type spot struct{ x, z float64 }

func (a spot) distance(b spot) float64 { return math.Hypot(a.x-b.x, a.z-b.z) }

// square names the square that holds a spot, after so many halvings of the world.
func (a spot) square(depth int) spot {
	side := worldSide / float64(int(1)<<depth)
	return spot{math.Floor((a.x + worldSide/2) / side), math.Floor((a.z + worldSide/2) / side)}
}

// census is where the entities that count stood at the last refresh.
type census struct {
	every  uint64 // ticks
	tick   uint64 // zero while nobody wants crowds
	things []*thing
	spots  []spot
	spaces []replicate.Space
}

// crowdOutlook is what the game has told one viewer about crowds.
type crowdOutlook struct {
	wantsCrowds bool
	crowd       *crowdSource      // or nil
	shown       []replicate.Crowd // by the replica, when last checked
}

// crowdSource is what one viewer's summaries are made from.
type crowdSource struct {
	census uint64 // its tick
	space  replicate.Space
	spots  []spot
	eye    spot
	radius float64
	roomy  bool // every entity could have a summary of its own, so theta is not raised
}

func (s *sim) randomCrowdConfig() replicate.CrowdConfig {
	s.census.every = pick[uint64](s, 4, 15)
	cfg := replicate.CrowdConfig{
		Theta: crowdTheta, Summaries: crowdLimit,
		Every: time.Duration(s.census.every) * time.Duration(float64(time.Second)/s.cfg.TickRate),
	}
	if s.chance(0.3) {
		cfg.Include = func(key replicate.Key) bool { return key.Index()%3 != 0 }
	}
	return cfg
}

func (w *watcher) setCrowds(on bool) {
	w.SetCrowds(on)
	if w.wantsCrowds = on; !on {
		w.crowd = nil
	}
}

func (s *sim) takeCensus() {
	c, include := &s.census, s.cfg.Crowd.Include
	if !slices.ContainsFunc(s.watchers, func(w *watcher) bool { return w.wantsCrowds }) {
		c.tick = 0
		return
	}
	if c.tick != 0 && s.lastTick()-c.tick < c.every {
		return
	}
	*c = census{every: c.every, tick: s.lastTick()}
	for _, t := range s.things {
		if at, placed := t.exact.position(); placed && t.parent == nil && !t.ownerOnly && (include == nil || include(t.key)) {
			c.things, c.spots = append(c.things, t), append(c.spots, spot{float64(at.X), float64(at.Z)})
			c.spaces = append(c.spaces, t.space)
		}
	}
}

// lookAtCensus notes what the watcher may learn from a census that is new to it.
func (s *sim) lookAtCensus(w *watcher) {
	if !w.wantsCrowds || w.crowd != nil && w.crowd.census == s.census.tick && w.crowd.space == w.space {
		return
	}
	w.crowd = &crowdSource{census: s.census.tick, space: w.space, eye: spot{float64(w.eye.X), float64(w.eye.Z)}, radius: float64(w.radius)}
	for i, t := range s.census.things {
		switch {
		case s.census.spaces[i] != w.space:
		case s.cfg.Veto != nil && s.byKey[t.key] == nil: // nobody can be asked about it now
		case s.cfg.Veto != nil && w.hides(t):
			s.saw["vetoed from a crowd"]++
		default:
			w.crowd.spots = append(w.crowd.spots, s.census.spots[i])
		}
	}
	w.crowd.roomy = w.budget == 0 && s.cfg.PacketLimit >= roomyPacket && len(w.crowd.spots) <= crowdLimit
}

// checkNewCrowds checks the summaries that a packet brought, if any. A new stream
// also empties them, so an empty list proves nothing until the world has settled.
func (s *sim) checkNewCrowds(w *watcher, source *crowdSource) {
	crowds := w.replica.Crowds()
	if slices.Equal(crowds, w.shown) {
		return
	}
	w.shown = slices.Clone(crowds)
	s.trace.crowds(w)
	if len(crowds) > 0 {
		s.checkCrowds(crowds, source)
	}
}

func (s *sim) checkSettledCrowds(w *watcher) {
	s.checkCrowds(w.replica.Crowds(), w.crowd)
	s.saw["crowds settled"] += min(len(w.replica.Crowds()), 1)
}

func (s *sim) checkCrowds(crowds []replicate.Crowd, source *crowdSource) {
	if source == nil {
		s.check(len(crowds) == 0, "crowds are off, and the replica has %v", crowds)
		return
	}
	s.check(len(crowds) <= crowdLimit, "%d summaries", len(crowds))
	counted := make([]bool, len(source.spots))
	for _, c := range crowds {
		s.check(source.eye.distance(centreOf(c)) > source.radius-2*crowdSlack, "%+v is within the view", c)
		members, err := source.members(c, counted)
		s.ok(err)
		for _, i := range members {
			counted[i] = true
		}
		if source.space != 0 {
			s.saw["crowd in another space"]++
		}
		if c.Count == 1 {
			s.saw["crowd of one"]++
		} else {
			s.saw["crowd of many"]++
		}
	}
	// A square is left out if its centre is in view. Its side is then less than theta
	// times the radius, unless it is one of the smallest.
	reach := source.radius + math.Sqrt2*max(crowdTheta*source.radius, worldSide/float64(1<<crowdDepth))
	for i, at := range source.spots {
		if source.roomy && source.eye.distance(at) > reach {
			s.check(counted[i], "the entity at %v is in none of %v", at, crowds)
			s.saw["distant entity in a crowd"]++
		}
	}
}

func centreOf(c replicate.Crowd) spot { return spot{float64(c.X), float64(c.Z)} }

// members returns the spots that a summary stands for, none of them counted before.
func (c *crowdSource) members(summary replicate.Crowd, counted []bool) ([]int, error) {
	centre := centreOf(summary)
	all := make([]int, len(c.spots))
	for i := range all {
		all[i] = i
	}
	// Rounding may have moved the centre over the edge of its square.
	for _, shift := range []spot{{-1, -1}, {-1, 1}, {1, -1}, {1, 1}} {
		inside, members := spot{centre.x + crowdSlack*shift.x, centre.z + crowdSlack*shift.z}, slices.Clone(all)
		for depth := 0; depth <= crowdDepth && len(members) >= summary.Count; depth++ {
			square := inside.square(depth)
			members = slices.DeleteFunc(members, func(i int) bool { return c.spots[i].square(depth) != square })
			fresh := !slices.ContainsFunc(members, func(i int) bool { return counted[i] })
			if fresh && len(members) == summary.Count && c.mean(members).distance(centre) <= 2*crowdSlack {
				return members, nil
			}
		}
	}
	return nil, fmt.Errorf("%+v sums up no square of %v", summary, c.spots)
}

func (c *crowdSource) mean(members []int) (mean spot) {
	for _, i := range members {
		mean.x += c.spots[i].x / float64(len(members))
		mean.z += c.spots[i].z / float64(len(members))
	}
	return mean
}
