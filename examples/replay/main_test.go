package main

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/replay/internal/movement"
)

// passing has 2 walk past 1 and out of its sight, 3 stand at the edge of it, and 4
// appear far away.
const passing = `time,id,x,y
0,1,0,0
4,1,0,0
0,2,-40,0
4,2,40,0
0,3,12,16
4,3,12,16
2,4,500,0
4,4,500,1
`

func execute(file string, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = run(args, strings.NewReader(file), &out, &errs)
	return status, out.String(), errs.String()
}

// figures runs the program, which must succeed, and returns all its keys but the timing.
func figures(t *testing.T, file string, args ...string) map[string]float64 {
	t.Helper()
	status, stdout, stderr := execute(file, append(args, "-json")...)
	require.Zero(t, status, stderr)
	var got map[string]float64
	require.NoError(t, json.Unmarshal([]byte(stdout), &got))
	require.Contains(t, got, "tick_us")
	delete(got, "tick_us")
	return got
}

func TestFiguresOfAKnownScene(t *testing.T) {
	got := figures(t, passing, "-", "-viewers", "1", "-rate", "10")
	assert.Subset(t, got, map[string]float64{
		"entities": 4, "ticks": 41, "viewers": 1, "entered": 3, "left": 1, "held": 2,
		"ghosts": 0, "missing": 0, "stale": 0, "mean_error": 0, "worst_wait_ticks": 0,
	})
	assert.InDelta(t, (3*41+21)*128*10/41e3, got["broadcast_kbit"], 1e-4)
	for _, key := range []string{"kbit_per_viewer", "peak_kbit", "bits_per_update", "max_packet_bytes"} {
		assert.Positive(t, got[key], key)
	}
	wrapped := figures(t, passing, "-", "-viewers", "1", "-rate", "10", "-overhead", "28")
	assert.Equal(t, got["max_packet_bytes"]+28, wrapped["max_packet_bytes"])
}

func TestSpareViewersDoNotDiluteTheMeans(t *testing.T) {
	enough, spare := figures(t, passing, "-", "-viewers", "4"), figures(t, passing, "-")
	assert.Equal(t, enough["kbit_per_viewer"], spare["kbit_per_viewer"])
	assert.Subset(t, spare, map[string]float64{"viewers": 50, "idle_viewers": 46})
}

func TestHeightCountsTowardsDistance(t *testing.T) {
	const floors = "t,id,x,y,z\n0,1,0,0,0\n0,2,0,19,0\n0,3,0,0,19\n0,4,0,15,15\n0,5,0,0,21\n"
	assert.EqualValues(t, 3, figures(t, floors, "-", "-viewers", "1")["held"])
	assert.EqualValues(t, 5, figures(t, floors, "-", "-viewers", "1", "-radius", "inf")["held"])
	assert.EqualValues(t, 1, figures(t, floors, "-", "-viewers", "1", "-radius", "0")["held"])
}

func TestMeanErrorIsRoundingAloneOnAnAmpleLink(t *testing.T) {
	got := figures(t, "t,id,x,y\n0,1,0.3,0.4\n2,1,10.3,0.4\n", "-", "-precision", "1", "-rate", "5", "-latency", "400ms")
	assert.InDelta(t, 0.5, got["mean_error"], 1e-6)
}

func TestMapCoordinatesAndEpochTimesLoseNothing(t *testing.T) {
	shifted := func(time, x, y float64) string {
		file := "time,id,x,y\n"
		for _, track := range movement.Crowd(3).Tracks[:60] {
			for _, s := range track.Samples[:12] {
				file += fmt.Sprintf("%.2f,%s,%.3f,%.3f\n", s.Time*0.4+time, track.ID, s.X+x, s.Y+y)
			}
		}
		return file
	}
	assert.Equal(t, figures(t, shifted(0, 0, 0), "-"), figures(t, shifted(1772625600.37, 583000, -9507000), "-"))
}

func TestTheBuiltInCrowdRepeatsAndSurvivesABadLink(t *testing.T) {
	args := []string{"-viewers", "4", "-rate", "10", "-loss", "25%", "-jitter", "300ms", "-dup", "5", "-budget", "4000", "-mtu", "60", "-settle", "20s"}
	got := figures(t, "", args...)
	assert.Equal(t, got, figures(t, "", args...))
	assert.Equal(t, got["held"], got["entered"]-got["left"])
	assert.Positive(t, got["worst_wait_ticks"])
	assert.Greater(t, got["mean_error"], 0.01)
	assert.InDelta(t, 3.5, got["peak_kbit"], 0.5)
	assert.LessOrEqual(t, got["max_packet_bytes"], 60.0)
}

func TestAMismatchExitsWithOne(t *testing.T) {
	status, stdout, stderr := execute(passing, "-", "-viewers", "1", "-loss", "100")
	assert.Equal(t, 1, status)
	assert.Contains(t, stdout, "FAILED against brute force: 0 ghosts, 2 missing, 0 stale")
	assert.Contains(t, stderr, "the check failed")
	status, stdout, stderr = execute(passing, "-", "-viewers", "1")
	assert.Zero(t, status)
	assert.Contains(t, stdout, "passed against brute force")
	assert.Empty(t, stderr)
}

func TestBadFlagsAndFilesExitWithTwo(t *testing.T) {
	dir := t.TempDir()
	log, huge := filepath.Join(dir, "log.csv"), filepath.Join(dir, "huge.csv")
	require.NoError(t, os.WriteFile(log, []byte(passing), 0o600))
	require.NoError(t, os.WriteFile(huge, nil, 0o600))
	require.NoError(t, os.Truncate(huge, movement.MaxBytes+1))
	for want, args := range map[string][]string{
		"-viewers is 0":           {"-viewers", "0"},
		"-radius is NaN":          {"-radius", "NaN"},
		"-format is 3":            {"-format", "3"},
		"-angle-bits is 1":        {"-angle-bits", "1"},
		"-angle-bits is 25":       {"-angle-bits", "25"},
		"no yaw or pitch column":  {log, "-angle-bits", "8"},
		"-rate is 0":              {"-rate", "0"},
		"-loss is 101%":           {"-loss", "101"},
		"want a percentage":       {"-dup", "some"},
		"such as 50ms":            {"-latency", "50"},
		"must be one of crowded":  {"-link", "pigeon"},
		"such as 300ms/10s":       {"-stall", "300ms"},
		"-bandwidth is -1":        {"-bandwidth", "-1"},
		"-settle is -1s":          {"-settle", "-1s"},
		"-mtu 5 is too small":     {log, "-mtu", "5"},
		"-budget 16 is too small": {log, "-budget", "16"},
		"use -precision 5e-05":    {log, "-precision", "1e-6"},
		"-help lists":             {"-speed", "2"},
		"one movement file":       {log, log},
		"name is empty":           {""},
		"absent.csv: ":            {filepath.Join(dir, "absent.csv")},
		"is a folder":             {dir},
		"limit of 1 GiB":          {huge},
		"would overwrite":         {"-svg", log},
		"no folder":               {"-svg", filepath.Join(dir, "absent", "a.svg")},
		"name the file to write":  {"-svg", "-json"},
		"line 2 to line 3 span":   {"-"},
	} {
		status, stdout, stderr := execute("t,id,x,y\n0,1,0,0\n1772625600,1,0,0\n", args...)
		assert.Equal(t, 2, status, want)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, want)
	}
}

func TestHelpListsTheFlags(t *testing.T) {
	status, stdout, _ := execute("", "-h")
	assert.Zero(t, status)
	assert.Contains(t, stdout, "delay one way (default 50ms)")
}

// elements parses a picture, and returns how often each element occurs and all its text.
func elements(t *testing.T, path string) (counts map[string]int, text string) {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NotRegexp(t, `NaN|Inf|%!`, string(data))
	counts = map[string]int{}
	for d := xml.NewDecoder(strings.NewReader(string(data))); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return counts, text
		}
		require.NoError(t, err)
		switch token := token.(type) {
		case xml.StartElement:
			counts[token.Name.Local]++
		case xml.CharData:
			text += string(token)
		}
	}
}

func TestThePictureKeepsNamesAsText(t *testing.T) {
	dir := t.TempDir()
	log, svg := filepath.Join(dir, "R&D 100%.csv"), filepath.Join(dir, "view.svg")
	require.NoError(t, os.WriteFile(log, []byte(strings.ReplaceAll(passing, ",3,", ",</title><script>\x01&,")), 0o600))
	figures(t, "", log, "-svg", svg)
	counts, text := elements(t, svg)
	assert.Zero(t, counts["script"])
	for _, want := range []string{"</title><script>", "R&D 100%.csv", "3 in sight", "3 held"} {
		assert.Contains(t, text, want)
	}

	figures(t, "t,id,x,y\n0,1,0,0\n", "-", "-svg", svg, "-radius", "0")
	_, text = elements(t, svg)
	assert.Contains(t, text, "1 held")
	execute(passing, "-", "-svg", svg, "-loss", "100", "-settle", "0")
	_, text = elements(t, svg)
	assert.Contains(t, text, "nothing to draw")
}
