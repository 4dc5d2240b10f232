package main

import (
	"encoding/json"
	"net"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/internal/demo"
	"github.com/earshot-go/earshot/examples/cluster/internal/testbed"
	"github.com/earshot-go/earshot/examples/cluster/node"
)

const (
	size     = 256
	viewers  = 40
	entities = 500
	// memoryLimit bounds all that a process has ever asked of the system.
	memoryLimit = 64 << 20
)

var bothNodes = []int{0, 1}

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

func TestAKilledGatewaysPlayersFindTheirAvatarsOnAnother(t *testing.T) {
	t.Parallel()
	c := newCluster(t, size, entities, 2, 2)
	p := c.play(viewers, 0, c.gateways...)
	p.converge(bothNodes...)

	victim := c.gateways[0]
	served := victim.metric("earshot_gateway_viewers")
	require.Positive(t, served)
	p.killWithRequestsPending(victim)
	// With the port held, the clients meet silence, as they would if the machine had died.
	defer testbed.Must(net.ListenPacket("udp", victim.announced("gateway"))).Close()
	testbed.Await(t, "all are on the other", func() bool { return c.gateways[1].metric("earshot_gateway_viewers") == viewers })
	p.converge(bothNodes...)
	require.Positive(t, p.Stats().Rejoins)
	require.Positive(t, p.Stats().Unknown)
	p.account()
	c.checkMemory()
}

func TestAKilledNodesPlayersAreToldAndComeBackWithIt(t *testing.T) {
	t.Parallel()
	c := newCluster(t, size, entities, 2, 1)
	p := c.play(viewers, time.Hour, c.gateways...)
	p.converge(bothNodes...)

	p.killWithRequestsPending(c.nodes[1])
	c.nodes[0].await("earshot_node_held", 3)
	p.converge(0)
	stats := p.Stats()
	require.Positive(t, stats.Lost)
	require.Positive(t, stats.Playing, "the other region plays on")
	require.Positive(t, stats.Unknown)
	require.Greater(t, c.gateways[0].metric("earshot_gateway_expired_total"), entities/4.0)

	c.nodes[1] = c.launchNode(1)
	p.awaitPlaying()
	p.converge(bothNodes...)
	require.GreaterOrEqual(t, c.nodes[1].metric("earshot_node_adopted_total"), 3.0)
	require.Zero(t, p.Stats().Rejoins)
	p.account()
	c.checkMemory()
}

func TestNATSIsRestarted(t *testing.T) {
	t.Parallel()
	c := newCluster(t, size, entities, 2, 2)
	p := c.play(viewers, time.Hour, c.gateways...)
	p.converge(bothNodes...)

	address := strings.TrimPrefix(c.nats.announced("nats"), "nats://")
	p.killWithRequestsPending(c.nats)
	// With the port held, attempts to reconnect hang. Ticks must go on regardless.
	held := testbed.Must(net.Listen("tcp", address))
	defer held.Close()
	testbed.Await(t, "the world has expired", func() bool { return p.Compare(nil).Exact() && p.Stats().Lost == viewers })
	for _, n := range c.nodes {
		n.await("earshot_tick_seconds_count", 5)
		require.Positive(t, n.metric("earshot_node_unsent_total"), "old ticks are dropped, not saved")
	}
	require.NoError(t, held.Close())
	c.nats = launch(t, "-role nats -listen %s -store %s", address, c.dir)

	p.awaitPlaying()
	p.converge(bothNodes...)
	for _, part := range slices.Concat(c.nodes, c.gateways) {
		require.Positive(t, part.metric("earshot_nats_reconnects_total"))
	}
	require.Positive(t, c.gateways[0].metric("earshot_gateway_missed_total"))
	require.Positive(t, p.Stats().Unknown)
	p.account()
	nc := testbed.Connect(t, c.nats.announced("nats"))
	testbed.Await(t, "no entity is lost or doubled", func() bool {
		return len(testbed.Must(node.Census(t.Context(), nc, c.layout, bothNodes))) == entities+viewers
	})
	c.checkMemory()
}

func TestPlayGoesOnIfNATSComesBackWithoutItsStore(t *testing.T) {
	t.Parallel()
	c := newCluster(t, size, entities, 2, 1)
	p := c.play(viewers/4, time.Hour, c.gateways...)
	p.converge(bothNodes...)
	p.killWithRequestsPending(c.nats)
	c.nats = launch(t, "-role nats -listen %s -store %s", strings.TrimPrefix(c.nats.announced("nats"), "nats://"), t.TempDir())
	testbed.Await(t, "every avatar is found to be gone", func() bool { return p.Stats().Losses >= viewers/4 })
	p.awaitPlaying()
	p.converge(bothNodes...)
	c.play(1, time.Hour, c.gateways...).converge(bothNodes...)
}

func TestAGatewayStallsForFiveSeconds(t *testing.T) {
	t.Parallel()
	c := newCluster(t, size, entities, 2, 2)
	stalled, healthy := c.gateways[0], c.gateways[1]
	loyal, fickle := c.play(viewers/2, time.Hour, stalled), c.play(viewers/4, 0, stalled, healthy)
	loyal.converge(bothNodes...)

	stalled.signal(syscall.SIGSTOP)
	stall := time.After(5 * time.Second)
	testbed.Await(t, "some have moved", func() bool { return fickle.Stats().Rejoins > 0 })
	fickle.converge(bothNodes...) // the rest of the cluster carries on meanwhile
	<-stall
	nc := testbed.Connect(t, c.nats.announced("nats"))
	require.False(t, loyal.Compare(testbed.Must(node.Census(t.Context(), nc, c.layout, bothNodes))).Exact())
	require.NoError(t, node.Resume(t.Context(), nc, c.layout, bothNodes))
	stalled.signal(syscall.SIGCONT)

	loyal.converge(bothNodes...)
	require.Zero(t, loyal.Stats().Rejoins)
	loyal.account()
	fickle.account() // though the stalled gateway woke with their old requests in hand
	c.checkMemory()
}

func (p *process) report(status int) (r demo.Report) {
	require.Equal(p.t, status, p.wait())
	require.NoError(p.t, json.Unmarshal([]byte(p.stdout.String()), &r))
	return r
}

func TestEachRoleReports(t *testing.T) {
	t.Parallel()
	c := newCluster(t, size, entities, 2, 1)
	g := c.gateways[0]
	r := launch(t, "-role clients -viewers 20 -duration 500ms -connect %s %s", g.announced("gateway"), c.flags).report(0)
	require.Equal(t, 20, r.Viewers)
	require.Positive(t, *r.Expected)
	require.Zero(t, *r.Ghosts+*r.Missing+*r.Stale)
	require.Positive(t, *r.InputsSent)
	require.Nil(t, r.CommandsRun, "clients cannot know")

	// A gateway that listens to another world has nothing to tell its clients.
	deaf := launch(t, "-role gateway %s -world other", c.flags)
	r = launch(t, "-role clients -viewers 5 -duration 1ms -settle 10s -connect %s %s", deaf.announced("gateway"), c.flags).report(1)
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
