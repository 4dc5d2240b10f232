package clientutils_test

import (
	"fmt"
	"time"

	"github.com/earshot-go/earshot/clientutils"
)

func ExamplePredictedPlayer() {
	step := func(x *float32, dx float32) { *x += dx }
	blend := func(a, b, t float32) float32 { return a + (b-a)*t }
	me := clientutils.NewPredictedPlayer(0, clientutils.PlayerConfig[float32]{
		Smoothing: clientutils.Smoothing{Duration: 100 * time.Millisecond},
	}, step, blend)

	first := me.Input(1) // send each input with its number
	me.Input(1)
	fmt.Println("predicted", me.Render())

	// The server says that a wall stopped the first move.
	correction, verdict := me.Reconcile(0, first)
	fmt.Println(verdict, correction.Seen, "->", correction.Settled)

	me.Advance(50 * time.Millisecond)
	fmt.Println("drawn", me.Render(), "logical", me.Logical())
	// Output:
	// predicted 2
	// accepted 2 -> 1
	// drawn 1.5 logical 1
}

func ExampleHeldInputPredictor() {
	integrate := func(x *float32, speed float32, dt time.Duration) { *x += speed * float32(dt.Seconds()) }
	blend := func(a, b, t float32) float32 { return a + (b-a)*t }
	me := clientutils.NewHeldInputPredictor(0, clientutils.HeldInputConfig[float32]{}, integrate, blend)

	me.Hold(10)
	me.Advance(time.Second)
	// The server had the player at 5 a tenth of a second ago, so at 6 by now.
	correction := me.Reconcile(5, 100*time.Millisecond)
	fmt.Println(correction.Seen, "->", correction.Settled)
	// Output: 10 -> 9
}

func ExampleFixedTimestep() {
	ticker := clientutils.NewFixedTimestep(clientutils.TimestepConfig{Step: clientutils.StepForRate(50)})
	for _, frame := range []time.Duration{15 * time.Millisecond, 35 * time.Millisecond} {
		fmt.Println(ticker.Advance(frame), "steps, alpha", ticker.Alpha())
	}
	// Output:
	// 0 steps, alpha 0.75
	// 2 steps, alpha 0.5
}

func ExampleCorrectionMonitor() {
	monitor := clientutils.NewCorrectionMonitor(clientutils.CorrectionConfig{})
	for i := range 100 {
		monitor.Observe(float32(i%3) / 10)
	}
	fmt.Println(monitor.Observe(0.3), monitor.Observe(2))
	// Output: false true
}

// Draw another player between snapshots, as far behind as the link requires.
func ExampleRenderClock() {
	const frame = 10 * time.Millisecond
	blend := func(a, b, t float32) float32 { return a + (b-a)*t }
	other := clientutils.NewSnapshotBuffer(clientutils.SnapshotConfig[float32]{}, blend)
	clock := clientutils.NewRenderClock(clientutils.RenderClockConfig{Delay: 100 * time.Millisecond})
	arrivals := clientutils.NewArrivalMonitor(clientutils.ArrivalConfig{})

	for serverTime := time.Duration(0); serverTime <= 2020*time.Millisecond; serverTime += frame {
		clock.Advance(frame)
		if serverTime%(5*frame) == 0 { // a snapshot arrives
			other.Record(float32(serverTime.Seconds()), serverTime)
			clock.Observe(serverTime)
			now, _ := clock.Now()
			arrivals.Observe(serverTime, now)
		}
		if delay, ok := arrivals.Delay(); ok {
			clock.SlewDelay(delay)
		}
	}

	at, _ := clock.Target()
	x, _ := other.At(at)
	fmt.Printf("%v behind, x=%.2f\n", clock.Delay(), x)
	// Output: 50ms behind, x=1.97
}

func ExampleClockSync() {
	sync := clientutils.NewClockSync(clientutils.ClockSyncConfig{})
	rtt := clientutils.NewRTTEstimator(clientutils.RTTConfig{})

	sent, stamped, answered := time.Second, time.Minute, 1080*time.Millisecond
	sync.ObserveExchange(sent, stamped, answered)
	rtt.Observe(answered - sent)

	serverTime, _ := sync.ServerTime(answered)
	fmt.Println(rtt.Stats().RTT, serverTime)
	// Output: 80ms 1m0.04s
}

func ExampleLink() {
	link := clientutils.NewLink[int](clientutils.LinkConfig{
		Latency:     50 * time.Millisecond,
		Jitter:      40 * time.Millisecond,
		Reorder:     true,
		LossPercent: 20,
	}, clientutils.NewRand(2))

	for packet := range 10 {
		link.Send(packet, time.Duration(packet)*10*time.Millisecond)
	}
	fmt.Println(link.AppendDue(nil, time.Second), "lost", link.Stats().Lost)
	// Output: [0 1 3 2 4 5 7 6 9] lost 1
}
