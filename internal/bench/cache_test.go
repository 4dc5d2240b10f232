package bench

import (
	"bytes"
	"encoding/gob"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var cacheDir = flag.String("cache", "", "a folder that keeps BenchmarkLive's first runs, each used for as long as the server's packets stay the same")

// firstRuns holds the first runs that this process has played, by file name.
var firstRuns = map[string]firstRun{}

// measureLive times a second run, and plays the first only if none is kept.
func measureLive(tb testing.TB, w workload, ticks int) liveResult {
	name := fmt.Sprintf("%s-%d.gob", strings.ReplaceAll(w.String(), "/", "-"), ticks)
	if firstRuns[name] == nil {
		if kept, ok := loadFirstRun(name); ok {
			if r, err := secondRun(w, kept); err == nil {
				return r
			}
		}
		firstRuns[name] = playFirstRun(tb, w, ticks)
		require.NoError(tb, saveFirstRun(name, firstRuns[name]))
		debug.FreeOSMemory() // now, and not in the background of the timed ticks
	}
	r, err := secondRun(w, firstRuns[name])
	require.NoError(tb, err)
	return r
}

func loadFirstRun(name string) (run firstRun, ok bool) {
	if *cacheDir == "" {
		return nil, false
	}
	data, err := os.ReadFile(filepath.Join(*cacheDir, name))
	if err != nil {
		return nil, false
	}
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&run)
	return run, err == nil
}

func saveFirstRun(name string, run firstRun) error {
	if *cacheDir == "" {
		return nil
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(run); err != nil {
		return err
	}
	if err := os.MkdirAll(*cacheDir, 0o750); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(*cacheDir, name), data.Bytes(), 0o600)
}
