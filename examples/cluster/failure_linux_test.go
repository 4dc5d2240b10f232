package main

import (
	"context"
	"encoding/json"
	"net"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/internal/demo"
	"github.com/earshot-go/earshot/examples/cluster/internal/sim"
	"github.com/earshot-go/earshot/examples/cluster/internal/swarm"
	"github.com/earshot-go/earshot/examples/cluster/internal/testbed"
)

const (
	viewers  = 120
	entities = 2000
	// memoryLimit bounds all that a process has ever asked of the system.
	memoryLimit = 64 << 20
)

var bothNodes = []int{0, 1}

// converge lets the world move for a while, stops it, and waits for every replica to be exact.
func (c *cluster) converge(s *swarm.Swarm, nodes ...int) {
	c.t.Helper()
	c.nodes[nodes[0]].await("earshot_tick_seconds_count", 5)
	nc := testbed.Connect(c.t, c.nats.announced("nats"))
	defer nc.Close()
	ctx, cancel := context.WithTimeout(c.t.Context(), testbed.Patience)
	defer cancel()
	result, err := s.Converge(ctx, nc, nodes)
	require.NoError(c.t, err, "%+v", result)
	require.Greater(c.t, result.Expected, 10*len(s.Clients))
	require.Zero(c.t, s.Stats().Malformed)
}

func (c *cluster) checkMemory() {
	c.t.Helper()
	for _, p := range slices.Concat([]*process{c.nats}, c.nodes, c.gateways) {
		if p.running() {
			used := p.metric("go_memstats_sys_bytes")
			c.t.Logf("%s: %.0f MiB", p.cmd.Args[2], used/(1<<20))
			require.Less(c.t, used, float64(memoryLimit))
		}
	}
}

func TestAKilledGatewaysClientsRejoinAnother(t *testing.T) {
	c := newCluster(t, 512, entities, 2, 3)
	s := c.join(viewers, 0, c.gateways...)
	c.converge(s, bothNodes...)

	victim := c.gateways[0]
	address, served := victim.announced("gateway"), victim.metric("earshot_gateway_viewers")
	require.Positive(t, served)
	victim.kill()
	// With the port held, the clients meet silence, as they would if the machine had died.
	defer testbed.Must(net.ListenPacket("udp", address)).Close()
	c.converge(s, bothNodes...)
	for _, client := range s.Clients {
		require.NotEqual(t, address, client.Stats().Gateway.String())
	}
	require.Positive(t, s.Stats().Rejoins)
	c.checkMemory()
}

func TestNATSIsRestarted(t *testing.T) {
	c := newCluster(t, 512, entities, 2, 2)
	s := c.join(viewers, time.Hour, c.gateways...)
	c.converge(s, bothNodes...)

	address := strings.TrimPrefix(c.nats.announced("nats"), "nats://")
	c.nats.kill()
	// With the port held, attempts to reconnect hang. Ticks must go on regardless.
	held := testbed.Must(net.Listen("tcp", address))
	defer held.Close()
	testbed.Await(t, "the world has expired", func() bool { return s.Compare(nil).Exact() })
	for _, node := range c.nodes {
		node.await("earshot_tick_seconds_count", 5)
		require.Positive(t, node.metric("earshot_node_unsent_total"), "old ticks are dropped, not saved")
	}
	require.NoError(t, held.Close())
	c.nats = launch(t, "-role nats -listen %s", address)

	c.converge(s, bothNodes...)
	for _, p := range slices.Concat(c.nodes, c.gateways) {
		require.Positive(t, p.metric("earshot_nats_reconnects_total"))
	}
	require.Positive(t, c.gateways[0].metric("earshot_gateway_missed_total"))
	nc := testbed.Connect(t, c.nats.announced("nats"))
	testbed.Await(t, "no entity is lost or doubled", func() bool {
		return len(testbed.Must(sim.Census(t.Context(), nc, c.layout, bothNodes))) == entities
	})
	c.checkMemory()
}

func TestAGatewayStallsForFiveSeconds(t *testing.T) {
	c := newCluster(t, 512, entities, 2, 2)
	stalled, healthy := c.gateways[0], c.gateways[1]
	loyal, fickle := c.join(viewers, time.Hour, stalled), c.join(viewers/4, 0, stalled, healthy)
	c.converge(loyal, bothNodes...)

	stalled.signal(syscall.SIGSTOP)
	stall := time.After(5 * time.Second)
	c.converge(fickle, bothNodes...) // the rest of the cluster carries on meanwhile
	require.Positive(t, fickle.Stats().Rejoins)
	<-stall
	nc := testbed.Connect(t, c.nats.announced("nats"))
	require.False(t, loyal.Compare(testbed.Must(sim.Census(t.Context(), nc, c.layout, bothNodes))).Exact())
	require.NoError(t, sim.Resume(t.Context(), nc, c.layout, bothNodes))
	stalled.signal(syscall.SIGCONT)

	c.converge(loyal, bothNodes...)
	require.Zero(t, loyal.Stats().Rejoins)
	t.Logf("it missed %.0f messages", stalled.metric("earshot_gateway_missed_total"))
	c.checkMemory()
}

func TestANodeDiesAndIsRestarted(t *testing.T) {
	c := newCluster(t, 512, entities, 2, 1)
	s := c.join(viewers, time.Hour, c.gateways...)
	c.converge(s, bothNodes...)

	c.nodes[1].kill()
	c.nodes[0].await("earshot_node_held", 3)
	c.converge(s, 0)
	require.Greater(t, c.gateways[0].metric("earshot_gateway_expired_total"), entities/4.0)

	c.nodes[1] = c.launchNode(1)
	c.converge(s, bothNodes...)
	require.GreaterOrEqual(t, c.nodes[1].metric("earshot_node_adopted_total"), 3.0)
	c.checkMemory()
}

func (p *process) report(status int) (r demo.Report) {
	require.Equal(p.t, status, p.wait())
	require.NoError(p.t, json.Unmarshal([]byte(p.stdout.String()), &r))
	return r
}

func TestEachRoleReports(t *testing.T) {
	c := newCluster(t, 256, 500, 2, 1)
	g := c.gateways[0]
	r := launch(t, "-role clients -viewers 20 -duration 500ms -connect %s %s", g.announced("gateway"), c.flags).report(0)
	require.Equal(t, 20, r.Viewers)
	require.Positive(t, *r.Expected)
	require.Zero(t, *r.Ghosts+*r.Missing+*r.Stale)

	// A gateway that listens to another world has nothing to tell its clients.
	deaf := launch(t, "-role gateway %s -world other", c.flags)
	r = launch(t, "-role clients -viewers 5 -duration 1ms -settle 6s -connect %s %s", deaf.announced("gateway"), c.flags).report(1)
	require.False(t, *r.Converged)
	require.Positive(t, *r.Missing)

	g.signal(syscall.SIGTERM)
	r = g.report(0)
	require.Equal(t, 1, r.Gateways)
	require.Positive(t, r.Sent.Bytes)
	require.Contains(t, g.stdout.String(), `"ghosts":null`, "a gateway cannot know")
	c.nodes[0].signal(syscall.SIGINT)
	require.Positive(t, c.nodes[0].report(0).Published.Messages)
}
