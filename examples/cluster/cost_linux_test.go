package main

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/earshot-go/earshot/examples/cluster/internal/testbed"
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

// usage is what a process did while a benchmark ran.
type usage struct {
	cpu           float64
	before, after func(name string) float64
}

func (u usage) rise(name string) float64 { return u.after(name) - u.before(name) }
func (u usage) ticks() float64           { return u.rise("earshot_tick_seconds_count") }

// watch lets the processes run, in real time, for one tick in each of b's iterations.
func watch(b *testing.B, processes ...*process) []usage {
	usages := make([]usage, len(processes))
	for i, p := range processes {
		usages[i] = usage{before: p.scrape(), cpu: p.cpu()}
	}
	for b.Loop() {
		time.Sleep(world.Interval)
	}
	for i, p := range processes {
		usages[i].cpu, usages[i].after = p.cpu()-usages[i].cpu, p.scrape()
	}
	b.ReportMetric(0, "ns/op")
	return usages
}

// warm returns one node and one gateway whose viewers have all joined.
func warm(b *testing.B, size, entities, viewers int) *cluster {
	c := newCluster(b, size, entities, 1, 1)
	c.join(viewers, testbed.Patience, c.gateways...)
	c.gateways[0].await("earshot_tick_seconds_count", world.TickRate)
	return c
}

// BenchmarkNodeTick runs the same world twice, for 100 viewers and for 2,000, and
// compares the processor time that the two nodes take for a tick. Both run at once,
// so that they contend alike for the machine, as nodes on machines of their own would.
func BenchmarkNodeTick(b *testing.B) {
	few, many := warm(b, 512, 2000, 100), warm(b, 512, 2000, 2000)
	u := watch(b, few.nodes[0], many.nodes[0], few.gateways[0], many.gateways[0])
	require.EqualValues(b, 100, u[2].after("earshot_gateway_viewers"))
	require.EqualValues(b, 2000, u[3].after("earshot_gateway_viewers"))
	at100, at2000 := u[0].cpu/u[0].ticks(), u[1].cpu/u[1].ticks()
	b.ReportMetric(at100, "µs/tick@100")
	b.ReportMetric(at2000, "µs/tick@2000")
	b.ReportMetric(100*(at2000/at100-1), "%change")
	b.ReportMetric(u[3].ticks()/b.Elapsed().Seconds(), "gateway-ticks/s@2000")
}

// BenchmarkCost measures each process of a cluster. Every world is equally dense.
func BenchmarkCost(b *testing.B) {
	for _, w := range []struct{ size, entities, viewers int }{{512, 2000, 100}, {512, 2000, 1000}, {2048, 32000, 100}} {
		b.Run(fmt.Sprintf("entities=%d/viewers=%d", w.entities, w.viewers), func(b *testing.B) {
			c := warm(b, w.size, w.entities, w.viewers)
			u := watch(b, c.nodes[0], c.gateways[0], c.nats)
			node, gateway, nats := u[0], u[1], u[2]
			b.ReportMetric(node.cpu/node.ticks(), "node-µs/tick")
			b.ReportMetric(node.after("earshot_node_cells"), "node-cells")
			b.ReportMetric(node.rise("earshot_node_bytes_total")/node.ticks(), "node-B/tick")
			b.ReportMetric(nats.cpu/node.ticks(), "nats-µs/tick")
			b.ReportMetric(gateway.cpu/gateway.ticks(), "gateway-µs/tick")
			b.ReportMetric(gateway.after("earshot_gateway_cells"), "gateway-cells")
			b.ReportMetric(gateway.ticks()/b.Elapsed().Seconds(), "gateway-ticks/s")
			b.ReportMetric(gateway.rise("earshot_gateway_sent_bytes_total")/gateway.rise("earshot_gateway_packets_total"), "B/packet")
			for i, name := range []string{"node", "gateway", "nats"} {
				b.ReportMetric(u[i].after("process_resident_memory_bytes")/(1<<20), name+"-MiB")
			}
		})
	}
}
