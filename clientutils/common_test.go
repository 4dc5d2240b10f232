package clientutils_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
)

const ms = time.Millisecond

func add(x *float32, dx float32) { *x += dx }

func lerp(a, b, t float32) float32 { return a + (b-a)*t }

func glide(x *float32, speed float32, dt time.Duration) { *x += speed * float32(dt.Seconds()) }

func distance(a, b float32) float32 { return max(a-b, b-a) }

func TestConstructorsNameWhatIsWrong(t *testing.T) {
	nan := float32(math.NaN())
	smoother := func(cfg clientutils.Smoothing) func() {
		return func() { clientutils.NewErrorSmoother(cfg, lerp) }
	}
	held := func(cfg clientutils.HeldInputConfig[float32]) func() {
		return func() { clientutils.NewHeldInputPredictor(0, cfg, glide, lerp) }
	}
	for want, construct := range map[string]func(){
		"rng":            func() { clientutils.NewLink[int](clientutils.LinkConfig{}, nil) },
		"Latency":        func() { clientutils.NewByteLink(clientutils.LinkConfig{Latency: -1}, clientutils.NewRand(1)) },
		"Duration is":    smoother(clientutils.Smoothing{Duration: -1}),
		"Retain is":      smoother(clientutils.Smoothing{Retain: nan}),
		"both":           smoother(clientutils.Smoothing{Duration: 1, Retain: 0.5}),
		"Pull":           held(clientutils.HeldInputConfig[float32]{Pull: 2}),
		"needs Distance": held(clientutils.HeldInputConfig[float32]{TeleportDistance: 2}),
		"blend":          func() { clientutils.NewPredictedPlayer(0, clientutils.PlayerConfig[float32]{}, add, nil) },
		"step": func() {
			clientutils.NewPredictedPlayer[float32, int](0, clientutils.PlayerConfig[float32]{}, nil, lerp)
		},
		"capacity":    func() { clientutils.NewInputBuffer[int](0) },
		"Config.Step": func() { clientutils.NewFixedTimestep(clientutils.TimestepConfig{}) },
		"hz":          func() { clientutils.StepForRate(0) },
		"MaxSlew":     func() { clientutils.NewRenderClock(clientutils.RenderClockConfig{MaxSlew: 2}) },
		"MinDelay":    func() { clientutils.NewArrivalMonitor(clientutils.ArrivalConfig{MinDelay: 2, MaxDelay: 1}) },
		"Sigma":       func() { clientutils.NewCorrectionMonitor(clientutils.CorrectionConfig{Sigma: nan}) },
		"Small":       func() { clientutils.NewAdaptiveDecay(clientutils.DecayConfig{Small: 2}) },
		"Alpha":       func() { clientutils.NewRTTEstimator(clientutils.RTTConfig{Alpha: -1}) },
		"Window":      func() { clientutils.NewClockSync(clientutils.ClockSyncConfig{Window: -1}) },
		"Capacity":    func() { clientutils.NewSnapshotBuffer(clientutils.SnapshotConfig[float32]{Capacity: -1}, lerp) },
	} {
		t.Run(want, func(t *testing.T) {
			defer func() { require.Contains(t, fmt.Sprint(recover()), want) }()
			construct()
		})
	}
}

func TestAFrameAllocatesNothing(t *testing.T) {
	link := clientutils.NewByteLink(clientutils.LinkConfig{Latency: 50 * ms, LossPercent: 10, BitsPerSecond: 1e6}, clientutils.NewRand(1))
	player := newPlayer(40 * ms)
	held := clientutils.NewHeldInputPredictor(0, clientutils.HeldInputConfig[float32]{}, glide, lerp)
	snapshots := clientutils.NewSnapshotBuffer(clientutils.SnapshotConfig[float32]{}, lerp)
	clock := clientutils.NewRenderClock(clientutils.RenderClockConfig{})
	arrivals := clientutils.NewArrivalMonitor(clientutils.ArrivalConfig{})
	sync := clientutils.NewClockSync(clientutils.ClockSyncConfig{})
	var (
		now     time.Duration
		packet  = make([]byte, 100)
		due     [][]byte
		unacked []clientutils.SequencedInput[float32]
	)
	frames := func() {
		for range 200 {
			now += 10 * ms
			link.Send(packet, now)
			due = link.AppendDue(due[:0], now)
			player.Reconcile(1, max(player.Input(1), 5)-5)
			player.Advance(10 * ms)
			unacked = player.AppendUnacked(unacked[:0])
			held.Reconcile(player.Render(), 10*ms)
			snapshots.Record(1, now)
			snapshots.At(now - 15*ms)
			clock.Advance(10 * ms)
			clock.Observe(now)
			arrivals.Observe(now, now)
			sync.Observe(time.Second, now)
		}
	}
	require.Zero(t, testing.AllocsPerRun(1, frames))
}
