package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// turning has players that stand still and look about, and end at awkward angles.
func turning() string {
	file := "time id x y yaw pitch\n"
	for id, last := range []float64{0, 180, -180, 179.99999, 45, -135, 359.9, 720.5, 123.456} {
		file += fmt.Sprintf("0 %d %d 0 -100 30\n2 %d %d 0 %v %v\n", id, id, id, id, last, -last/2)
	}
	return file
}

func TestAnglesArriveInEveryWidthAndFormat(t *testing.T) {
	for _, format := range []string{"1", "2"} {
		args := []string{"-", "-viewers", "2", "-settle", "2s", "-loss", "10", "-format", format}
		still := figures(t, turning(), args...)
		for bits := minAngleBits; bits <= maxAngleBits; bits++ {
			got := figures(t, turning(), append(args, "-angle-bits", strconv.Itoa(bits))...)
			assert.Subset(t, got, map[string]float64{"held": 18, "stale": 0}, "%d bits", bits)
			assert.Greater(t, got["updates"], still["updates"], "%d bits", bits)
			assert.InEpsilon(t, 1.5, got["broadcast_kbit"]/still["broadcast_kbit"], 1e-4)
		}
	}
}

func TestTheCheckCatchesAnAngleOneStepOut(t *testing.T) {
	for _, bits := range []int{minAngleBits, 16, maxAngleBits} {
		opt, err := parseOptions([]string{"-", "-viewers", "1", "-angle-bits", strconv.Itoa(bits)}, nil)
		require.NoError(t, err)
		log, err := load(opt, strings.NewReader(turning()), nil)
		require.NoError(t, err)
		s, err := newSimulation(log, opt)
		require.NoError(t, err)
		require.NoError(t, s.run(new(progress)))
		held, _ := s.bodies.Get(s.clients[0].replica, s.world.actors[4].key)
		assert.InDelta(t, math.Pi/4, held.Yaw, math.Ldexp(math.Pi, -bits)+1e-6)
		assert.Zero(t, s.check().Stale)
		s.world.actors[0].state.Pitch = s.world.angle(math.Ldexp(360, -bits))
		assert.Equal(t, 1, s.check().Stale)
	}
}

func TestFormatTwoSendsLessOfTheSameCrowd(t *testing.T) {
	args := []string{"-viewers", "2", "-rate", "10", "-angle-bits", "10"}
	one, two := figures(t, "", args...), figures(t, "", append(args, "-format", "2")...)
	assert.Equal(t, one["held"], two["held"])
	assert.Less(t, two["bits_per_update"], one["bits_per_update"])

	_, table, _ := execute(turning(), "-", "-format", "2", "-angle-bits", "12")
	assert.Contains(t, table, "precision 0.01, 12-bit angles, format 2\n")
	_, table, _ = execute(turning(), "-")
	assert.Contains(t, table, "precision 0.01\n")
}
