package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// An answer is built from these, plain values and slices of them.
type (
	object = map[string]any
	list   = []any
)

// maybe is v, or JSON's null.
func maybe[T any](v T, ok bool) any {
	if !ok {
		return nil
	}
	return v
}

// mapped converts each element of a slice.
func mapped[T, U any](in []T, convert func(T) U) []U {
	out := make([]U, len(in))
	for i, v := range in {
		out[i] = convert(v)
	}
	return out
}

func millis(n float64) time.Duration { return time.Duration(math.Round(n * 1e6)) }

func seconds(n float64) time.Duration { return millis(n * 1e3) }

func inMillis(d time.Duration) float64 { return float64(d) / 1e6 }

// decode reads JSON into v, refusing unknown fields and keeping numbers exact.
func decode(data []byte, v any) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	dec.DisallowUnknownFields()
	return dec.Decode(v)
}

// tolerance is the error allowed in a float, given the value wanted.
type tolerance func(want float64) float64

func traceTolerance(want float64) float64 { return 1e-4 * max(1, math.Abs(want)) }

// matches reports whether an answer equals decoded JSON. The answer's own Go
// type decides how: floats within the tolerance, and everything else exactly.
func (within tolerance) matches(want, got any) bool {
	v := reflect.ValueOf(got)
	switch want := want.(type) {
	case json.Number:
		if v.CanFloat() {
			f, err := want.Float64()
			return err == nil && math.Abs(v.Float()-f) <= within(f)
		}
		return (v.CanInt() || v.CanUint()) && fmt.Sprintf("%d", got) == want.String()
	case list:
		same := v.Kind() == reflect.Slice && v.Len() == len(want)
		for i := 0; same && i < len(want); i++ {
			same = within.matches(want[i], v.Index(i).Interface())
		}
		return same
	case object:
		fields, same := got.(object)
		for name, value := range want {
			field, present := fields[name]
			same = same && present && within.matches(value, field)
		}
		return same && len(fields) == len(want)
	}
	return want == got
}

func TestMatchingCanFail(t *testing.T) {
	for _, c := range []struct {
		want         string
		right, wrong any
	}{
		{`20000`, float32(20001), 20001},
		{`0.5`, 0.50009, 0.5002},
		{`1`, uint32(1), math.NaN()},
		{`"7"`, "7", 7},
		{`null`, nil, 0},
		{`0`, 0, nil},
		{`true`, true, false},
		{`[]`, []int(nil), nil},
		{`[1,2]`, []int{1, 2}, []int{2, 1}},
		{`[1]`, list{1}, list{1, 2}},
		{`{"a":null}`, object{"a": nil}, object{"b": nil}},
		{`{"a":1}`, object{"a": 1}, object{"a": 1, "b": 2}},
	} {
		var want any
		require.NoError(t, decode([]byte(c.want), &want))
		require.True(t, tolerance(traceTolerance).matches(want, c.right), c.want)
		require.False(t, tolerance(traceTolerance).matches(want, c.wrong), c.want)
	}
}
