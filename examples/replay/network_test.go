package main

import (
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
)

func linkOf(t *testing.T, args ...string) clientutils.LinkConfig {
	opt, err := parseOptions(args, io.Discard)
	require.NoError(t, err)
	return opt.network.config(opt.overhead)
}

func TestAPresetSetsTheFlagsThatAreNotGiven(t *testing.T) {
	for _, name := range clientutils.LinkPresetNames() {
		want, err := clientutils.LinkPreset(name)
		require.NoError(t, err)
		assert.Equal(t, want, linkOf(t, "-link", name))

		want.LossPercent, want.OverheadBytes, want.StallLength, want.StallEvery = 0, 48, 0, 0
		want.OutageLength, want.OutageEvery = time.Second, time.Minute
		assert.Equal(t, want, linkOf(t, "-loss", "0", "-link", name, "-overhead", "48", "-stall", "0", "-outage", "1s/1m"))
	}
}

func TestEachLinkFlagReachesTheRun(t *testing.T) {
	args := []string{"-", "-viewers", "1", "-settle", "20s"}
	plain := figures(t, passing, args...)
	for shown, flags := range map[string][]string{
		"0.800 kbit/s, a queue of 100 bytes": {"-bandwidth", "800", "-queue", "100"},
		"stalls 500ms/1s":                    {"-stall", "500ms/1s"},
		"outages 500ms/1s":                   {"-outage", "500ms/1s"},
		"weak-mobile: 80ms each way":         {"-link", "weak-mobile"},
	} {
		flags = append(flags, args...)
		assert.NotEqual(t, plain, figures(t, passing, flags...), shown)
		_, stdout, _ := execute(passing, flags...)
		assert.Contains(t, stdout, shown)
	}
	_, stdout, _ := execute(passing, args...)
	assert.Contains(t, stdout, "Link     50ms each way, 0s jitter, 0% loss, 0% duplicated\n")
}
