package conformance

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/internal/shareddata"
)

// subjects gives, for each trace, the function that runs its "new" op.
var subjects = map[string]subject{
	"ackwindow":     ackWindowOps,
	"cellspace":     cellSpaceOps,
	"crew":          crewOps,
	"digest":        digestOps,
	"grid":          gridOps,
	"history":       historyOps,
	"inputschedule": scheduleOps,
	"link":          linkOps,
	"meter":         meterOps,
	"morton":        mortonOps,
	"oneshot":       oneShotOps,
	"predictor":     predictorOps,
	"priority":      priorityOps,
	"rest":          restOps,
	"roster":        rosterOps,
	"subscription":  subscriptionOps,
	"told":          toldOps,
	"visibility":    visibilityOps,
}

// A subject starts a case. Its ops may include "new", to give that line's answer.
type subject func(setup line) ops

// ops holds a case's operations by name. Each returns its answer, or nil.
type ops map[string]func(line) any

// do makes an operation of a call that has no answer.
func do(call func(line)) func(line) any {
	return func(l line) any { call(l); return nil }
}

// line is one line of any trace: the op, every possible argument, and the answer.
type line struct {
	Op   string
	Want any

	Key, Code, Seq, Seed                        wide
	ID, Index, Viewer, A, B                     uint32
	IDs, Indices, Near                          []uint32
	Generation                                  uint16
	X, Y, Z, Now, Time, Ms, Dt, Value           float64
	Latency, Jitter, Loss, Smoothing            float64
	Cell, Extent, Radius, DX                    float32
	Origin                                      [2]float32
	Points, Adds                                [][]float64
	Capacity, Size, Threshold, Budget, Attempts int
	Rank, Count, Base, Seat, Input, Packet      int
	Costs                                       []int
	Limit                                       *int
	Tick, Amount, N, Ack                        uint64
	Waitlist, Hold, Moving, Lossy               bool
	Ordered, Inside                             bool
	Current                                     tickOrEntries

	MaxLate  uint64  `json:"max_late"`
	MaxEarly uint64  `json:"max_early"`
	RetryMs  float64 `json:"retry_ms"`
}

// wide is a 64-bit argument, written as a number or as a decimal string.
type wide uint64

func (w *wide) UnmarshalJSON(data []byte) error {
	n, err := strconv.ParseUint(strings.Trim(string(data), `"`), 10, 64)
	*w = wide(n)
	return err
}

func decimal(n uint64) string { return strconv.FormatUint(n, 10) }

// tickOrEntries is "current": a tick for a schedule, and a list for a ledger.
type tickOrEntries struct {
	tick    uint64
	entries [][2]int64
}

func (c *tickOrEntries) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return decode(data, &c.entries)
	}
	return decode(data, &c.tick)
}

// replay runs a trace, and returns the first thing wrong with it.
func replay(name string, trace []byte) error {
	start, known := subjects[name]
	if !known {
		return fmt.Errorf("unknown trace %q", name)
	}
	var current ops
	for i, text := range bytes.Split(trace, []byte("\n")) {
		if len(bytes.TrimSpace(text)) == 0 {
			continue
		}
		var l line
		if err := decode(text, &l); err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
		if l.Op == "new" {
			current = start(l)
		}
		var got any
		switch op, known := current[l.Op]; {
		case known:
			got = op(l)
		case current == nil:
			return fmt.Errorf("line %d: op %q comes before any new", i+1, l.Op)
		case l.Op != "new":
			return fmt.Errorf("line %d: unknown op %q", i+1, l.Op)
		}
		if !tolerance(traceTolerance).matches(l.Want, got) {
			return fmt.Errorf("line %d: got %v for %s", i+1, got, text)
		}
	}
	if current == nil {
		return fmt.Errorf("trace %q is empty", name)
	}
	return nil
}

func TestTraces(t *testing.T) {
	dir := os.Getenv("EARSHOT_TRACES")
	if dir == "" {
		dir = shareddata.Path(t, "traces")
	} else if !filepath.IsAbs(dir) {
		dir = filepath.Join("..", "..", dir)
	}
	files, err := os.ReadDir(dir)
	require.NoError(t, err)

	found := false
	for _, file := range files {
		name, isTrace := strings.CutSuffix(file.Name(), ".jsonl")
		if !isTrace {
			continue
		}
		found = true
		t.Run(name, func(t *testing.T) {
			trace, err := os.ReadFile(filepath.Join(dir, file.Name()))
			require.NoError(t, err)
			require.NoError(t, replay(name, trace))
		})
	}
	require.True(t, found, "no *.jsonl file in %s", dir)
}

func TestReplayRefusesWhatItCannotCheck(t *testing.T) {
	const start = `{"op":"new","threshold":1,"want":null}` + "\n"
	const observe = `{"op":"observe","index":1,"moving":false,"want":true}`
	require.NoError(t, replay("rest", []byte(start+observe)))
	require.ErrorContains(t, replay("sleep", []byte(start)), "unknown trace")
	for problem, trace := range map[string]string{
		"is empty":          "\n",
		"before any new":    observe,
		"unknown op":        start + `{"op":"doze","want":null}`,
		"unknown field":     start + `{"op":"wake","gently":true,"want":false}`,
		"line 2: got false": start + `{"op":"at_rest","index":1,"want":true}`,
	} {
		require.ErrorContains(t, replay("rest", []byte(trace)), problem)
	}
}
