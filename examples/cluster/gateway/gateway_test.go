package gateway

import (
	"math"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/internal/broker"
	"github.com/earshot-go/earshot/examples/cluster/internal/testbed"
	"github.com/earshot-go/earshot/examples/cluster/link"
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
		require.NoError(t, r.client.Look(float32(eye.x), float32(eye.z)))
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
		require.Equal(t, len(touched)+3, r.nc.NumSubscriptions(), "three are the rig's own")
	}
}

// say sends a datagram, and ticks once it has arrived.
func (r *rig) say(from *net.UDPConn, datagram []byte) {
	testbed.Must(from.WriteToUDPAddrPort(datagram, r.address()))
	testbed.Await(r.t, "the datagram arrives", func() bool { return len(r.datagrams) > 0 })
	r.step(1)
}

func TestSessions(t *testing.T) {
	r := newRig(t, broker.Config{}, Config{ViewerLimit: 1, Timeout: time.Second})
	first, second := listen(t), listen(t)
	for _, bad := range [][]byte{{}, make([]byte, link.MaxSize), link.Report{X: 256}.Append(nil), link.Report{Z: float32(math.NaN())}.Append(nil)} {
		r.say(first, bad)
	}
	require.EqualValues(t, 4, r.stats.Malformed)
	require.Zero(t, r.stats.Viewers)

	r.say(first, link.Report{Seq: math.MaxUint32, X: 1}.Append(nil))
	r.say(first, link.Report{Seq: 1, X: 3, Ack: []byte{255}}.Append(nil))
	r.say(first, link.Report{Seq: 0, X: 2}.Append(nil))
	require.EqualValues(t, 3, r.sessions[0].x, "the newest report counts")
	require.EqualValues(t, 5, r.stats.Malformed)
	r.say(first, link.Report{Session: 1, X: 4}.Append(nil))
	require.EqualValues(t, 4, r.sessions[0].x, "a new session counts afresh")

	r.say(second, link.Report{}.Append(nil))
	require.EqualValues(t, 1, r.stats.Refused)
	r.step(world.TickRate + idleTicks)
	require.Zero(t, r.stats.Viewers+r.stats.Cells+len(r.byAddr)+len(r.byViewer))
	r.say(second, link.Report{}.Append(nil))
	require.Equal(t, 1, r.stats.Viewers)
}

func TestAFloodOfDatagramsIsDropped(t *testing.T) {
	r, from := newRig(t, broker.Config{}, Config{Queue: 2}), listen(t)
	for range 5 {
		testbed.Must(from.WriteToUDPAddrPort(nil, r.address()))
	}
	testbed.Await(t, "they arrive", func() bool { return r.overflow.Load() == 3 })
	r.step(1)
	require.EqualValues(t, 3, r.stats.Refused)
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
	require.Less(t, len(r.client.AppendEntities(nil)), 300)
	r.converge(300)
}

func TestMistakesAreReported(t *testing.T) {
	r := newRig(t, broker.Config{}, Config{})
	l := r.cfg.Layout
	for _, cfg := range []Config{
		{}, {Layout: l, Queue: -1}, {Layout: l, Expiry: 1}, {Layout: l, Lookahead: -1},
		{Layout: l, EntityLimit: -1}, {Layout: l, Viewer: replicate.ViewerConfig{Budget: 1}},
	} {
		_, err := New(r.nc, listen(t), cfg)
		require.Error(t, err)
	}
	r.nc.Close()
	require.ErrorIs(t, r.Tick(0), nats.ErrConnectionClosed)
	r.Close()
	require.ErrorIs(t, r.Tick(0), net.ErrClosed)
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
	r.nodes[0].entities = []world.Entity{at(1, 20, 20)}
	dialler.armed.Store(true)
	require.NoError(t, r.nc.ForceReconnect())
	<-dialler.entered
	testbed.Await(t, "it is known to be down", func() bool { return !r.nc.Up() })
	rescue := time.AfterFunc(testbed.Patience, func() { close(dialler.release) })

	require.NoError(t, r.client.Look(10, 10)) // so that it wants other cells
	moved := 0
	testbed.Await(t, "the old cells are idle", func() bool {
		for range idleTicks {
			require.NoError(t, r.nodes[0].Publish(r.nodes[0].entities, nil))
			require.NoError(t, r.Tick(time.Duration(r.stats.Ticks)*world.Interval))
		}
		if r.sessions[0].x == 10 {
			moved++
		}
		return moved > 2
	})
	require.True(t, rescue.Stop(), "a tick waited for the connection")
	close(dialler.release)
	testbed.Await(t, "it is back", r.nc.Up)
	r.converge(1)
}
