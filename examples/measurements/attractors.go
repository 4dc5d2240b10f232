package main

import (
	"math"

	"github.com/earshot-go/earshot/aggregate"
	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/wire"
)

// Lengths are in pixels and times in seconds.
const (
	skyExtent      = 1500 // each way from the centre
	skyView        = 620
	skyRate        = 30 // ticks a second
	skyAttractors  = 64
	skyPellets     = 200
	skyViewers     = 4
	skyRounds      = 4
	skyRoundTicks  = 3 * skyRate
	skySendEvery   = 2 // ticks
	attractorSpeed = 60
	attraction     = 2e6 // the acceleration from unit weight, times distance squared
	softening      = 40
	pelletDrag     = 0.5
)

var (
	skyPosition = wire.NewRangeBits(-skyExtent-attractorSpeed, skyExtent+attractorSpeed, 16)
	skyWeight   = wire.NewRangeBits(0, 4*skyAttractors, 16)
)

// sky is the server's world. The first few attractors are the viewers.
type sky struct {
	movers  [skyAttractors]mover
	sources [skyAttractors]aggregate.Point
	pellets [skyPellets]mover
	tree    aggregate.Tree
}

// telling is one way to choose what viewers hear, with its clients and their totals.
type telling struct {
	name, key, reference string
	cull                 bool
	theta                float32

	clients           [skyViewers]skyClient
	bytes             int
	drift, driftNear  float64
	samples, nearSeen int
}

type skyClient struct {
	sources []aggregate.Point
	pellets [skyPellets]mover
}

// attractors measures how far a client's pellets drift from the server's when it is
// told of all the attractors, of the near ones, or of summaries. Each round starts
// both ends from one fresh scatter, and only the attractors travel.
func attractors(r *report) error {
	tellings := []*telling{
		{name: "all", key: "all", reference: "280, 167"},
		{name: "theta 0.3", key: "theta_03", theta: 0.3, reference: "207, 182"},
		{name: "theta 0.5", key: "theta_05", theta: 0.5, reference: "142, 238"},
		{name: "theta 0.8", key: "theta_08", theta: 0.8, reference: "88, 320"},
		{name: "theta 1.2", key: "theta_12", theta: 1.2, reference: "55, 512"},
		{name: "culled to the view", key: "culled", cull: true, reference: "33, 394"},
	}
	rng := clientutils.NewRand(firstSeed)
	var s sky
	for i := range s.movers {
		s.movers[i] = mover{scatter(rng, skyExtent), scatter(rng, 1).resize(attractorSpeed)}
		s.sources[i].Weight = 2.5 + spread(rng, 1.5)
	}
	for tick := range skyRounds * skyRoundTicks {
		if tick%skyRoundTicks == 0 {
			for i := range s.pellets {
				s.pellets[i] = mover{at: scatter(rng, skyExtent)}
			}
		}
		s.moveAttractors()
		for _, t := range tellings {
			if err := t.step(&s, tick); err != nil {
				return err
			}
		}
		pull(s.pellets[:], s.sources[:])
		for _, t := range tellings {
			t.score(&s)
		}
	}
	const clientSeconds = skyViewers * skyRounds * skyRoundTicks / skyRate
	r.row("attractors sent\tKiB/s\terror, px\tin view, px\treference: KiB/s, px")
	for _, t := range tellings {
		r.row("%s\t%.2f\t%.1f\t%.1f\t%s", t.name,
			r.figure("kib_"+t.key, ratio(t.bytes, 1024*clientSeconds)),
			r.figure("error_"+t.key, t.drift/float64(t.samples)),
			r.figure("near_error_"+t.key, t.driftNear/float64(t.nearSeen)),
			t.reference)
	}
	return nil
}

func (s *sky) moveAttractors() {
	for i := range s.movers {
		m := &s.movers[i]
		m.at = m.after(1.0 / skyRate)
		if math.Abs(float64(m.at.x)) > skyExtent {
			m.velocity.x = -m.velocity.x
		}
		if math.Abs(float64(m.at.z)) > skyExtent {
			m.velocity.z = -m.velocity.z
		}
		s.sources[i].X, s.sources[i].Z = m.at.x, m.at.z
	}
	s.tree.RebuildIn(s.sources[:], aggregate.Bounds{Side: 2 * skyExtent})
}

// pull advances pellets by one tick. The server and the clients both run it.
func pull(pellets []mover, sources []aggregate.Point) {
	for i := range pellets {
		p := &pellets[i]
		force := p.velocity.scale(-pelletDrag)
		for _, s := range sources {
			to := vec{s.X, s.Z}.sub(p.at)
			square := to.square() + softening*softening
			force = force.add(to.scale(attraction * s.Weight / (square * sqrt(square))))
		}
		p.velocity = p.velocity.add(force.scale(1.0 / skyRate))
		p.at = p.after(1.0 / skyRate)
	}
}

func (t *telling) step(s *sky, tick int) error {
	for v := range t.clients {
		c := &t.clients[v]
		if tick%skyRoundTicks == 0 {
			c.pellets = s.pellets
		}
		if tick%skySendEvery == 0 {
			packet := t.packet(s, s.movers[v].at)
			t.bytes += len(packet)
			if err := c.apply(packet); err != nil {
				return err
			}
		}
		pull(c.pellets[:], c.sources)
	}
	return nil
}

// packet writes six bytes for each summary. At theta 0, each is one attractor.
func (t *telling) packet(s *sky, eye vec) []byte {
	var w wire.Writer
	for _, p := range s.tree.AppendSummaries(nil, eye.x, eye.z, t.theta) {
		if !t.cull || eye.sub(vec{p.X, p.Z}).length() <= skyView {
			writeFloat(&w, skyPosition, p.X)
			writeFloat(&w, skyPosition, p.Z)
			writeFloat(&w, skyWeight, p.Weight)
		}
	}
	return w.Bytes()
}

func (c *skyClient) apply(packet []byte) error {
	var rd wire.Reader
	rd.Reset(packet)
	for c.sources = c.sources[:0]; rd.Remaining() > 0; {
		c.sources = append(c.sources, aggregate.Point{
			X: readFloat(&rd, skyPosition), Z: readFloat(&rd, skyPosition), Weight: readFloat(&rd, skyWeight),
		})
	}
	return rd.Err()
}

func (t *telling) score(s *sky) {
	for v := range t.clients {
		for i, truth := range &s.pellets {
			drift := float64(t.clients[v].pellets[i].at.sub(truth.at).length())
			t.drift += drift
			t.samples++
			if truth.at.sub(s.movers[v].at).length() <= skyView {
				t.driftNear += drift
				t.nearSeen++
			}
		}
	}
}
