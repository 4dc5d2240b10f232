package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/predict/internal/game"
	"github.com/earshot-go/earshot/examples/predict/internal/golden"
)

func TestOutput(t *testing.T) {
	golden.Check(t, "smoothed", run, `
t=340ms  drawn x=3.00  logical x=3.00
t=350ms  drawn x=3.50  logical x=3.50
t=360ms  correction after #4: x=3.50 -> x=1.50
t=360ms  drawn x=3.00  logical x=1.50
t=370ms  drawn x=2.50  logical x=1.50
t=380ms  drawn x=2.00  logical x=1.50
t=390ms  drawn x=1.50  logical x=1.50
t=400ms  drawn x=2.00  logical x=2.00
t=410ms  drawn x=2.00  logical x=2.00
t=420ms  drawn x=2.00  logical x=2.00
`)
}

func TestLostInputsCauseTwoCorrections(t *testing.T) {
	corrections := func(lossPercent float64) string {
		var out strings.Builder
		play(&out, game.Config{UplinkLossPercent: lossPercent}, 2*time.Second, time.Hour)
		return out.String()
	}
	require.Empty(t, corrections(0))
	require.Equal(t, `t=260ms  correction after #2: x=2.50 -> x=2.00
t=1860ms  correction after #34: x=18.00 -> x=17.50
`, corrections(10))
}
