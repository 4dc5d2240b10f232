//go:build unix

package benchmark

import (
	"context"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/dtls"
	"github.com/earshot-go/earshot/replicate/transport/internal/testgame"
	"github.com/earshot-go/earshot/replicate/transport/websocket"
	"github.com/earshot-go/earshot/replicate/transport/webtransport"
)

var (
	clients  = flag.Int("clients", 1000, "how many clients play")
	tickRate = flag.Int("rate", 10, "ticks a second, which the machine must manage for the clients too")
)

const loopback = "127.0.0.1:0"

// host is a world's way to its clients.
type host struct {
	addr net.Addr
	pin  transport.Pin
	// receive gives the viewers what has arrived, and calls joined with each new one.
	receive func(now time.Duration, joined func(*replicate.Viewer))
	send    func(*replicate.Viewer, []byte)
}

func listen(b *testing.B, world *replicate.Server, carrier string) host {
	if carrier == bareUDP {
		return listenBare(b, world)
	}
	server, err := transport.NewServer(world, transport.Config{
		Authenticate:  func(context.Context, transport.Login) (transport.Grant, error) { return transport.Grant{}, nil },
		MaxPerAddress: *clients, Timeout: testgame.Patience, HandshakeTimeout: testgame.Patience, Logger: testgame.Quiet,
	})
	require.NoError(b, err)
	b.Cleanup(server.Close)
	secure, pin, err := transport.SelfSigned()
	require.NoError(b, err)
	h := host{pin: pin, send: server.Send, receive: func(now time.Duration, joined func(*replicate.Viewer)) {
		for _, event := range server.Receive(now) {
			require.Equal(b, transport.Joined, event.Kind, event.Cause)
			joined(event.Peer.Viewer())
		}
	}}
	switch carrier {
	case dtls.Name:
		h.addr, err = dtls.Listen(server, loopback, dtls.Config{TLS: secure})
	case webtransport.Name:
		h.addr, err = webtransport.Listen(server, loopback, webtransport.Config{TLS: secure})
	default:
		h.addr, err = websocket.Listen(server, loopback, websocket.Config{TLS: secure})
	}
	require.NoError(b, err)
	return h
}

// game stands its players in a row, where each sees twenty others, and moves them all each tick.
type game struct {
	host
	b       *testing.B
	world   *replicate.Server
	began   time.Time
	ticks   <-chan time.Time
	players []player
	due     []replicate.Command[testgame.Number]

	ticked  int
	playing int // players of whom an input has run
	totals  totals
}

type player struct {
	viewer *replicate.Viewer
	key    replicate.Key
	avatar testgame.Avatar
}

// totals are counts since the start.
type totals struct {
	inputs, packets, bytes int
	inTick, cpu            time.Duration
	allocations            uint64
}

func (g *game) join(viewer *replicate.Viewer) {
	avatar := testgame.Avatar{X: float32(4 * len(g.players))}
	key, err := testgame.Avatars.Spawn(g.world, avatar)
	require.NoError(g.b, err)
	require.NoError(g.b, viewer.Follow(key))
	g.players = append(g.players, player{viewer, key, avatar})
}

func (g *game) tick() {
	<-g.ticks
	g.ticked++
	now := time.Since(g.began)
	g.receive(now, g.join)
	for i := range g.players {
		g.move(&g.players[i], i)
	}
	g.world.Tick(now)
	g.world.Serve(1, func(viewer *replicate.Viewer, packet []byte) {
		g.totals.packets++
		g.totals.bytes += len(packet)
		g.send(viewer, packet)
	})
	g.totals.inTick += time.Since(g.began) - now
}

func (g *game) move(p *player, i int) {
	g.due = testgame.Walk.AppendDue(g.due[:0], p.viewer)
	if p.avatar.Steps == 0 && len(g.due) > 0 {
		g.playing++
	}
	g.totals.inputs += len(g.due)
	p.avatar.Steps += int32(len(g.due))
	p.avatar.Z = float32((g.ticked+i)%64) / 8
	if err := testgame.Avatars.Set(g.world, p.key, p.avatar); err != nil {
		g.b.Fatal(err)
	}
}

func (g *game) count() totals {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	var usage syscall.Rusage
	require.NoError(g.b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	g.totals.cpu, g.totals.allocations = time.Duration(usage.Utime.Nano()+usage.Stime.Nano()), memory.Mallocs
	return g.totals
}

// liveBytes is the heap that is in use, and the goroutines' stacks.
func liveBytes() float64 {
	runtime.GC()
	runtime.GC() // which empties the pools
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return float64(memory.HeapAlloc + memory.StackInuse)
}

func startClients(b *testing.B, carrier string, h host) {
	command := exec.Command(os.Args[0], fmt.Sprint("-clients=", *clients), fmt.Sprint("-rate=", *tickRate), carrier, h.addr.String(), h.pin.String())
	command.Env, command.Stderr = append(os.Environ(), beClients+"=1"), os.Stderr
	alive, err := command.StdinPipe()
	require.NoError(b, err)
	require.NoError(b, command.Start())
	b.Cleanup(func() {
		alive.Close()
		require.NoError(b, command.Wait())
	})
}

// BenchmarkServer's operation is a tick, in real time. Its figures are for one client, and
// but for memory, for one tick. Packets and inputs should each be near 1, or the machine
// did not keep up.
func BenchmarkServer(b *testing.B) {
	for _, carrier := range []string{bareUDP, dtls.Name, webtransport.Name, websocket.Name} {
		b.Run(carrier, func(b *testing.B) { measure(b, carrier) })
	}
}

func measure(b *testing.B, carrier string) {
	world, err := replicate.NewServer(testgame.Schema, replicate.Config{Format: 2, TickRate: float64(*tickRate), Radius: 40})
	require.NoError(b, err)
	g := &game{host: listen(b, world, carrier), b: b, world: world, began: time.Now(), ticks: time.Tick(time.Second / time.Duration(*tickRate))}
	empty := liveBytes()
	startClients(b, carrier, g.host)
	for g.playing < *clients {
		require.Less(b, time.Since(g.began), 2*testgame.Patience, "only %d clients play", g.playing)
		g.tick()
	}
	for range *tickRate {
		g.tick()
	}

	before := g.count()
	for b.Loop() {
		g.tick()
	}
	after, each := g.count(), float64(b.N**clients)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64((after.cpu-before.cpu).Microseconds())/each, "cpu-µs")
	b.ReportMetric(float64((after.inTick-before.inTick).Microseconds())/each, "tick-µs")
	b.ReportMetric(float64(after.allocations-before.allocations)/each, "allocs")
	b.ReportMetric(float64(after.packets-before.packets)/each, "packets")
	b.ReportMetric(float64(after.bytes-before.bytes)/each, "packet-bytes")
	b.ReportMetric(float64(after.inputs-before.inputs)/each, "inputs")
	b.ReportMetric((liveBytes()-empty)/1000/float64(*clients), "memory-kB")
	runtime.KeepAlive(g)
}
