package clientutils_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
)

func TestEasings(t *testing.T) {
	for _, c := range []struct {
		ease           clientutils.Easing
		quarter, three float32
	}{
		{clientutils.Linear, 0.25, 0.75},
		{clientutils.Smoothstep, 5.0 / 32, 27.0 / 32},
		{clientutils.EaseInQuad, 1.0 / 16, 9.0 / 16},
		{clientutils.EaseInCubic, 1.0 / 64, 27.0 / 64},
		{clientutils.EaseOutCubic, 37.0 / 64, 63.0 / 64},
		{clientutils.EaseInOutQuad, 1.0 / 8, 7.0 / 8},
	} {
		require.Equal(t, []float32{0, c.quarter, c.three, 1}, []float32{c.ease(0), c.ease(0.25), c.ease(0.75), c.ease(1)})
	}
}

func TestSmootherChasesTheLiveState(t *testing.T) {
	s := clientutils.NewErrorSmoother(clientutils.Smoothing{Duration: 100 * ms, Easing: clientutils.EaseInQuad}, lerp)
	s.Begin(8)
	s.Advance(50 * ms)
	s.Advance(-time.Second)
	require.Equal(t, []float32{6, 7}, []float32{s.Render(0), s.Render(4)})
	s.Advance(50 * ms)
	require.False(t, s.Active())

	s.Begin(8)
	s.Advance(1)
	s.Advance(math.MaxInt64)
	require.Equal(t, float32(4), s.Render(4))
}

func TestRetainIsIndependentOfFrameRate(t *testing.T) {
	for _, frames := range []time.Duration{1, 3, 10} {
		s := clientutils.NewErrorSmoother(clientutils.Smoothing{Retain: 0.5}, lerp)
		s.Begin(64)
		for range frames {
			s.Advance(100 * ms / frames)
		}
		require.InDelta(t, 1, s.Render(0), 1e-4)
		s.Advance(50 * ms) // 1/512 is left
		require.True(t, s.Active())
		s.Advance(17 * ms)
		require.False(t, s.Active())
	}

	s := clientutils.NewErrorSmoother(clientutils.Smoothing{Retain: 1}, lerp)
	s.Begin(1)
	s.Advance(2 * time.Minute)
	require.False(t, s.Active(), "every ease ends")
}

func TestDecayClearsLargeErrorsFaster(t *testing.T) {
	decay := clientutils.NewAdaptiveDecay(clientutils.DecayConfig{})
	for size, want := range map[float32]float64{0: 0.95, 0.25: 0.95, 0.625: 0.9, -0.625: 0.9, 1: 0.85, 50: 0.85, float32(math.NaN()): 0.85} {
		require.InDelta(t, math.Pow(want, 6), decay.Retain(size, 100*ms), 1e-6)
	}
	require.Equal(t, float32(1), decay.Retain(1, -ms))
}

func TestMonitorLearnsThenFlags(t *testing.T) {
	m := clientutils.NewCorrectionMonitor(clientutils.CorrectionConfig{WarmUp: 2, Alpha: 0.5, Sigma: 1})
	require.False(t, m.Observe(4)) // mean 4, variance 16
	require.False(t, m.Observe(8)) // mean 6, variance 16
	for _, ignored := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		require.False(t, m.Observe(float32(ignored)))
	}
	require.Equal(t, clientutils.CorrectionStats{Mean: 6, Threshold: 10, Peak: 8, Samples: 2, WarmedUp: true}, m.Stats())

	require.True(t, m.Observe(1000), "and learnt as 10")
	require.Equal(t, clientutils.CorrectionStats{Mean: 8, Threshold: 12, Peak: 1000, Samples: 3, Outliers: 1, WarmedUp: true}, m.Stats())
	require.False(t, m.Observe(12))
	require.False(t, m.Observe(-50))
	require.Equal(t, float32(5), m.Stats().Mean)

	m.Reset()
	require.Zero(t, m.Stats())
	m.Observe(math.MaxFloat32)
	require.Equal(t, float32(math.MaxFloat32), m.Stats().Threshold)
}

func TestMonitorFloorWithoutWarmUp(t *testing.T) {
	m := clientutils.NewCorrectionMonitor(clientutils.CorrectionConfig{WarmUp: -1, Floor: 1})
	require.True(t, m.Observe(1.5))
	require.False(t, m.Observe(1))
}
