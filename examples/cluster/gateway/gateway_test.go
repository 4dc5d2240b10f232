package gateway

import (
	"math"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/internal/broker"
	"github.com/earshot-go/earshot/examples/cluster/internal/testbed"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/replicate"
)

func TestOnlyTouchedCellsAreHeard(t *testing.T) {
	r := newRig(t, broker.Config{}, Config{}).join()
	for i := range 64 { // one in the middle of each cell
		e := at(i, float32(i%8*32+16), float32(i/8*32+16))
		r.nodes[i%8/4].entities = append(r.nodes[i%8/4].entities, e)
	}
	for _, eye := range []struct{ x, z, sees int }{{border, border, 4}, {3, 251, 3}, {201, 77, 8}} {
		r.look(float32(eye.x), float32(eye.z))
		r.converge(eye.sees)
		r.step(idleTicks + 1)
		touched := map[[2]int]bool{}
		for x := range 256 {
			for z := range 256 {
				if math.Hypot(float64(x-eye.x), float64(z-eye.z)) <= 50+8 {
					touched[[2]int{x / 32, z / 32}] = true
				}
			}
		}
		before := r.stats.Messages
		r.step(1)
		require.EqualValues(t, len(touched), r.stats.Messages-before)
		require.Equal(t, len(touched), r.stats.Cells)
		require.Equal(t, len(touched), r.stats.Entities)
		require.Equal(t, len(touched)+5, r.nc.NumSubscriptions(), "three are the rig's own, and two for reports and the store")
	}
}

func TestRefusedSubscriptionsAreCountedAndTriedAgain(t *testing.T) {
	r := newRig(t, broker.Config{Adjust: func(o *server.Options) { o.MaxSubs = 5 }}, Config{}).join()
	r.nodes[0].entities = []game.Entity{at(1, 10, 10), at(2, 35, 10), at(3, 10, 35), at(4, 35, 35)}
	r.until("they are counted", func() bool { return r.cells.Refusals() >= uint64(r.stats.Cells-5) })
	require.Greater(t, r.stats.Cells, 5)

	// The corner needs only four cells, but asks for them while the old ones have every place.
	r.look(3, 3)
	r.step(4)
	require.Zero(t, r.stats.Entities)
	r.converge(4)
	require.Equal(t, 4, r.stats.Cells)

	_, err := New(t.Context(), r.nc, r.cells, r.cfg)
	require.ErrorIs(t, err, nats.ErrMaxSubscriptionsExceeded, "no gateway starts without its own")
}

func TestAViewersBudgetHolds(t *testing.T) {
	const budget = 16_000
	r := newRig(t, broker.Config{}, Config{Viewer: replicate.ViewerConfig{Budget: budget}}).join()
	for i := range 300 {
		r.nodes[0].entities = append(r.nodes[0].entities, at(i, 100, 110+float32(i)/10))
	}
	before := r.stats.BytesOut
	r.step(world.TickRate)
	require.LessOrEqual(t, 8*(r.stats.BytesOut-before), uint64(budget))
	require.Less(t, r.replica.Len(), 300)
	r.converge(300)
}

func TestMistakesAreReported(t *testing.T) {
	r := newRig(t, broker.Config{}, Config{})
	for _, spoil := range []func(*Config){
		func(c *Config) { c.Layout = world.Layout{} },
		func(c *Config) { c.Transport.Authenticate = nil },
		func(c *Config) { c.Transport.Timeout = -1 },
		func(c *Config) { c.Queue = -1 },
		func(c *Config) { c.Expiry = 1 },
		func(c *Config) { c.Lookahead = -1 },
		func(c *Config) { c.EntityLimit = -1 },
		func(c *Config) { c.Viewer.Budget = 1 },
	} {
		cfg := r.cfg
		spoil(&cfg)
		_, err := New(t.Context(), r.nc, r.nc, cfg)
		require.Error(t, err)
	}
	r.nc.Close()
	require.ErrorIs(t, r.Tick(0), nats.ErrConnectionClosed)
}

// hanging is a dialler that, once armed, hangs until it is released.
type hanging struct {
	armed            atomic.Bool
	entered, release chan struct{}
}

func (h *hanging) Dial(network, address string) (net.Conn, error) {
	if h.armed.Swap(false) {
		close(h.entered)
		<-h.release
	}
	return net.Dial(network, address)
}

func TestTicksGoOnWhileAReconnectionHangs(t *testing.T) {
	dialler := &hanging{entered: make(chan struct{}), release: make(chan struct{})}
	r := newRig(t, broker.Config{}, Config{}, nats.SetCustomDialer(dialler)).join()
	r.nodes[0].entities = []game.Entity{at(1, 20, 20)}
	dialler.armed.Store(true)
	require.NoError(t, r.nc.ForceReconnect())
	<-dialler.entered
	testbed.Await(t, "it is known to be down", func() bool { return !r.nc.Up() })
	rescue := time.AfterFunc(testbed.Patience, func() { close(dialler.release) })

	r.look(10, 10) // so that it wants other cells
	for range 3 * idleTicks {
		require.NoError(t, r.nodes[0].Publish(r.nodes[0].entities, nil))
		r.tick(time.Duration(r.stats.Ticks) * world.Interval)
	}
	require.True(t, rescue.Stop(), "a tick waited for the connection")
	close(dialler.release)
	testbed.Await(t, "it is back", r.nc.Up)
	r.converge(1)
}
