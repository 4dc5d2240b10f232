package transport_test

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/internal/frame"
	"github.com/earshot-go/earshot/replicate/transport/internal/testgame"
)

func TestASlowLoginHoldsUpNobodyAndIsSentNothing(t *testing.T) {
	bothKinds(t, func(t *testing.T, reliable bool) {
		const timeout = 2 * time.Second
		g := testgame.New(t, transport.Config{Timeout: timeout, HandshakeTimeout: 8 * time.Second,
			Authenticate: func(ctx context.Context, login transport.Login) (transport.Grant, error) {
				select {
				case <-time.After(map[string]time.Duration{"slow": 3 * timeout, "stuck": time.Hour}[login.Token]):
				case <-ctx.Done():
				}
				return transport.Grant{Subject: login.Token}, nil
			}})
		var packets atomic.Int64
		watched := pipesTo(g, reliable)
		watched.drop = func(_ bool, b []byte) bool {
			if frame.Type(b[0]) == frame.Packet {
				packets.Add(1)
			}
			return false
		}
		cfg := transport.ClientConfig{Timeout: timeout, Dialers: []transport.Dialer{watched.dial}}
		slow, stuck, quick := g.JoinWith("slow", cfg), g.JoinWith("stuck", cfg), g.Join("quick", pipesTo(g, reliable).dial)
		g.Steps(5 * testgame.TickRate)
		assert.True(t, g.Converged(quick))
		assert.Zero(t, packets.Load())
		assert.Equal(t, 2, g.Server.Stats().Handshakes)

		g.Until("the others are in or out", func() bool { return g.Converged(slow) && stuck.Left() })
		assert.Positive(t, packets.Load())
		requireCause(t, stuck.Cause(), transport.Timeout, "the login took too long")
		assert.NotContains(t, g.Seats, "stuck")
	})
}

func TestOnlyTheLogHearsWhyATokenFailed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		g := testgame.New(t, transport.Config{
			Logger: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})),
			Authenticate: func(context.Context, transport.Login) (transport.Grant, error) {
				return transport.Grant{}, errors.New("the database is down")
			},
		})
		p := g.Join("hunter2", pipesTo(g, true).dial)
		g.Until("it has left", p.Left)
		g.Close()
		requireCause(t, p.Cause(), transport.Refused, "the token was not accepted")
		assert.Contains(t, log.String(), "the database is down")
		assert.NotContains(t, log.String(), "hunter2")
	})
}

func TestAFullWorldRefuses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := testgame.NewWith(t, replicate.Config{ViewerLimit: 1}, transport.Config{})
		g.Join("first", pipesTo(g, true).dial)
		g.UntilAll("one has joined", g.Converged)
		second := g.Join("second", pipesTo(g, true).dial)
		g.Until("the other has left", second.Left)
		requireCause(t, second.Cause(), transport.Full, "")
	})
}

func TestTheCarrierSetsThePacketLimit(t *testing.T) {
	for _, c := range []struct{ carrier, world, granted, frame int }{
		{carrier: 400, world: 1200, frame: 400},
		{carrier: 1400, world: 800, frame: 800 - 30},
		{carrier: 1400, world: 1200, granted: 600, frame: 600 - 30},
	} {
		bothKinds(t, func(t *testing.T, reliable bool) {
			g := testgame.NewWith(t, replicate.Config{PacketLimit: c.world}, transport.Config{
				Authenticate: func(context.Context, transport.Login) (transport.Grant, error) {
					return transport.Grant{Subject: "ann", Viewer: replicate.ViewerConfig{PacketLimit: c.granted, Tag: 7}}, nil
				},
			})
			path, largest, bits := pipesTo(g, reliable), 0, 0
			path.limit, path.drop = c.carrier, func(toServer bool, b []byte) bool {
				if !toServer && frame.Type(b[0]) == frame.Packet {
					largest, bits = max(largest, len(b)), bits+8*(len(b)+30)
				}
				return false
			}
			beginExchange(t, g, g.Join("ann", path.dial)).finish()
			synctest.Wait()
			peer := g.Seats["ann"].Peer
			assert.LessOrEqual(t, largest, c.frame)
			assert.Greater(t, largest, c.frame-20)
			assert.EqualValues(t, bits, peer.Viewer().Stats().Bits, "the viewer counts what is on the wire")
			assert.EqualValues(t, 7, peer.Viewer().Tag())
			assert.Equal(t, 2, peer.Format())
		})
	}
}

func TestAClientFallsBackToItsNextDialer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := testgame.New(t, transport.Config{})
		mute, tiny := pipesTo(g, false), pipesTo(g, false)
		mute.drop, tiny.limit = func(bool, []byte) bool { return true }, 8
		hanging := func(ctx context.Context) (transport.Conn, error) {
			<-ctx.Done()
			return transport.Conn{}, ctx.Err()
		}
		broken := unless(func() bool { return true }, nil)
		cfg := transport.ClientConfig{Timeout: time.Second, DialTimeout: time.Second, Dialers: []transport.Dialer{hanging, broken, mute.dial}}
		stranded := g.JoinWith("bob", cfg)
		cfg.Dialers = append(cfg.Dialers, tiny.dial, pipesTo(g, true).dial)
		p := g.JoinWith("ann", cfg)
		g.Until("both are in or out", func() bool { return g.Converged(p) && stranded.Left() })
		assert.Equal(t, []string{"joined"}, describeAll(p.Events))
		assert.ErrorIs(t, stranded.Client.Err(), context.DeadlineExceeded)
		assert.ErrorContains(t, stranded.Client.Err(), "blocked")
		assert.ErrorContains(t, stranded.Client.Err(), "nothing was heard")
	})
}

func TestAClientOfAnotherSchemaLeaves(t *testing.T) {
	bothKinds(t, func(t *testing.T, reliable bool) {
		g := testgame.New(t, transport.Config{})
		other := replicate.NewSchema()
		replicate.Define(other, "avatar", replicate.String("x", func(s *struct{ X string }) *string { return &s.X }, 4))
		replica, err := replicate.NewReplica(other, replicate.ReplicaConfig{})
		require.NoError(t, err)
		client, err := transport.NewClient(replica, transport.ClientConfig{Dialers: []transport.Dialer{pipesTo(g, reliable).dial}})
		require.NoError(t, err)
		defer client.Close()
		g.Until("both know", func() bool {
			client.Receive()
			client.Send()
			return client.Err() != nil && g.Server.Stats().Left == 1
		})
		assert.ErrorIs(t, client.Err(), replicate.ErrSchema)
		assert.Equal(t, []string{"joined", "left protocol error"}, describeAll(g.Seats[""].Events))
	})
}

func TestBadConfigurationsAreRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := testgame.New(t, transport.Config{})
		anyone := g.Server.Gate().Config().Authenticate
		for _, cfg := range []transport.Config{{}, {Authenticate: anyone, Timeout: 3}, {Authenticate: anyone, MaxPerAddress: -1}, {Authenticate: anyone, QueueBytes: 100}} {
			_, err := transport.NewServer(g.World, cfg)
			assert.ErrorIs(t, err, transport.ErrConfig)
		}
		p := g.Join(strings.Repeat("x", transport.MaxToken+1), pipesTo(g, true).dial)
		g.Until("it has left", p.Left)
		assert.ErrorIs(t, p.Client.Err(), transport.ErrConfig)
		for _, dialers := range [][]transport.Dialer{nil, {nil}} {
			_, err := transport.NewClient(p.Replica, transport.ClientConfig{Dialers: dialers})
			assert.ErrorIs(t, err, transport.ErrConfig)
		}
	})
}

func TestTheFormatIsAgreed(t *testing.T) {
	for _, c := range []struct {
		required int
		spoken   frame.Formats
		want     uint8
	}{{0, 0b11, 2}, {0, 0b01, 1}, {1, 0b11, 1}, {2, 0b01, 0}, {0, 0, 0}} {
		synctest.Test(t, func(t *testing.T) {
			schema := replicate.NewSchema()
			replicate.Define(schema, "lamp", replicate.Bool("lit", func(l *struct{ Lit bool }) *bool { return &l.Lit }))
			world, err := replicate.NewServer(schema, replicate.Config{})
			require.NoError(t, err)
			server, err := transport.NewServer(world, transport.Config{Logger: testgame.Quiet,
				Authenticate: func(context.Context, transport.Login) (transport.Grant, error) {
					return transport.Grant{Viewer: replicate.ViewerConfig{Format: c.required}}, nil
				}})
			require.NoError(t, err)
			defer server.Close()
			path := &pipes{reliable: true}
			path.gate.Store(server.Gate())
			conn, err := path.dial(t.Context())
			require.NoError(t, err)
			client := newRaw(t, conn, func() {
				synctest.Wait()
				server.Receive(0)
			})
			answer := client.ask(frame.Frame{Type: frame.Join, Formats: c.spoken})
			assert.Equal(t, c.want, answer.Format)
			assert.Equal(t, c.want == 0, transport.Reason(answer.Reason) == transport.Unsupported)
		})
	}
}
