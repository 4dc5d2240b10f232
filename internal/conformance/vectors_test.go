package conformance

import (
	"encoding/json"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/internal/shareddata"
)

// vector is a place in a file of vectors. Asking for what is not there fails the test.
type vector struct {
	t      *testing.T
	path   string
	value  any
	within tolerance
}

// replayVectors runs each section of a file as a subtest. Every section must
// have a function, or be named in omitted with the reason.
func replayVectors(t *testing.T, file string, sections map[string]func(vector), omitted map[string]string) {
	data, err := os.ReadFile(shareddata.Path(t, "vectors/vectors_"+file+".json"))
	require.NoError(t, err)
	var all object
	require.NoError(t, decode(data, &all))
	root := vector{t: t, value: all}
	absolute, relative := root.float("tolerance"), root.float("rel_tolerance")
	root.within = func(want float64) float64 { return absolute + relative*math.Abs(want) }

	for _, name := range slices.Sorted(maps.Keys(sections)) {
		t.Run(name, func(t *testing.T) {
			root := root
			root.t = t
			sections[name](root.field(name))
		})
	}
	for name := range all {
		if reason, ok := omitted[name]; ok {
			t.Logf("%s is not replayed: %s", name, reason)
		} else if !slices.Contains([]string{"note", "tolerance", "rel_tolerance"}, name) {
			require.Contains(t, sections, name, "unknown section")
		}
	}
}

func (v vector) field(name string) vector {
	v.t.Helper()
	require.Contains(v.t, v.value, name, v.path)
	v.path, v.value = v.path+"."+name, v.value.(object)[name]
	return v
}

// items returns the elements of a list, of which there must be some.
func (v vector) items() []vector {
	require.NotEmpty(v.t, v.value, v.path)
	var items []vector
	for i, value := range v.value.(list) {
		items = append(items, vector{v.t, v.path + "." + strconv.Itoa(i), value, v.within})
	}
	return items
}

func (v vector) each(name string) []vector { return v.field(name).items() }

func (v vector) number() float64 {
	f, err := v.value.(json.Number).Float64()
	require.NoError(v.t, err, v.path)
	return f
}

func (v vector) float(name string) float64 { return v.field(name).number() }

func (v vector) float32(name string) float32 { return float32(v.float(name)) }

func (v vector) int(name string) int { return int(v.float(name)) }

func (v vector) uint64(name string) uint64 { return uint64(v.float(name)) }

func (v vector) millis(name string) time.Duration { return millis(v.float(name)) }

func (v vector) seconds(name string) time.Duration { return seconds(v.float(name)) }

func (v vector) text(name string) string { return v.field(name).value.(string) }

// is requires the vector's value to be the answer got.
func (v vector) is(got any) {
	v.t.Helper()
	require.True(v.t, v.within.matches(v.value, got), "%s: got %v, want %v", v.path, got, v.value)
}

// has requires each named field to be the answer given for it.
func (v vector) has(answers object) {
	v.t.Helper()
	for name, got := range answers {
		v.field(name).is(got)
	}
}

func (v vector) unknownOp() { v.t.Fatalf("%s: unknown op %q", v.path, v.text("op")) }
