package publisher

import (
	"math"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/cell"
	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/internal/broker"
	"github.com/earshot-go/earshot/examples/cluster/internal/testbed"
	"github.com/earshot-go/earshot/examples/cluster/world"
)

// layout's regions meet at x = 64.
var layout = testbed.Must(world.NewLayout("w", 128, 2))

func at(serial int, x, z float32) game.Entity {
	return game.Entity{ID: world.ID{Serial: uint32(serial)}, X: x, Z: z}
}

func connect(t testing.TB, maxPayload int32) *bus.Conn {
	return testbed.Connect(t, testbed.Server(t, broker.Config{MaxPayload: maxPayload}).ClientURL())
}

func start(t testing.TB, nc *bus.Conn, node int, run uint64) *Publisher {
	p := testbed.Must(New(nc, Config{Layout: layout, Node: node, Run: run}))
	t.Cleanup(p.Close)
	return p
}

// overhear returns a function that gives the cell messages since it was last called.
func overhear(t *testing.T, nc *bus.Conn) func() []*nats.Msg {
	inbox := make(chan *nats.Msg, 1024)
	testbed.Must(nc.ChanSubscribe("w.cell.>", inbox))
	return func() []*nats.Msg {
		testbed.Flush(t, nc)
		return testbed.Drain(inbox)
	}
}

func TestEachOccupiedCellIsPublishedOnceATick(t *testing.T) {
	nc := connect(t, 0)
	p, heard := start(t, nc, 0, 5), overhear(t, nc)
	for tick := uint64(1); tick <= 3; tick++ {
		require.NoError(t, p.Publish([]game.Entity{at(2, 1, 1), at(3, 40, 100), at(1, 2, 2)}, nil))
		messages := heard()
		require.Len(t, messages, 2)
		require.Equal(t, "w.cell.0.0", messages[0].Subject)
		require.Equal(t, "w.cell.1.3", messages[1].Subject)
		records, h, err := cell.Decode(nil, cell.Corner{}, messages[0].Data)
		require.NoError(t, err)
		require.Equal(t, cell.Header{Run: 5, Seq: tick, Tick: tick, Last: true}, h)
		require.Equal(t, []cell.Record{{Entity: at(1, 2, 2)}, {Entity: at(2, 1, 1)}}, records)
	}
}

func TestAnEmptiedCellSaysSoAndThenCostsNothing(t *testing.T) {
	nc := connect(t, 0)
	p, heard := start(t, nc, 0, 1), overhear(t, nc)
	for visit := range uint64(2) {
		require.NoError(t, p.Publish([]game.Entity{at(1, 1, 1)}, nil))
		require.Len(t, heard(), 1)
		for range 2 * emptyTicks {
			require.NoError(t, p.Publish(nil, nil))
		}
		messages := heard()
		require.Len(t, messages, emptyTicks)
		for i, msg := range messages {
			records, h, err := cell.Decode(nil, cell.Corner{}, msg.Data)
			require.NoError(t, err)
			require.Empty(t, records)
			require.Equal(t, visit*(emptyTicks+1)+uint64(i)+2, h.Seq)
		}
		require.Zero(t, p.Stats().Cells)
	}
}

func TestACellIsSplitAtTheServersLimit(t *testing.T) {
	var crowd []game.Entity
	for i := range 1000 {
		crowd = append(crowd, at(i, 1, 1))
	}
	for limit, parts := range map[int32]int{1 << 20: 1, 2048: 4, 1024: 7} {
		nc := connect(t, limit)
		p, heard := start(t, nc, 0, 1), overhear(t, nc)
		require.NoError(t, p.Publish(crowd, nil))
		messages := heard()
		require.Len(t, messages, parts)
		var records []cell.Record
		for _, msg := range messages {
			records, _, _ = cell.Decode(records, cell.Corner{}, msg.Data)
		}
		require.Len(t, records, len(crowd))
		require.EqualValues(t, parts-1, p.Stats().Splits)
	}
}

func TestMistakesAreReported(t *testing.T) {
	nc := connect(t, 0)
	for _, cfg := range []Config{{}, {Layout: layout}, {Layout: layout, Node: 2, Run: 1}} {
		_, err := New(nc, cfg)
		require.Error(t, err)
	}
	_, err := New(connect(t, cell.MinLimit-1), Config{Layout: layout, Run: 1})
	require.ErrorContains(t, err, "max_payload")

	p, heard := start(t, nc, 0, 1), overhear(t, nc)
	for _, x := range []float32{64, -1, float32(math.NaN())} {
		require.ErrorIs(t, p.Publish([]game.Entity{at(1, x, 1), at(2, 1, 1)}, []game.Entity{at(3, 40, 1)}), ErrRegion)
		require.Len(t, heard(), 2, "the others are published")
	}
	require.ErrorIs(t, p.HandOver(at(1, 1, 1), at(1, 2, 1)), ErrRegion)
	require.ErrorIs(t, p.HandOver(at(1, 70, 1), at(1, 71, 1)), ErrRegion)
	for i := range MaxHeld {
		require.NoError(t, p.HandOver(at(i, 63, 1), at(i, 64, 1)))
	}
	require.ErrorIs(t, p.HandOver(at(0, 63, 1), at(0, 64, 1)), ErrBacklog)
	nc.Close()
	require.ErrorIs(t, p.Publish(nil, nil), nats.ErrConnectionClosed)
}

func TestATickAllocatesNothing(t *testing.T) {
	if testbed.Slow {
		t.Skip("the server in this process allocates in this build")
	}
	p := start(t, connect(t, 0), 0, 1)
	entities := []game.Entity{at(2, 1, 1), at(1, 2, 2), at(3, 40, 100)}
	require.Zero(t, testing.AllocsPerRun(2000, func() {
		entities = p.AppendArrivals(entities)
		_ = p.Publish(entities, nil)
	}))
}
