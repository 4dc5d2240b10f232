package node

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/internal/broker"
	"github.com/earshot-go/earshot/examples/cluster/internal/testbed"
	"github.com/earshot-go/earshot/examples/cluster/publisher"
	"github.com/earshot-go/earshot/examples/cluster/world"
)

var layout = testbed.Must(world.NewLayout("w", 64, 2))

func start(t testing.TB) (*bus.Conn, [2]*Node) {
	nc := testbed.Connect(t, testbed.Server(t, broker.Config{MaxPayload: 1024}).ClientURL())
	var nodes [2]*Node
	for i := range nodes {
		nodes[i] = testbed.Must(New(t.Context(), nc, Config{Config: publisher.Config{Layout: layout, Node: i, Run: 1}, Entities: 50}))
		t.Cleanup(nodes[i].Close)
	}
	return nc, nodes
}

func TestACensusStopsAndListsTheWorld(t *testing.T) {
	nc, nodes := start(t)
	both := []int{0, 1}
	settle := func(ticks int) []game.Entity {
		for i := range ticks + 3 {
			if i == ticks {
				testbed.Must(Census(t.Context(), nc, layout, both))
			}
			require.NoError(t, nodes[0].Tick())
			require.NoError(t, nodes[1].Tick())
			testbed.Flush(t, nc)
		}
		return testbed.Must(Census(t.Context(), nc, layout, both))
	}
	all := settle(100)
	ids, replaced := map[world.ID]bool{}, false
	for _, e := range all {
		ids[e.ID], replaced = true, replaced || e.ID.Serial > 50
	}
	require.Len(t, all, 100)
	require.Len(t, ids, 100)
	require.True(t, replaced)
	require.Positive(t, nodes[0].Stats().Adopted)
	require.Equal(t, all, settle(1))
	require.NoError(t, Resume(t.Context(), nc, layout, both))
	require.NotEqual(t, all, settle(1))

	_, err := Census(t.Context(), nc, testbed.Must(world.NewLayout("w", 64, 1)), []int{0})
	require.ErrorIs(t, err, ErrLayout)
}

func FuzzAnswer(f *testing.F) {
	_, nodes := start(f)
	for _, seed := range [][]byte{{1, 0}, {99, 0}, {255, 255, 1}, {0, 0}, {}} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		require.LessOrEqual(t, len(nodes[0].answer(message, 256)), 256)
	})
}
