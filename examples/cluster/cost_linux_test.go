package main

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/earshot-go/earshot/examples/cluster/internal/swarm"
	"github.com/earshot-go/earshot/examples/cluster/world"
)

// cpu returns the processor time, in microseconds, that all the process's threads
// have used, in the kernel too.
func (p *process) cpu() float64 {
	var t unix.Timespec
	clock := int32(^p.cmd.Process.Pid<<3 | 2) // what clock_getcpuclockid gives
	require.NoError(p.t, unix.ClockGettime(clock, &t))
	return float64(t.Nano()) / 1e3
}

// usage is what a process did while it was watched.
type usage struct {
	cpu           float64
	before, after func(name string) float64
}

func (u usage) rise(name string) float64 { return u.after(name) - u.before(name) }
func (u usage) ticks() float64           { return u.rise("earshot_tick_seconds_count") }
func (u usage) mib() float64             { return u.after("process_resident_memory_bytes") / (1 << 20) }

// sample is a run of a cluster with one gateway. Its node is the first.
type sample struct {
	entities, players   float64
	node, gateway, nats usage
}

const watched = 10 * time.Second

func measure(b *testing.B, size, entities, players, nodes int) (s sample) {
	b.Run(fmt.Sprintf("entities=%d/players=%d/nodes=%d", entities, players, nodes), func(b *testing.B) {
		c := newCluster(b, size, entities-players, nodes, 1)
		c.join(swarm.Config{Viewers: players}, c.gateways...)
		c.gateways[0].await("earshot_tick_seconds_count", 2*world.TickRate)
		s = sample{entities: float64(entities), players: float64(players)}
		usages := map[*process]*usage{c.nodes[0]: &s.node, c.gateways[0]: &s.gateway, c.nats: &s.nats}
		for p, u := range usages {
			u.before, u.cpu = p.scrape(), p.cpu()
		}
		time.Sleep(watched)
		for p, u := range usages {
			u.cpu, u.after = p.cpu()-u.cpu, p.scrape()
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(s.gateway.ticks()/watched.Seconds(), "gateway-ticks/s")
	})
	if s.node.after == nil {
		b.FailNow()
	}
	return s
}

// These are for one tick. Times are in microseconds.
func (s sample) nodeTime() float64    { return s.node.cpu / s.node.ticks() }
func (s sample) natsTime() float64    { return s.nats.cpu / s.node.ticks() }
func (s sample) gatewayTime() float64 { return s.gateway.cpu / s.gateway.ticks() }
func (s sample) published() float64   { return s.node.after("earshot_node_cells") }
func (s sample) heard() float64       { return s.gateway.after("earshot_gateway_cells") }
func (s sample) bytes() float64       { return s.node.rise("earshot_node_bytes_total") / s.node.ticks() }
func (s sample) packet() float64 {
	return s.gateway.rise("earshot_gateway_sent_bytes_total") / s.gateway.rise("earshot_gateway_packets_total")
}

// units are the costs from which the estimate follows.
type units struct {
	entity, entityBytes, nodePlayer float64
	message, natsPlayer, saves      float64
	gatewayPlayer, cell, clientBits float64
}

// unitsOf compares a sample with one that has more players, and one that has a larger world.
func unitsOf(base, busy, large sample) (u units) {
	const overhead = 28 + 37 + 1 // IPv4 and UDP, DTLS, and the frame's type
	players := busy.players - base.players
	u.entity = (large.nodeTime() - base.nodeTime()) / (large.entities - base.entities)
	u.entityBytes = large.bytes() / large.entities
	u.nodePlayer = (busy.nodeTime() - base.nodeTime()) / players
	u.message = (large.natsTime() - base.natsTime()) / (large.published() + large.heard() - base.published() - base.heard())
	u.natsPlayer = (busy.natsTime() - base.natsTime()) / players
	u.saves = busy.node.rise("earshot_node_saves_total") / busy.players / watched.Seconds()
	u.gatewayPlayer = (busy.gatewayTime() - base.gatewayTime()) / players
	u.cell = (large.gatewayTime() - base.gatewayTime()) / (large.heard() - base.heard())
	u.clientBits = 8 * (busy.packet() + overhead) * world.TickRate
	return u
}

// BenchmarkCost prints the rows of the four tables in docs/scaling.md. Every world is equally dense.
func BenchmarkCost(b *testing.B) {
	base, busy, large := measure(b, 512, 2000, 100, 1), measure(b, 512, 2000, 400, 1), measure(b, 2048, 32000, 100, 1)
	split := measure(b, 256, 500, 100, 2).gateway

	fmt.Println("\nAdded delay:")
	for _, row := range [][2]string{{"An input", "input"}, {"A request", "request"}, {"The first input after a handover", "crossing"}} {
		name := "earshot_gateway_" + row[1]
		fmt.Printf("| %s | %.0f ms |\n", row[0], split.rise(name+"_delay_microseconds_total")/split.rise(name+"s_total")/1000)
	}

	fmt.Println("\nMeasured cost:")
	for _, s := range []sample{base, busy, large} {
		fmt.Printf("| %.0f | %.0f | %.0f | %.0f | %.1f ms | %.1f ms | %.1f ms | %.0f kB | %.0f B | %.0f, %.0f, %.0f MiB |\n",
			s.entities, s.players, s.published(), s.heard(), s.nodeTime()/1000, s.natsTime()/1000, s.gatewayTime()/1000,
			s.bytes()/1000, s.packet(), s.node.mib(), s.nats.mib(), s.gateway.mib())
	}

	u := unitsOf(base, busy, large)
	fmt.Println("\nUnit costs:")
	fmt.Printf("| Node | %.2f µs and %.1f bytes an entity, its simulation included | Row 3 less row 1 |\n", u.entity, u.entityBytes)
	fmt.Printf("| Node | %.1f µs more for a player | Row 2 less row 1 |\n", u.nodePlayer)
	fmt.Printf("| NATS | %.1f µs a cell's message, in or out | Row 3 less row 1 |\n", u.message)
	fmt.Printf("| NATS | %.1f µs a player, with %.2f saves a second | Row 2 less row 1 |\n", u.natsPlayer, u.saves)
	fmt.Printf("| Gateway | %.0f µs a player | Row 2 less row 1 |\n", u.gatewayPlayer)
	fmt.Printf("| Gateway | %.0f µs a cell | Row 3 less row 1 |\n", u.cell)
	fmt.Printf("| Client | %.0f kbit/s, with IP, UDP and DTLS headers | Row 2 |\n", u.clientBits/1000)

	fmt.Println("\nEstimate:")
	u.printEstimate()
}

func (u units) printEstimate() {
	const (
		players = 100_000
		perCell = 2000.0 / 256
		cells   = players / perCell
		core    = 25_000 // microseconds of a tick, at half load
		rate    = world.TickRate
	)
	// Neighbours fill a square of cells, and touch those within 58 m of it.
	touched := func(n float64) float64 { return math.Pow(math.Sqrt(n/perCell)+1+2*58.0/world.CellWidth, 2) }
	gatewayTime := func(n float64) float64 { return n*u.gatewayPlayer + touched(n)*u.cell }
	each := 1000.0
	for each > 10 && gatewayTime(each) > core {
		each -= 10
	}
	gateways, nodeTime := math.Ceil(players/each), players*(u.entity+u.nodePlayer)
	out := gateways * touched(each)
	fmt.Printf("| Nodes | %.0f ms a tick in all | %.0f nodes of one core |\n", nodeTime/1000, math.Ceil(nodeTime/core))
	fmt.Printf("| Gateways | %.0f neighbouring players touch %.0f cells, for %.0f ms a tick | %.0f gateways of one core |\n",
		each, touched(each), gatewayTime(each)/1000, gateways)
	fmt.Printf("| NATS | Cells: %.0f thousand messages/s in and %.0f thousand out, or %.1f Gbit/s. Saves: %.0f thousand/s | %.0f cores |\n",
		cells*rate/1000, out*rate/1000, 8*(cells+out)*perCell*u.entityBytes*rate/1e9, players*u.saves/1000,
		math.Ceil(((cells+out)*u.message+players*u.natsPlayer)/core))
	fmt.Printf("| To and from players | 2 million packets/s each way | %.1f Gbit/s out |\n", players*u.clientBits/1e9)
}
