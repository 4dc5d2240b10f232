package replicate_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
)

// match is a server and one client, each on its own schedule in real time. The client
// holds a key and watches a runner, in the guide's order of calls.
type match struct {
	*world
	c      *client
	runner replicate.Key
	steps  *clientutils.FixedTimestep

	tickTime            time.Duration // how long the server takes over a tick
	packetEvery         uint64        // ticks
	nextTick, nextFrame time.Duration
	lastFrame           time.Duration

	sentAt  []time.Duration          // each input, by Seq - 1
	waited  map[uint64]time.Duration // from being sent to being run, by Seq
	drawn   float32                  // the runner's position
	instant float64
	frames  int
	starved int // frames drawn past the newest packet
}

const (
	frameTime      = time.Second / 60
	matchRoundTrip = 100 * time.Millisecond
)

// newMatch returns a match that has been running for three seconds.
func newMatch(t *testing.T, tickRate float64) *match {
	w := newWorld(t, replicate.Config{TickRate: tickRate, Radius: 1000})
	m := &match{
		world: w, c: w.join(replicate.ViewerConfig{}, clientutils.LinkConfig{Latency: matchRoundTrip / 2}), runner: w.unit(unit{}),
		steps:    clientutils.NewFixedTimestep(clientutils.TimestepConfig{Step: w.interval}),
		tickTime: w.interval, packetEvery: 1, waited: map[uint64]time.Duration{},
	}
	m.play(3 * time.Second)
	return m
}

func (m *match) play(d time.Duration) {
	end := m.now + d
	for min(m.nextTick, m.nextFrame) < end {
		if m.now = min(m.nextTick, m.nextFrame); m.now == m.nextTick {
			m.serverTick()
		} else {
			m.clientFrame()
		}
	}
	m.now = end
}

func (m *match) serverTick() {
	m.nextTick += m.tickTime
	for _, ack := range m.c.up.AppendDue(nil, m.now) {
		m.routine(m.c.Receive(ack))
	}
	for _, command := range m.moves.AppendDue(nil, m.c.Viewer) {
		m.waited[command.Seq] = m.now - m.sentAt[command.Seq-1]
	}
	tick := m.server.Stats().Tick + 1
	m.set(m.runner, unit{X: float32(tick) / 10})
	m.server.Tick(m.now)
	if tick%m.packetEvery != 0 {
		return
	}
	if packet := must(m.c.AppendPacket(nil)); len(packet) > 0 {
		m.c.down.Send(packet, m.now)
	}
}

func (m *match) clientFrame() {
	replica, dt := m.c.replica, m.now-m.lastFrame
	m.lastFrame, m.nextFrame = m.now, m.now+frameTime
	steps := m.steps.Advance(dt)
	for i := 0; replica.Tick() > 0 && i < steps; i++ {
		must(m.moves.Send(replica, move{DX: 1}))
		m.sentAt = append(m.sentAt, m.now)
	}
	for _, packet := range m.c.down.AppendDue(nil, m.now) {
		m.routine(replica.Apply(packet))
	}
	if steps > 0 && replica.Tick() > 0 {
		m.c.up.Send(replica.AppendAck(nil), m.now)
	}
	replica.Advance(dt)

	require.GreaterOrEqual(m.t, replica.Instant().Tick, m.instant, "the instant went back at %v", m.now)
	m.instant = replica.Instant().Tick
	for _, runner := range m.units.Drawn(replica) {
		require.GreaterOrEqual(m.t, runner.X, m.drawn, "the runner went back at %v", m.now)
		m.drawn = runner.X
	}
	m.frames++
	if m.instant > float64(replica.Tick()) {
		m.starved++
	}
}

// requireInputsWithin plays on, and holds every input sent in the next two seconds
// to running within limit.
func (m *match) requireInputsWithin(limit time.Duration) {
	m.t.Helper()
	first := len(m.sentAt)
	m.play(2 * time.Second)
	last := len(m.sentAt)
	m.play(time.Second)
	require.Greater(m.t, last, first)
	for seq := first + 1; seq <= last; seq++ {
		waited, ran := m.waited[uint64(seq)]
		require.True(m.t, ran, "input %d of %d never ran", seq-first, last-first)
		require.LessOrEqual(m.t, waited, limit, "input %d of %d", seq-first, last-first)
	}
}

// requireSmooth plays on, and holds the picture to being interpolated, at most
// delay behind the newest packet.
func (m *match) requireSmooth(delay time.Duration) {
	m.t.Helper()
	m.frames, m.starved = 0, 0
	for range 30 {
		m.play(100 * time.Millisecond)
		require.LessOrEqual(m.t, float64(m.c.replica.Tick())-m.instant, float64(delay)/float64(m.interval))
	}
	require.LessOrEqual(m.t, m.starved, m.frames/50)
}

// onTime is the longest that an input takes when nothing is wrong: the uplink, and
// the slack in its stamp.
func (m *match) onTime() time.Duration { return matchRoundTrip/2 + frameTime + 3*m.interval }

// eachMishap runs a test at each tick rate, for each length of some trouble.
func eachMishap(t *testing.T, lengths []time.Duration, test func(*testing.T, *match, time.Duration)) {
	for _, rate := range []float64{30, 60, 128} {
		for _, length := range lengths {
			t.Run(fmt.Sprintf("%vHz/%dms", rate, length), func(t *testing.T) { test(t, newMatch(t, rate), length*time.Millisecond) })
		}
	}
}

func TestInputsSentAfterAStallRunOnTime(t *testing.T) {
	eachMishap(t, []time.Duration{300, 1100, 4000}, func(t *testing.T, m *match, stall time.Duration) {
		lead := m.c.Stats().InputLead
		m.c.up.Stall(stall, m.now)
		m.play(stall + matchRoundTrip)
		require.InDelta(t, lead, m.c.Stats().InputLead, 1)
		require.Equal(t, stall > time.Second, m.c.Stats().InputsRefused > 0, "those held for longer than InputLate")
		m.requireInputsWithin(m.onTime())
	})
}

func TestEveryInputRunsAfterAStallOfEitherLinkDrains(t *testing.T) {
	eachMishap(t, []time.Duration{300, 1100}, func(t *testing.T, m *match, stall time.Duration) {
		for _, link := range []*clientutils.Link[[]byte]{m.c.up, m.c.down} {
			m.ok(link.SetConfig(clientutils.LinkConfig{Latency: matchRoundTrip / 2, BitsPerSecond: 256_000, QueueBytes: 64 << 10}))
			link.Stall(stall, m.now)
			m.play(stall)
			m.requireInputsWithin(time.Second / 2)
		}
	})
}

func TestInputsAreOnTimeAfterASlowFrame(t *testing.T) {
	eachMishap(t, []time.Duration{150, 500, 3000}, func(t *testing.T, m *match, hitch time.Duration) {
		lead := m.c.Stats().InputLead
		m.nextFrame += hitch
		m.play(hitch + matchRoundTrip)
		require.InDelta(t, lead, m.c.Stats().InputLead, 1)
		late := m.c.Stats().InputsLate
		m.requireInputsWithin(m.onTime())
		require.LessOrEqual(t, m.c.Stats().InputsLate-late, uint64(matchRoundTrip/m.interval))
		require.Zero(t, m.c.Stats().InputsRefused)
		m.requireSmooth(150 * time.Millisecond)
	})
}

func TestAServerThatFreezesIsNeverDrawnGoingBack(t *testing.T) {
	eachMishap(t, []time.Duration{100, 300, 1500}, func(t *testing.T, m *match, freeze time.Duration) {
		m.nextTick += freeze
		m.play(freeze + m.interval)
		m.requireInputsWithin(m.onTime() + 4*m.interval)
		require.Zero(t, m.c.Stats().InputsRefused)
		m.requireSmooth(150 * time.Millisecond)
	})
}

func TestTheClockFollowsAServerThatRunsSlow(t *testing.T) {
	for _, percent := range []time.Duration{105, 125, 200} {
		m := newMatch(t, 30)
		for _, m.tickTime = range []time.Duration{m.interval * percent / 100, m.interval} {
			m.play(5 * time.Second)
			m.requireSmooth(200 * time.Millisecond)
			m.requireInputsWithin(matchRoundTrip + 4*m.tickTime)
		}
		require.Zero(t, m.c.Stats().InputsRefused)
	}
}

func TestTheClockBearsAFewPacketsASecond(t *testing.T) {
	eachMishap(t, []time.Duration{100, 250, 500}, func(t *testing.T, m *match, spacing time.Duration) {
		m.packetEvery = uint64(spacing / m.interval)
		m.play(8 * time.Second)
		m.requireSmooth(spacing + 50*time.Millisecond)
		m.requireInputsWithin(m.onTime())
		m.packetEvery = 1
		m.play(12 * time.Second)
		m.requireSmooth(100 * time.Millisecond)
		require.Zero(t, m.c.Stats().InputsRefused)
	})
}
