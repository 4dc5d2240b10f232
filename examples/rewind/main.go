// Rewind judges shots against the world as the shooter saw it.
//
// A target runs along a line. The shooter draws it 130 ms in the past and aims
// at what is drawn, so against the present every shot misses. The server keeps a
// short history and rewinds to the instant that each shot names.
//
//	go run ./examples/rewind
package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"time"

	"github.com/earshot-go/earshot/history"
)

const (
	step        = 20 * time.Millisecond
	lag         = 130 * time.Millisecond // render delay plus the round trip
	maxRewind   = 200 * time.Millisecond
	respawnTick = 31
	speed       = 1 // units a tick
	radius      = 0.5
	target      = "runner"
)

// shot is what a client sends: where it aimed, and the instant it was drawing.
type shot struct {
	note string
	aim  float32
	seen time.Duration
}

// arrivals holds the shots by the tick on which they reach the server.
var arrivals = map[int]shot{
	20: {"aimed at the runner as drawn", 13.5, 20*step - lag},
	22: {"aimed wide", 12, 22*step - lag},
	25: {"claims to have seen the distant past", 2, 2 * step},
	37: {"aimed half way along the respawn's jump", 65, 37*step - lag},
}

func main() { run(os.Stdout) }

func run(w io.Writer) {
	// The capacity is the policy: nobody can rewind past what is kept.
	past := history.New[string](history.Config{Capacity: int(maxRewind/step) + 1}, lerp)

	var x float32
	for tick := 1; tick <= 40; tick++ {
		now := time.Duration(tick) * step
		if tick == respawnTick {
			x = 100
			past.RecordTeleport(target, x, now)
		} else {
			x += speed
			past.Record(target, x, now)
		}

		if s, ok := arrivals[tick]; ok {
			fmt.Fprintf(w, "%v: shot at x=%v, %s\n", now, s.aim, s.note)
			fmt.Fprintf(w, "  against the present: %s\n", hitTest(s.aim, x))
			fmt.Fprintf(w, "  rewound to %v: %s\n", s.seen, judge(past, s))
		}
	}
}

// judge uses Within, not At, which would quietly clamp to the oldest sample.
func judge(past *history.Buffer[string, float32], s shot) string {
	x, ok := past.Within(target, s.seen)
	if !ok {
		oldest, _ := past.OldestTime(target)
		return fmt.Sprintf("refused, history starts at %v", oldest)
	}
	return hitTest(s.aim, x)
}

func hitTest(aim, x float32) string {
	if math.Abs(float64(aim-x)) <= radius {
		return fmt.Sprintf("HIT, runner at x=%v", x)
	}
	return fmt.Sprintf("miss, runner at x=%v", x)
}

func lerp(a, b, t float32) float32 { return a + (b-a)*t }
