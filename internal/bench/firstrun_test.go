package bench

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
)

const (
	liveLoss     = 0.02                 // each way
	liveDelays   = 8                    // viewer i's acknowledgements are 1 + i mod liveDelays ticks late
	laterChance  = 0.25                 // that one is a tick later still
	checkedEvery = 8                    // ticks between comparisons of one replica with the server
	repairTicks  = 2 * (liveDelays + 2) // for a loss to be noticed and made good
)

// firstRun is what real replicas answered in a workload, tick by tick.
type firstRun []recordedTick

type recordedTick struct {
	Acks     []datagram // those that arrived before the tick
	Checksum uint32     // of the packets that the tick made
}

// playFirstRun plays a workload with a real replica for each viewer, and checks them.
func playFirstRun(tb testing.TB, w workload, ticks int) firstRun {
	s := newLiveServer(w)
	replicas := make([]*replicate.Replica, len(s.viewers))
	for i := range replicas {
		replicas[i] = must(replicate.NewReplica(s.schema, replicate.ReplicaConfig{}))
	}
	run := make(firstRun, ticks+liveDelays+1)
	checker := replicaChecker{tb: tb, s: s}
	unbroken := make([]int, len(replicas)) // ticks in a row that brought a packet
	rng := rand.New(rand.NewPCG(3, 4))
	for tick := range ticks {
		s.world.move()
		s.tick(run[tick].Acks)
		run[tick].Checksum = s.checksum()
		checker.noteTick()

		packets := s.packets
		for i, replica := range replicas {
			// Always three draws, so that every format and commit meets the same link.
			downLost, upLost, later := rng.Float64() < liveLoss, rng.Float64() < liveLoss, rng.Float64() < laterChance
			streak := 0
			for ; len(packets) > 0 && packets[0].Viewer == i; packets = packets[1:] {
				if !downLost {
					check(replica.Apply(packets[0].Bytes))
					streak = unbroken[i] + 1
				}
			}
			unbroken[i] = streak
			if (ticks-tick+i/liveDelays)%checkedEvery == 0 {
				checker.compare(s.viewers[i], replica, streak > repairTicks)
			}
			due := tick + 1 + i%liveDelays
			if later {
				due++
			}
			if ack := replica.AppendAck(nil); len(ack) > 0 && !upLost {
				run[due].Acks = append(run[due].Acks, datagram{i, ack})
			}
		}
	}
	require.Positive(tb, checker.states, "no replica held anything")
	if w.name == "live" {
		require.Positive(tb, checker.views, "no replica was ever up to date")
	}
	return run[:ticks]
}

// replicaChecker compares replicas with what the server has held.
type replicaChecker struct {
	tb            testing.TB
	s             *liveServer
	held          [][]uint32 // fingerprints of the quantised states, by tick and entity
	states, views int        // how many have been compared
}

// fingerprint changes whenever one field does.
func fingerprint(b body) (sum uint32) {
	for _, word := range [...]uint32{math.Float32bits(b.X), math.Float32bits(b.Y), math.Float32bits(b.Heading), uint32(b.Health)} {
		sum = (sum ^ word) * 0x9E3779B1
	}
	return sum
}

func (c *replicaChecker) noteTick() {
	row := make([]uint32, len(c.s.keys))
	for i, state := range c.s.world.states {
		row[i] = fingerprint(must(c.s.bodies.Quantize(state)))
	}
	c.held = append(c.held, row)
}

// compare requires every entity to be as the server held it at the tick that the
// replica names. One whose recent stream is whole, with nothing left waiting,
// must be exactly the view.
func (c *replicaChecker) compare(v *replicate.Viewer, replica *replicate.Replica, whole bool) {
	stats := v.Stats()
	current := whole && stats.Waiting == 0
	for key, got := range c.s.bodies.All(replica) {
		seen, _ := replica.Sighting(key)
		entity := key.Index() - 1
		if fingerprint(got) != c.held[seen.Tick-1][entity] {
			c.tb.Fatalf("tick %d, viewer %d: %v is %v, which it was not at tick %d", c.s.ticks, v.Tag(), key, got, seen.Tick)
		}
		if current && (!v.Sees(key) || fingerprint(got) != c.held[c.s.ticks-1][entity]) {
			c.tb.Fatalf("tick %d, viewer %d: %v is stale or out of view, though nothing waits", c.s.ticks, v.Tag(), key)
		}
		c.states++
	}
	if current {
		require.Equal(c.tb, stats.InView, replica.Len(), "tick %d, viewer %d: entities held", c.s.ticks, v.Tag())
		c.views++
	}
}
