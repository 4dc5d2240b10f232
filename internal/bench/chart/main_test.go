package main

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAChartOfOnePair(t *testing.T) {
	rows, err := read(strings.NewReader(`goos: linux
BenchmarkTick/delta/10k/earshot-2   100    1200000 ns/op    1000000 best-ns/op
BenchmarkTick/delta/10k/earshot-2   100    2200000 ns/op    2000000 best-ns/op
BenchmarkTick/delta/10k/orb-2       100    8000000 ns/op    7000000 best-ns/op
BenchmarkTick/delta/10k/plain-2     100  130000000 ns/op  100000000 best-ns/op
BenchmarkTick/delta/100k/plain-2    100  950000000 ns/op  900000000 best-ns/op`))
	require.NoError(t, err)
	require.Equal(t, []row{{"delta 10k", 1, 100}}, rows)
	svg := draw(rows)
	require.NoError(t, xml.Unmarshal([]byte(svg), new(struct{})))
	require.Contains(t, svg, `cx="250.0"`)
	require.Contains(t, svg, "100.0×")
	require.NotContains(t, svg, "%!")

	_, err = read(strings.NewReader("PASS"))
	require.Error(t, err)
}
