package main

import (
	"flag"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "redraw the manual's picture")

func TestTheManualShowsThisRun(t *testing.T) {
	const name = "../../docs/congestion.svg"
	points, err := simulate()
	require.NoError(t, err)
	picture := draw(points)
	if *update {
		require.NoError(t, os.WriteFile(name, picture, 0o600))
	}
	shown, err := os.ReadFile(name)
	require.NoError(t, err)
	require.Equal(t, string(shown), string(picture), "run this test with -update")
}
