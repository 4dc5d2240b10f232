//go:build !js

package transport_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/dtls"
	"github.com/earshot-go/earshot/replicate/transport/internal/testgame"
	"github.com/earshot-go/earshot/replicate/transport/internal/testproxy"
	"github.com/earshot-go/earshot/replicate/transport/websocket"
	"github.com/earshot-go/earshot/replicate/transport/webtransport"
)

// carrier is one of the module's carriers, on loopback.
type carrier struct {
	name     string
	datagram bool
	listen   func(*transport.Server, string, *tls.Config) (net.Addr, error)
	dialer   func(address string, trust transport.Trust) transport.Dialer
}

var carriers = []carrier{
	{dtls.Name, true, func(s *transport.Server, address string, secure *tls.Config) (net.Addr, error) {
		return dtls.Listen(s, address, dtls.Config{TLS: secure})
	}, dtls.Dialer},
	{webtransport.Name, true, func(s *transport.Server, address string, secure *tls.Config) (net.Addr, error) {
		return webtransport.Listen(s, address, webtransport.Config{TLS: secure})
	}, func(address string, trust transport.Trust) transport.Dialer {
		return webtransport.Dialer("https://"+address, trust)
	}},
	{websocket.Name, false, func(s *transport.Server, address string, secure *tls.Config) (net.Addr, error) {
		return websocket.Listen(s, address, websocket.Config{TLS: secure})
	}, func(address string, trust transport.Trust) transport.Dialer {
		return websocket.Dialer("wss://"+address, trust)
	}},
}

var datagramCarriers = carriers[:2]

// endpoint is a carrier that is listening.
type endpoint struct {
	carrier
	addr   net.Addr
	secure *tls.Config
	trust  transport.Trust
}

func (c carrier) open(t testing.TB, g *testgame.Game) endpoint {
	secure, pin, err := transport.SelfSigned()
	require.NoError(t, err)
	addr, err := c.listen(g.Server, "127.0.0.1:0", secure)
	require.NoError(t, err)
	return endpoint{c, addr, secure, transport.Trust{Pins: []transport.Pin{pin}}}
}

func (e endpoint) direct() transport.Dialer { return e.dialer(e.addr.String(), e.trust) }

func (e endpoint) through(t testing.TB, path testproxy.Path) (*testproxy.Proxy, transport.Dialer) {
	proxy := testproxy.New(t, e.addr, path)
	return proxy, e.dialer(proxy.Addr.String(), e.trust)
}

// each runs a test for some carriers at once, beside the other tests: they mostly wait.
func each(t *testing.T, some []carrier, test func(*testing.T, carrier)) {
	t.Parallel()
	var running sync.WaitGroup
	for _, c := range some {
		running.Go(func() { t.Run(c.name, func(t *testing.T) { test(t, c) }) })
	}
	running.Wait()
}

func TestTwoHundredClientsConvergeAndLeaveNoGoroutine(t *testing.T) {
	for _, c := range carriers {
		before := goleak.IgnoreCurrent()
		t.Run(c.name, func(t *testing.T) { playInCrowd(t, c) })
		goleak.VerifyNone(t, before)
	}
}

func playInCrowd(t *testing.T, c carrier) {
	const clients, news = 200, 10
	g := testgame.NewWith(t, replicate.Config{TickRate: 15}, transport.Config{})
	proxy, dial := c.open(t, g).through(t, testproxy.Path{Delay: 20 * time.Millisecond, Jitter: 90 * time.Millisecond, Loss: 0.05})
	for i := range clients {
		g.Join(fmt.Sprint(i), dial).Walking = true
		if i%20 == 19 {
			g.Step()
		}
	}
	g.UntilAll("all have a world", func(p *testgame.Player) bool {
		require.NoError(t, p.Client.Err())
		return p.Replica.Len() > 0 && p.Ask(0) == nil
	})
	for n := range int32(news) {
		require.NoError(t, testgame.News.Send(g.World, replicate.ToAll(), testgame.Number{N: n}))
		g.Step()
	}
	g.UntilAll("all have walked and heard", func(p *testgame.Player) bool {
		avatar, _ := testgame.Avatars.Value(g.World, g.Seats[p.Name].Avatar)
		p.Walking = avatar.Steps < 10
		return !p.Walking && len(p.News) == news && len(p.Replies) > 0
	})
	g.UntilAll("all have converged", g.Converged)

	for _, p := range g.Players {
		require.Equal(t, count(news), p.News)
		require.GreaterOrEqual(t, p.Replica.Len(), 10)
	}
	assert.Equal(t, clients, g.Server.Stats().Seats)
	assert.Zero(t, g.Server.Stats().BadPackets)
	if c.datagram {
		assert.Positive(t, proxy.Dropped.Load())
		assert.Positive(t, proxy.Reordered.Load())
	}
	g.Close()
	assert.Zero(t, g.Server.Stats().Connections)
}

func TestReasonsReachTheOtherEnd(t *testing.T) {
	each(t, carriers, func(t *testing.T, c carrier) {
		g := testgame.New(t, transport.Config{Authenticate: func(_ context.Context, login transport.Login) (transport.Grant, error) {
			if login.Token == "banned" || login.Carrier != c.name || !login.Remote.Addr().IsLoopback() {
				return transport.Grant{}, transport.Refuse("not you")
			}
			return transport.Grant{Subject: login.Token}, nil
		}})
		dial := c.open(t, g).direct()
		longest := string(bytes.Repeat([]byte("x"), transport.MaxToken))
		banned, kicked, quitter, stayer := g.Join("banned", dial), g.Join("kicked", dial), g.Join("quitter", dial), g.Join(longest, dial)
		g.UntilAll("each is in or out", func(p *testgame.Player) bool { return p.Left() || g.Converged(p) })
		requireCause(t, banned.Cause(), transport.Refused, "not you")
		assert.Zero(t, banned.Replica.Stats().Packets)

		g.Seats["kicked"].Peer.Kick("be nice")
		quitter.Client.Close()
		g.Until("both have left", func() bool { return kicked.Left() && g.Server.Stats().Left == 2 })
		requireCause(t, kicked.Cause(), transport.Kicked, "be nice")
		requireCause(t, testgame.Last(g.Seats["quitter"].Events).Cause, transport.Quit, "")

		g.Server.Close()
		g.Until("the last has left", stayer.Left)
		requireCause(t, stayer.Cause(), transport.Shutdown, "")
	})
}

func TestCertificatesAreVerified(t *testing.T) {
	each(t, carriers, func(t *testing.T, c carrier) {
		g := testgame.New(t, transport.Config{})
		e := c.open(t, g)
		roots := x509.NewCertPool()
		roots.AddCert(e.secure.Certificates[0].Leaf)
		join := func(name string, trust transport.Trust) *testgame.Player {
			return g.Join(name, c.dialer(e.addr.String(), trust))
		}
		pinned, rooted := join("pinned", e.trust), join("rooted", transport.Trust{Roots: roots})
		unknown := join("unknown", transport.Trust{})
		mispinned := join("mispinned", transport.Trust{Pins: []transport.Pin{{1}}, Roots: roots})
		g.UntilAll("each is in or out", func(p *testgame.Player) bool { return len(p.Events) > 0 })

		assert.True(t, pinned.Client.Connected())
		assert.True(t, rooted.Client.Connected())
		assert.ErrorContains(t, unknown.Client.Err(), "unknown authority")
		assert.ErrorContains(t, mispinned.Client.Err(), "not a pinned one")
		assert.Len(t, g.Seats, 2)

		_, err := c.listen(g.Server, "127.0.0.1:0", &tls.Config{})
		assert.ErrorIs(t, err, transport.ErrConfig)
	})
}

func TestConnectionsFromAnAddressAreCapped(t *testing.T) {
	each(t, carriers, func(t *testing.T, c carrier) {
		g := testgame.New(t, transport.Config{MaxPerAddress: 2})
		dial := c.open(t, g).direct()
		first := g.Join("first", dial)
		g.Join("second", dial)
		g.UntilAll("two have joined", g.Converged)
		third := g.Join("third", dial)
		g.Until("a third is turned away", third.Left)
		assert.Positive(t, g.Server.Stats().Rejected)

		first.Client.Close()
		g.Until("there is room again", func() bool {
			if third.Left() {
				third = g.Join("third", dial)
			}
			return third.Client.Connected()
		})
	})
}

func TestAConnectionThatNeverLogsInIsClosed(t *testing.T) {
	each(t, carriers, func(t *testing.T, c carrier) {
		g := testgame.New(t, transport.Config{HandshakeTimeout: 2 * time.Second})
		dial := c.open(t, g).direct()
		var conn transport.Conn
		g.Until("a handshake is done in time", func() bool {
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
			defer cancel()
			var err error
			conn, err = dial(ctx)
			return err == nil
		})
		defer conn.Close(transport.Quit)
		g.Until("the server has let go", func() bool { return g.Server.Stats().Connections == 0 })
		assert.Zero(t, g.Server.Stats().Handshakes)
	})
}

func TestAClientChangesCarrier(t *testing.T) {
	each(t, carriers, func(t *testing.T, from carrier) {
		i := slices.IndexFunc(carriers, func(c carrier) bool { return c.name == from.name })
		to := carriers[(i+1)%len(carriers)]
		g := testgame.New(t, transport.Config{})
		proxy, first := from.open(t, g).through(t, testproxy.Path{Delay: 10 * time.Millisecond})
		second := to.open(t, g).direct()
		p := g.JoinWith("ann", transport.ClientConfig{Timeout: 2 * time.Second, Dialers: []transport.Dialer{
			unless(proxy.Cut.Load, first), unless(func() bool { return !proxy.Cut.Load() }, second),
		}})
		x := beginExchange(t, g, p)
		proxy.Cut.Store(true)
		x.until("it is on the other carrier", func() bool { return p.Client.Carrier() == to.name })
		x.finish()
		assert.Equal(t, to.name, g.Seats["ann"].Peer.Carrier())
	})
}

func TestAClientChangesAddress(t *testing.T) {
	each(t, carriers, func(t *testing.T, c carrier) {
		g := testgame.New(t, transport.Config{})
		proxy, dial := c.open(t, g).through(t, testproxy.Path{Delay: 10 * time.Millisecond})
		p := g.JoinWith("ann", transport.ClientConfig{Timeout: 2 * time.Second, Dialers: []transport.Dialer{dial}})
		x := beginExchange(t, g, p)
		proxy.Rebind()
		sent := x.count
		x.until("later requests are answered", func() bool { return len(p.Replies) > int(sent) })
		x.finish()
		if c.name != webtransport.Name { // QUIC follows a client by itself
			assert.Positive(t, p.Client.Stats().Resumed)
		}
	})
}

func TestTamperedAndReplayedDatagramsChangeNothing(t *testing.T) {
	each(t, datagramCarriers, func(t *testing.T, c carrier) {
		g := testgame.New(t, transport.Config{})
		proxy, dial := c.open(t, g).through(t, testproxy.Path{})
		p := g.Join("ann", dial)
		x := beginExchange(t, g, p)
		proxy.Tamper.Store(true)
		x.until("each bit of the header has been flipped", func() bool { return proxy.Altered.Load() > 120 })
		x.finish()

		assert.Equal(t, []transport.EventKind{transport.Joined}, testgame.Kinds(p.Events))
		assert.Equal(t, []transport.EventKind{transport.Joined}, testgame.Kinds(g.Seats["ann"].Events))
		// Each end's count of what it read is taken before the other's count of what it wrote.
		up, down := g.Server.Stats(), p.Client.Stats()
		assert.LessOrEqual(t, up.FramesIn, p.Client.Stats().FramesOut)
		assert.LessOrEqual(t, down.FramesIn, g.Server.Stats().FramesOut)
		assert.Zero(t, up.BadPackets+down.BadPackets)
	})
}

func TestAnUnprovenAddressGetsAtMostThreeTimesWhatItSent(t *testing.T) {
	each(t, datagramCarriers, func(t *testing.T, c carrier) {
		g := testgame.New(t, transport.Config{})
		proxy, dial := c.open(t, g).through(t, testproxy.Path{})
		proxy.Deaf.Store(true)
		p := g.Join("ann", dial)
		g.Until("the server has answered", func() bool { return proxy.Down.Load() > 0 })
		for range testgame.TickRate {
			g.Step()
			down := proxy.Down.Load()
			require.LessOrEqual(t, down, 3*proxy.Up.Load())
			require.Zero(t, g.Server.Stats().Connections, "it has no ticket")
		}
		proxy.Deaf.Store(false)
		g.Until("it has proved its address, and joined", p.Client.Connected)
	})
}

// The tick cannot be timed on a busy machine. But these clients never read again, so a tick
// that waited for one would never end.
func TestAClientThatStopsReadingHoldsUpNobody(t *testing.T) {
	each(t, carriers, func(t *testing.T, c carrier) {
		g := testgame.New(t, transport.Config{})
		e := c.open(t, g)
		proxy, dial := e.through(t, testproxy.Path{})
		deaf, sound := g.Join("deaf", dial), g.Join("sound", e.direct())
		g.UntilAll("both have converged", g.Converged)
		proxy.Deaf.Store(true)

		// More than the viewer would ever send, so that every buffer on the way fills.
		viewer, filler := g.Seats["deaf"].Peer.Viewer(), noise(1000)
		g.Until("its queue has filled", func() bool {
			for range 200 {
				g.Server.Send(viewer, filler)
			}
			stats := g.Server.Stats()
			return stats.Overflowed > 0 || c.name == dtls.Name && stats.BytesOut > 1<<20 // bare UDP never pushes back
		})
		require.NoError(t, sound.Ask(1))
		g.Until("the other is answered", func() bool { return len(sound.Replies) == 1 })
		if !c.datagram {
			g.Until("the reliable connection has ended", func() bool { return !g.Seats["deaf"].Peer.Connected() })
			assert.Equal(t, transport.Slow, testgame.Last(g.Seats["deaf"].Events).Cause.Reason)
		}
		deaf.Frozen = true
		g.Server.Close()
		assert.Zero(t, g.Server.Stats().Connections)
	})
}

func TestBadSecretsAreRefused(t *testing.T) {
	each(t, carriers, func(t *testing.T, c carrier) {
		g := testgame.New(t, transport.Config{Grace: 100 * time.Millisecond})
		dial := c.open(t, g).direct()
		checkSecrets(t, g, func() *raw {
			conn, err := dial(t.Context())
			require.NoError(t, err)
			return newRaw(t, conn, g.Step)
		})
	})
}
