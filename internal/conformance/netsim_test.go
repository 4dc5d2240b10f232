package conformance

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
)

func TestVectorsNetSim(t *testing.T) {
	replayVectors(t, "net_sim", map[string]func(vector){
		"rng_seed_42":                     evenSeedVector,
		"rng_seed_deadbeef_up_to_u32_max": wideDrawVector,
		"lossy_link":                      lossyLinkVector,
		"ordered_link":                    func(v vector) { jitteryLinkVector(v, false) },
		"unordered_link":                  func(v vector) { jitteryLinkVector(v, true) },
	}, nil)
}

// This vector rests on a quirk that Earshot corrects: the reference treats seed
// 42 as 43. So 43 must give the recorded numbers, and 42 must not.
func evenSeedVector(v vector) {
	rng := clientutils.NewRand(43)
	for _, draw := range v.items() {
		draw.has(object{"up_to_1000": rng.UpTo(1000)})
		draw.has(object{"unit": rng.Unit()})
	}
	require.NotEqual(v.t, clientutils.NewRand(43).Uint64(), clientutils.NewRand(42).Uint64())
}

func wideDrawVector(v vector) {
	rng := clientutils.NewRand(0xDEADBEEF)
	for _, draw := range v.items() {
		draw.is(rng.UpTo(math.MaxUint32))
	}
}

// delivered sends n numbered packets, one in each interval, and returns what arrives.
func delivered(v vector, cfg clientutils.LinkConfig, n int, interval time.Duration) []int {
	cfg.Latency = v.millis("latency_ms")
	link := clientutils.NewLink[int](cfg, clientutils.NewRand(v.uint64("seed")))
	for packet := range n {
		link.Send(packet, time.Duration(packet)*interval)
	}
	return link.AppendDue(nil, time.Hour)
}

func lossyLinkVector(v vector) {
	v.has(object{"survived": delivered(v, clientutils.LinkConfig{LossPercent: v.float("loss_pct")}, v.int("sent"), 0)})
}

// The vector does not state the time between sends; 16 ms reproduces it.
func jitteryLinkVector(v vector, reorder bool) {
	cfg := clientutils.LinkConfig{Jitter: v.millis("jitter_ms"), Reorder: reorder}
	v.has(object{"delivery": delivered(v, cfg, len(v.each("delivery")), 16*time.Millisecond)})
}
