package bench

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	turnChance    = 1.0 / 30 // of drawing a new turn rate, each tick
	turnDeviation = 0.05     // radians a tick
	speedChance   = 1.0 / 90 // of drawing a new wanted speed, each tick
	acceleration  = 0.05
)

var wantedSpeeds = [...]float64{0, 0.25, 0.5, 0.5}

type mover struct{ x, z, heading, turn, speed, wanted float64 }

// movers is a world whose entities turn, stop, start and bounce off the walls.
type movers struct {
	side   float64
	rng    *rand.Rand
	all    []mover
	states []body // as the game would set them
}

func newMovers(s size) *movers {
	w := &movers{float64(s.side), rand.New(rand.NewPCG(1, 2)), make([]mover, s.entities), make([]body, s.entities)}
	for i := range w.all {
		m := &w.all[i]
		m.x, m.z, m.heading = w.rng.Float64()*w.side, w.rng.Float64()*w.side, w.rng.Float64()*2*math.Pi
		m.turn, m.wanted = w.drawTurn(), w.drawSpeed()
		m.speed = m.wanted
	}
	w.move()
	return w
}

func (w *movers) drawTurn() float64  { return w.rng.NormFloat64() * turnDeviation }
func (w *movers) drawSpeed() float64 { return wantedSpeeds[w.rng.IntN(len(wantedSpeeds))] }

func (w *movers) move() {
	for i := range w.all {
		m := &w.all[i]
		if w.rng.Float64() < turnChance {
			m.turn = w.drawTurn()
		}
		if w.rng.Float64() < speedChance {
			m.wanted = w.drawSpeed()
		}
		m.speed = min(max(m.wanted, m.speed-acceleration), m.speed+acceleration)
		if m.speed > 0 {
			m.advance(w.side)
		}
		w.states[i] = body{float32(m.x), float32(m.z), float32(m.heading), 1 + i%100}
	}
}

func (m *mover) advance(side float64) {
	m.heading += m.turn
	sin, cos := math.Sincos(m.heading)
	dx, dz := float64(m.speed*cos), float64(m.speed*sin)
	if m.x+dx < 0 || m.x+dx > side {
		dx, m.heading = -dx, math.Pi-m.heading
	}
	if m.z+dz < 0 || m.z+dz > side {
		dz, m.heading = -dz, -m.heading
	}
	m.x, m.z, m.heading = m.x+dx, m.z+dz, math.Remainder(m.heading, 2*math.Pi)
}

func TestMoversTurnStopAndStart(t *testing.T) {
	w := newMovers(sizeThrong)
	const ticks = 600
	var still, started int
	for range ticks {
		before := append([]mover(nil), w.all...)
		w.move()
		for i, m := range w.all {
			was := before[i]
			inside := min(m.x, m.z) >= 0 && max(m.x, m.z) <= w.side
			stride := math.Hypot(m.x-was.x, m.z-was.z)
			turned := m.heading != was.heading
			if !inside || math.Abs(stride-m.speed) > 1e-9 || math.Abs(m.speed-was.speed) > acceleration+1e-9 || turned != (m.speed > 0) {
				t.Fatalf("entity %d went from %+v to %+v", i, was, m)
			}
			if m.speed == 0 {
				still++
			} else if was.speed == 0 {
				started++
			}
		}
	}
	require.InDelta(t, 0.23, float64(still)/ticks/float64(len(w.all)), 0.03, "a quarter want to stand, and take a few ticks to stop")
	require.Greater(t, started, len(w.all))
}
