package timeline

import (
	"math"
	"time"
)

const (
	// maxSlew is the share of a frame by which the drawn time may gain or lose, to
	// close an error.
	maxSlew = 0.1
	// snapBeyond is an error that would take too long to slew away.
	snapBeyond = 250 * time.Millisecond
	// driftMemory is over about how long errors are averaged.
	driftMemory = time.Second / 3

	paceWindow = 400 * time.Millisecond
	// fullPace is the least pace that is left to slewing.
	fullPace = 0.97
)

// serverTime estimates the tick that a packet arriving now should carry. It runs
// on frame time, at the server's pace, and may step either way. Its times are in
// ticks, and its products are rounded so that no platform fuses them.
type serverTime struct {
	interval time.Duration
	now      float64
	drift    float64 // what now should still gain
	newest   float64 // the tick of the last packet observed
	doubted  bool    // that packet was far behind now, and was ignored
	pace     paceMeter
}

func newServerTime(tick float64, interval time.Duration) serverTime {
	return serverTime{interval: interval, now: tick, newest: tick, pace: paceMeter{pace: 1, from: tick, rates: [3]float64{1, 1, 1}}}
}

func (s *serverTime) ticks(d time.Duration) float64 { return float64(d) / float64(s.interval) }

// run lets frame time pass.
func (s *serverTime) run(frame float64) {
	s.now += float64(frame * s.pace.pace)
	s.pace.elapsed += frame
}

// observe notes the tick of a newer packet that arrives now, and returns how late it is.
func (s *serverTime) observe(tick float64) (late float64) {
	gap, off := tick-s.newest, tick-s.now
	s.newest = tick
	s.pace.observe(tick, s.ticks(paceWindow))
	doubted := s.doubted
	s.doubted = false
	switch {
	case math.Abs(off) <= max(s.ticks(snapBeyond), 4):
		gain := min(max(gap/s.ticks(driftMemory), 0.1), 0.5)
		s.drift += float64((off - s.drift) * gain)
	case off < 0 && !doubted:
		s.doubted = true // one packet may just have been held up
	default:
		s.now, s.drift = tick, 0
		return 0
	}
	return max(-off, 0)
}

// slew closes the error by at most allowance, and returns what now gained.
func (s *serverTime) slew(allowance float64) float64 {
	gain := min(max(s.drift, -allowance), allowance)
	s.now += gain
	s.drift -= gain
	return gain
}

// paceMeter finds how fast a server runs that cannot keep to its tick rate. It takes
// three slow windows in a row to tell that from a freeze, or from jitter.
type paceMeter struct {
	pace    float64    // ticks run in the time of one: above 0, and at most 1
	from    float64    // the tick at which this window began
	elapsed float64    // frame time since then
	rates   [3]float64 // the pace in each of the last windows
}

func (m *paceMeter) observe(tick, window float64) {
	if m.elapsed < window {
		return
	}
	a, b, c := m.rates[1], m.rates[2], (tick-m.from)/m.elapsed
	m.rates, m.from, m.elapsed = [3]float64{a, b, c}, tick, 0
	switch median := max(min(a, b), min(max(a, b), c)); {
	case median >= fullPace:
		m.pace = 1
	case m.pace < 1 || max(a, b, c) < fullPace:
		m.pace = median
	}
}
