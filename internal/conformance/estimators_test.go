package conformance

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
)

func TestVectorsEstimators(t *testing.T) {
	replayVectors(t, "estimators", map[string]func(vector){
		"arrival_monitor":                arrivalVector,
		"clock_sync":                     clockSyncVector,
		"correction_monitor":             correctionVector,
		"rtt_estimator":                  rttVector,
		"rtt_pong_stamped_after_arrival": earlyPongVector,
	}, map[string]string{"scalar_kalman": "Earshot has no such type"})
}

func arrivalVector(v vector) {
	// The reference allows for one deviation; Earshot's default is two.
	monitor := clientutils.NewArrivalMonitor(clientutils.ArrivalConfig{Alpha: v.float("smoothing"), Deviations: 1})
	for _, step := range v.each("steps") {
		monitor.Observe(step.millis("stamp"), step.millis("recv"))
		delay, warm := monitor.Delay()
		s := monitor.Stats()
		step.has(object{
			"interval_ms": inMillis(s.Interval), "jitter_ms": inMillis(s.Jitter), "lateness_ms": inMillis(s.Lateness),
			"needed_delay_ms": inMillis(delay), "warmed_up": warm,
		})
	}
}

func clockSyncVector(v vector) {
	sync := clientutils.NewClockSync(clientutils.ClockSyncConfig{Window: v.int("window")})
	for _, step := range v.each("steps") {
		now := step.millis("local_ms")
		sync.Observe(step.millis("offset_ms"), now)
		offset, _ := sync.Offset(now)
		serverTime, _ := sync.ServerTime(now)
		step.has(object{
			"offset_at_local": inMillis(offset), "server_time_at_local": inMillis(serverTime),
			"skew": sync.Skew(), "samples": sync.Len(), "ready": sync.Len() >= 2,
		})
	}
}

// The vector states only its last samples. Those before repeat the pattern that
// they show: 10, 10.2, 10.4, 10.6, 10.8.
func correctionVector(v vector) {
	monitor := clientutils.NewCorrectionMonitor(clientutils.CorrectionConfig{Floor: v.float32("floor"), WarmUp: v.int("warmup")})
	tail := v.each("tail")
	for i := range tail[0].int("index") {
		require.False(v.t, monitor.Observe(10+float32(i%5)/5))
	}
	for _, step := range tail {
		flagged := monitor.Observe(step.float32("magnitude"))
		s := monitor.Stats()
		step.has(object{"flagged": flagged, "norm": s.Mean, "threshold": s.Threshold, "band": s.Threshold - s.Mean, "peak": s.Peak})
	}
	v.has(object{"samples": monitor.Stats().Samples, "outliers": monitor.Stats().Outliers})
}

func rttVector(v vector) {
	rtt := clientutils.NewRTTEstimator(clientutils.RTTConfig{Alpha: v.float("alpha")})
	for _, step := range v.each("steps") {
		rtt.Observe(step.millis("sample_ms"))
		s := rtt.Stats()
		step.has(object{
			"rtt_ms": inMillis(s.RTT), "one_way_ms": inMillis(s.OneWay),
			"min_rtt_ms": inMillis(s.Min), "jitter_ms": inMillis(s.Jitter),
		})
	}
}

// The reference takes a negative round trip as a sample of zero. Earshot refuses
// it, lest it pin the minimum, and with no other sample reads zero here too.
func earlyPongVector(v vector) {
	rtt := clientutils.NewRTTEstimator(clientutils.RTTConfig{})
	require.False(v.t, rtt.Observe(v.millis("now_ms")-v.millis("origin_ms")))
	v.has(object{"rtt_ms": inMillis(rtt.Stats().RTT)})
}
