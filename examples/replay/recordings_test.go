package main

import (
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/earshot-go/earshot/internal/shareddata"
)

var full = flag.Bool("full", false, "replay the recordings to all 50 viewers, which takes about a minute")

// needSpeed skips a long replay where it would take minutes, unless -full asks for it.
func needSpeed(t *testing.T) {
	info, ok := debug.ReadBuildInfo()
	race := ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	if !*full && (testing.Short() || race || runtime.GOARCH == "wasm") {
		t.Skip("a long replay")
	}
}

func TestRecordingsConvergeWithinTheirLimits(t *testing.T) {
	needSpeed(t)
	for _, recording := range []struct {
		name              string
		entities, viewers int
	}{{"corridor", 187, 10}, {"station", 1126, 4}} {
		path := shareddata.Path(t, "recordings/"+recording.name+".csv")
		if *full {
			recording.viewers = 50
		}
		for _, budget := range []int{256000, 16000} {
			for _, loss := range []string{"0", "10", "25", "50"} {
				t.Run(fmt.Sprintf("%s/budget=%d/loss=%s", recording.name, budget, loss), func(t *testing.T) {
					got := figures(t, "", path, "-viewers", strconv.Itoa(recording.viewers),
						"-budget", strconv.Itoa(budget), "-loss", loss, "-jitter", "100ms", "-dup", "5")
					t.Log(got)
					assert.Subset(t, got, map[string]float64{"entities": float64(recording.entities), "ghosts": 0, "missing": 0, "stale": 0})
					assert.Positive(t, got["held"])
					assert.LessOrEqual(t, got["max_packet_bytes"], 1200.0)
					assert.LessOrEqual(t, got["peak_kbit"], float64(budget)/1000)
					if wait := got["worst_wait_ticks"]; !*full || budget == 16000 || loss == "0" || loss == "10" {
						assert.Equal(t, budget == 16000, wait > 0, "only the tight budget should bind")
					} else {
						assert.Less(t, wait, 30.0, "heavy loss with jitter may set off a short trial of a lower rate")
					}
				})
			}
		}
	}
}

func TestAnUpdateInTheCorridorIsCheap(t *testing.T) {
	needSpeed(t)
	path := shareddata.Path(t, "recordings/corridor.csv")
	for loss, most := range map[string]float64{"0": 13, "25": 16} {
		got := figures(t, "", path, "-rate", "16", "-radius", "5", "-loss", loss)["bits_per_update"]
		t.Logf("%s%% loss: %.2f bits", loss, got)
		assert.Positive(t, got)
		assert.LessOrEqual(t, got, most)
	}
}
