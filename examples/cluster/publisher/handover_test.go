package publisher

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/internal/testbed"
	"github.com/earshot-go/earshot/examples/cluster/world"
)

func TestHandoversNeitherLoseNorDouble(t *testing.T) {
	const population = 40
	nc, rng := connect(t, 128), rand.New(rand.NewPCG(1, 2)) // four entities to a letter
	nodes := [2]*Publisher{start(t, nc, 0, 1), start(t, nc, 1, 1)}
	var owned [2][]game.Entity
	for i := range population {
		owned[0] = append(owned[0], at(i, 63.3, float32(i)))
	}
	var flying [2][]*nats.Msg
	crossings := map[world.ID]uint32{}
	for tick := 0; tick < 200 || nodes[0].Stats().Held+nodes[1].Stats().Held > 0; tick++ {
		require.Less(t, tick, 2000)
		for i, p := range nodes {
			// Letters are lost, delayed, reordered and repeated.
			flying[i] = slices.DeleteFunc(append(flying[i], testbed.Drain(p.inbox)...), func(msg *nats.Msg) bool {
				if rng.IntN(3) == 0 {
					p.inbox <- msg
				}
				return rng.IntN(3) == 0
			})
			owned[i] = slices.DeleteFunc(p.AppendArrivals(owned[i]), func(e game.Entity) bool {
				require.Equal(t, crossings[e.ID], e.Term)
				if tick >= 200 || rng.IntN(5) > 0 {
					return false
				}
				across := e
				across.X = 128 - e.X
				require.NoError(t, p.HandOver(e, across))
				crossings[e.ID]++
				return true
			})
			require.NoError(t, p.Publish(owned[i], nil))
		}
		testbed.Flush(t, nc)
	}
	all := slices.Concat(owned[:]...)
	require.Len(t, all, population)
	for _, e := range all {
		require.Positive(t, crossings[e.ID])
		require.Equal(t, float32(e.ID.Serial), e.Z)
		delete(crossings, e.ID)
	}
}

func TestHandoversSurviveRestarts(t *testing.T) {
	nc := connect(t, 0)
	deliver := func(from, to *Publisher) []game.Entity {
		require.NoError(t, from.Publish(nil, nil))
		testbed.Flush(t, nc)
		return to.AppendArrivals(nil)
	}
	west, east := start(t, nc, 0, 1), start(t, nc, 1, 1)
	require.NoError(t, west.HandOver(at(1, 63, 1), at(1, 65, 1)))
	require.Len(t, deliver(west, east), 1)
	require.Empty(t, deliver(west, east), "a repeat")
	deliver(east, west)
	require.Zero(t, west.Stats().Held)

	// An entity waits at the border for a node that is away.
	east.Close()
	require.NoError(t, west.HandOver(at(2, 63, 1), at(2, 65, 1)))
	require.Empty(t, deliver(west, east))
	require.Equal(t, []game.Entity{at(2, 63, 1)}, west.AppendHeld(nil))
	east = start(t, nc, 1, 2)
	require.Equal(t, []game.Entity{{ID: world.ID{Serial: 2}, Term: 1, X: 65, Z: 1}}, deliver(west, east))
	late := slices.Clone(west.buffer)

	// A restarted sender numbers from zero again, and ignores what its last run is owed.
	west.Close()
	west = start(t, nc, 0, 2)
	for serial := 3; serial <= 4; serial++ {
		require.NoError(t, west.HandOver(at(serial, 63, 1), at(serial, 65, 1)))
	}
	deliver(east, west)
	require.Equal(t, 2, west.Stats().Held)
	require.Len(t, deliver(west, east), 2)
	require.Empty(t, east.receive(nil, late))
	require.Empty(t, deliver(west, east))
}

func FuzzReceive(f *testing.F) {
	for _, l := range []letter{
		{from: 1, run: 1, entities: []game.Entity{at(1, 1, 1)}},
		{from: 1, run: 1, entities: []game.Entity{at(1, 100, 1)}},
		{from: 1, run: 1, yourRun: 1, taken: 1},
		{from: 1, run: 1, yourRun: 1, taken: 2},
		{from: 2},
	} {
		f.Add(l.append(nil, 1024))
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		p := &Publisher{cfg: Config{Layout: layout, Run: 1}, peers: make([]peer, 2)}
		require.NoError(t, p.HandOver(at(9, 63, 1), at(9, 65, 1)))
		arrivals := p.receive(nil, message)
		require.LessOrEqual(t, len(arrivals)*25, len(message))
		require.Len(t, p.AppendHeld(nil), p.Stats().Held)
		for _, e := range arrivals {
			require.True(t, e.X > -1 && e.X < 64 && e.Z > -1 && e.Z < 128)
		}
	})
}
