package main

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/replay/internal/movement"
)

func prepare(t *testing.T, file string, args ...string) *simulation {
	opt, err := parseOptions(args, io.Discard)
	require.NoError(t, err)
	log, err := movement.Read(strings.NewReader(file))
	require.NoError(t, err)
	s, err := newSimulation(log, opt)
	require.NoError(t, err)
	return s
}

func TestViewersRideWhoeverAppearedFirst(t *testing.T) {
	s := prepare(t, `t,id,x,y
		0,10,0,0
		2,10,0,0
		0,9,0,0
		1,9,0,0
		0,brief,0,0
		1,brief,0,0
		1.2,unseen,0,0
		1.4,unseen,0,0
		0.5,zed,0,0
		4,zed,0,0
		4,abe,0,0`, "-viewers", "2", "-rate", "1")
	var rides []string
	for step := range s.world.steps {
		require.NoError(t, s.step(step))
		rides = append(rides, s.clients[0].ride.ID+" "+s.clients[1].ride.ID)
	}
	assert.Equal(t, []string{"9 10", "9 10", "zed 10", "zed 10", "zed abe"}, rides)
}

// Each fault makes the server tell its client something other than the log. The
// server and the replica then agree, so only an independent check can object.
func TestTheCheckCatchesALyingServer(t *testing.T) {
	for want, fault := range map[audit]func(*simulation) error{
		{Held: 2}:             func(*simulation) error { return nil },
		{Held: 3, Ghosts: 1}:  func(s *simulation) error { return s.clients[0].viewer.SetRadius(50) },
		{Held: 1, Missing: 1}: func(s *simulation) error { return s.clients[0].viewer.SetRadius(19.99) },
		{Held: 2, Stale: 1}: func(s *simulation) error {
			a := s.world.actors[2]
			a.state.X -= 0.01
			return s.bodies.Set(s.server, a.key, a.state)
		},
	} {
		s := prepare(t, passing, "-viewers", "1")
		require.NoError(t, s.run(new(progress)))
		require.NoError(t, fault(s))
		s.server.Tick(10 * time.Second)
		c := s.clients[0]
		packet, err := c.viewer.AppendPacket(nil)
		require.NoError(t, err)
		if len(packet) > 0 {
			require.NoError(t, c.replica.Apply(packet))
		}
		r := s.report()
		assert.Equal(t, want, r.audit)
		assert.Equal(t, want == audit{Held: 2}, r.verdict(s.opt) == nil)
	}
}

func TestABrokenLimitFailsTheRun(t *testing.T) {
	var sent traffic
	for _, at := range []time.Duration{0, 600, 1000, 1500, 1599, 3000} {
		sent.add(10, at*time.Millisecond)
	}
	r := report{peakBits: sent.peak, MaxPacketBytes: sent.largest}
	assert.NoError(t, r.verdict(options{budget: 320, mtu: 10}))
	assert.ErrorIs(t, r.verdict(options{budget: 319, mtu: 10}), errMismatch)
	assert.ErrorIs(t, r.verdict(options{budget: 320, mtu: 9}), errMismatch)
}

func TestProgressShowsOnlyOnLongRuns(t *testing.T) {
	var out strings.Builder
	assert.Nil(t, newProgress(&out).out)
	bar := progress{out: &out, start: time.Now().Add(time.Hour)}
	bar.show("replaying", 1, 4)
	bar.clear()
	assert.Empty(t, out.String())
	bar.start = time.Now().Add(-time.Minute)
	bar.show("replaying", 1, 4)
	bar.clear()
	assert.Regexp(t, `^\rreplaying: 25%, about 3m\d+s left +\r +\r$`, out.String())
}
