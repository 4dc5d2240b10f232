package main

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the scenes' tables in docs/measurements.md")

// checkManual compares a scene's table in the manual with the one it printed.
func checkManual(t *testing.T, name, printed string) {
	t.Helper()
	const path, fence = "../../docs/measurements.md", "```text\n"
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	before, rest, found := strings.Cut(strings.ReplaceAll(string(data), "\r", ""), fence+name+":")
	require.True(t, found, "the manual has no table for %s", name)
	shown, after, _ := strings.Cut(name+":"+rest, "\n```")
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(before+fence+printed+"\n```"+after), 0o644))
		return
	}
	assert.Equal(t, shown, printed, "run: go test ./examples/measurements -update")
}
