package main

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// measure runs a scene, checks that the manual shows what it prints, and returns a
// look-up of its figures.
func measure(t *testing.T, name string) func(key string) float64 {
	t.Helper()
	chosen, err := choose(name)
	require.NoError(t, err)
	r := report{scene: chosen[0], figures: map[string]float64{}}
	require.NoError(t, r.scene.run(&r))

	var printed strings.Builder
	require.NoError(t, r.print(&printed))
	checkManual(t, name, strings.TrimSpace(printed.String()))

	return func(key string) float64 {
		t.Helper()
		require.Contains(t, r.figures, name+"_"+key)
		return r.figures[name+"_"+key]
	}
}

func TestVolume(t *testing.T) {
	f := measure(t, "volume")
	assert.InDelta(t, 7.1, f("ratio"), 0.05)
	assert.InDelta(t, 59.35, f("returned_flat"), 0.0051)
	assert.InDelta(t, 8.41, f("returned_flatband"), 0.0051)
	assert.InDelta(t, 1, f("control_ratio"), 0.005)
	assert.Zero(t, f("missed")+f("control_missed"))
}

func TestTower(t *testing.T) {
	f := measure(t, "tower")
	assert.InDelta(t, 2.7, f("ratio"), 0.05)
	assert.InDelta(t, 0.72, f("discarded"), 0.005)
	assert.InDelta(t, 1, f("control_ratio"), 0.005)
	assert.Zero(t, f("wrong")+f("control_wrong"))
}

func TestCubes(t *testing.T) {
	f := measure(t, "cubes")
	assert.Greater(t, f("mbit_unbudgeted"), 4.0)
	assert.InDelta(t, 0.253, f("mbit_budgeted"), 0.003, "the baseline uses all of its budget")
	for _, key := range []string{"absolute", "delta", "acked", "replicate", "absolute_lossy", "acked_lossy", "replicate_lossy", "pose_lossy"} {
		assert.LessOrEqual(t, f("peak_mbit_"+key), 0.256, key)
	}

	assert.GreaterOrEqual(t, f("per_tick_delta"), 4*f("per_tick_absolute"))
	assertAscending(t, f, "per_tick_", "absolute", "acked_lossy", "acked", "delta")

	assert.LessOrEqual(t, f("error_replicate"), f("error_absolute")/2)
	assert.Greater(t, f("error_absolute"), f("error_absolute_clean"), "the link really loses packets")
	assert.Less(t, f("extrapolated_absolute"), f("error_absolute"), "the velocities are of use")
	assert.Less(t, f("extrapolated_replicate"), f("extrapolated_absolute"))
	assert.Zero(t, f("stale_unbudgeted_clean"))
}

func TestIslands(t *testing.T) {
	f := measure(t, "islands")
	assert.Greater(t, f("moved"), 20.0)
	assert.Less(t, f("awake_island"), 901/2.0, "most cubes are at rest")
	assert.Greater(t, f("awake_island"), 1.5*f("awake_body"))
	assert.InEpsilon(t, f("moved"), f("awake_body"), 0.3)
	assert.Less(t, f("crept"), f("moved")/20)
}

func TestAttractors(t *testing.T) {
	f := measure(t, "attractors")
	assertAscending(t, f, "kib_", "culled", "theta_12", "theta_08", "theta_05", "theta_03", "all")
	assertAscending(t, f, "error_", "all", "theta_03", "theta_05", "theta_08", "theta_12")
	assertAscending(t, f, "error_", "theta_05", "culled", "theta_12")
	assertAscending(t, f, "near_error_", "all", "theta_03", "theta_05", "theta_08", "theta_12", "culled")
}

func TestCorpses(t *testing.T) {
	f := measure(t, "corpses")
	assert.Greater(t, f("held_naive"), 100.0)
	assert.Greater(t, f("error_naive"), 50.0)
	assert.Positive(t, f("mismatches_naive"))
	for _, key := range []string{"acked", "control"} {
		assert.Less(t, f("held_"+key), 10.0, key)
		assert.Less(t, f("error_"+key), 0.5, key)
		assert.Zero(t, f("mismatches_"+key), key)
	}
	assert.InDelta(t, 3, f("bytes_acked")/f("bytes_naive"), 1)
}

func assertAscending(t *testing.T, f func(string) float64, prefix string, keys ...string) {
	t.Helper()
	for i, key := range keys[1:] {
		assert.Less(t, f(prefix+keys[i]), f(prefix+key), "%s: %s against %s", prefix, keys[i], key)
	}
}

func TestOneSceneAsJSONOrText(t *testing.T) {
	var out bytes.Buffer
	require.NoError(t, run(&out, "tower", true))
	var figures map[string]float64
	require.NoError(t, json.Unmarshal(out.Bytes(), &figures))
	assert.InDelta(t, 0.72, figures["tower_discarded"], 0.005)
	assert.NotContains(t, figures, "volume_ratio")

	out.Reset()
	require.NoError(t, run(&out, "tower", false))
	assert.Regexp(t, `^tower: (?s:.*)2\.67x +72%`, out.String())
}

func TestChoosingScenes(t *testing.T) {
	all, err := choose("")
	require.NoError(t, err)
	assert.Len(t, all, 6)

	var out bytes.Buffer
	require.ErrorContains(t, run(&out, "towers", false), `no scene is called "towers": choose from volume, tower,`)
	assert.Zero(t, out.Len())
}
