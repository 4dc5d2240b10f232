package transport_test

import (
	"bytes"
	"io"
	"net/netip"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/internal/frame"
	"github.com/earshot-go/earshot/replicate/transport/internal/testgame"
)

// The addresses here are only keys: nothing is sent to them.
func TestTheGateKeepsItsLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := testgame.New(t, transport.Config{MaxHandshakes: 4, MaxPerAddress: 1})
		admit := func(address string, want error) *transport.Ticket {
			t.Helper()
			ticket, err := g.Server.Gate().Admit(netip.MustParseAddrPort(address))
			require.ErrorIs(t, err, want)
			return ticket
		}
		first := admit("192.0.2.1:1", nil)
		admit("192.0.2.1:2", transport.ErrBusy)
		admit("[::ffff:192.0.2.1]:2", transport.ErrBusy)
		admit("192.0.2.2:1", nil)
		admit("[2001:db8:0:1::1]:1", nil)
		admit("[2001:db8:0:1:ffff::2]:1", transport.ErrBusy)
		admit("[2001:db8:0:2::1]:1", nil)
		admit("192.0.2.3:1", transport.ErrBusy)

		first.Fail(io.EOF)
		first.Fail(io.EOF)
		assert.Equal(t, 3, g.Server.Stats().Handshakes)
		admit("192.0.2.1:3", transport.ErrBusy)
		time.Sleep(time.Second + time.Millisecond)
		admit("192.0.2.1:3", nil)
		assert.EqualValues(t, 6, g.Server.Stats().Rejected)

		g.Server.Close()
		admit("192.0.2.4:1", transport.ErrClosed)
		stopped := false
		assert.ErrorIs(t, g.Server.Gate().OnClose(func() { stopped = true }), transport.ErrClosed)
		assert.True(t, stopped)
	})
}

func TestAClientIsKeptToItsRates(t *testing.T) {
	for name, c := range map[string]struct {
		cfg  transport.Config
		size int
	}{
		"packets": {transport.Config{PacketsPerSecond: 20}, 10},
		"bytes":   {transport.Config{BytesPerSecond: 20_000}, 1000},
	} {
		t.Run(name, func(t *testing.T) {
			bothKinds(t, func(t *testing.T, reliable bool) {
				g := testgame.New(t, c.cfg)
				client := connect(t, g, pipesTo(g, reliable))
				client.seat(join("ann"))
				g.Steps(testgame.TickRate)
				for range 200 {
					client.send(frame.Frame{Type: frame.Packet, Body: bytes.Repeat([]byte{0xff}, c.size-1)})
				}
				taken := func() uint64 { return g.Server.Stats().BadPackets } // since none is an acknowledgement
				g.Steps(2 * testgame.TickRate)
				assert.Positive(t, g.Server.Stats().Limited)
				if !reliable {
					assert.EqualValues(t, 20, taken(), "a second's worth is taken, and the rest dropped")
					return
				}
				assert.InDelta(t, 60, taken(), 2, "a second's worth is taken at once, and the rest in time")
				g.Steps(8 * testgame.TickRate)
				assert.EqualValues(t, 200, taken())
			})
		})
	}
}

func TestAClientThatStopsReadingTakesNoTimeFromTheTick(t *testing.T) {
	bothKinds(t, func(t *testing.T, reliable bool) {
		g := testgame.New(t, transport.Config{QueueBytes: 10_000})
		conn, err := pipesTo(g, reliable).dial(t.Context())
		require.NoError(t, err)
		hello := join("ann")
		require.NoError(t, conn.Write(hello.Append(nil)))
		g.Steps(2)
		seat, began := g.Seats["ann"], time.Now()
		for range 2000 {
			g.Server.Send(seat.Peer.Viewer(), make([]byte, 100))
			g.Tick()
			synctest.Wait()
		}
		assert.Zero(t, time.Since(began), "the simulated clock moves only while the tick waits")
		if reliable {
			assert.EqualValues(t, 1, g.Server.Stats().Overflowed)
			assert.Equal(t, []string{"joined", "dropped too slow"}, describeAll(seat.Events))
		} else {
			assert.Greater(t, g.Server.Stats().Overflowed, uint64(1000))
			assert.Equal(t, []string{"joined"}, describeAll(seat.Events))
		}
	})
}

func TestAStalledCarrierIsSparedStaleDatagrams(t *testing.T) {
	bothKinds(t, func(t *testing.T, reliable bool) {
		g := testgame.New(t, transport.Config{})
		path, stall, stalled := pipesTo(g, reliable), make(chan struct{}), atomic.Bool{}
		path.drop = func(toServer bool, _ []byte) bool {
			if toServer && stalled.Load() {
				<-stall
			}
			return false
		}
		p := g.Join("ann", path.dial)
		g.UntilAll("it has converged", g.Converged)
		synctest.Wait()
		before := g.Server.Stats().FramesIn
		stalled.Store(true)
		g.Steps(3 * testgame.TickRate)
		close(stall)
		synctest.Wait()
		seconds := map[bool]int{true: 3, false: 1}[reliable]
		assert.InDelta(t, seconds*testgame.TickRate, g.Server.Stats().FramesIn-before, 2)
		assert.Equal(t, reliable, p.Client.Stats().Overflowed == 0)
	})
}

func TestAClientWhoseGamePausesCatchesUp(t *testing.T) {
	bothKinds(t, func(t *testing.T, reliable bool) {
		g := testgame.New(t, transport.Config{})
		p := g.JoinWith("ann", transport.ClientConfig{QueueBytes: 4000, Dialers: []transport.Dialer{pipesTo(g, reliable).dial}})
		x := beginExchange(t, g, p)
		p.Frozen = true
		g.Steps(20 * testgame.TickRate)
		assert.Positive(t, p.Client.Stats().Overflowed)
		assert.LessOrEqual(t, g.Server.Stats().Resumed, uint64(1), "it does not keep reconnecting")
		p.Frozen = false
		require.NoError(t, g.Seats["ann"].Peer.Viewer().SetBudget(50_000))
		x.until("the download has arrived", func() bool { return len(p.Files) > 0 })
		x.finish()
		assert.Equal(t, reliable, p.Client.Stats().Resumed > 0)
	})
}

// FuzzServer sends any two frames, before a login and after one.
func FuzzServer(f *testing.F) {
	f.Add([]byte{1, 1, 3}, []byte{0, 1, 2, 3}, true)
	f.Add([]byte{6, 2}, []byte{}, false)
	f.Add(append([]byte{2, 1, 0, 0, 0, 1}, make([]byte, 32)...), []byte{4}, false)
	f.Fuzz(func(t *testing.T, a, b []byte, reliable bool) {
		synctest.Test(t, func(t *testing.T) {
			g := testgame.New(t, transport.Config{})
			path := pipesTo(g, reliable)
			sound, seated := g.Join("sound\x00", path.dial), connect(t, g, path)
			seated.seat(join("seated"))
			for _, client := range []*raw{seated, connect(t, g, path)} {
				_ = client.conn.Write(a) // the server may have closed the connection
				g.Steps(2)
				_ = client.conn.Write(b)
				g.Steps(2)
			}
			assert.Equal(t, []string{"joined"}, describeAll(sound.Events))
		})
	})
}
