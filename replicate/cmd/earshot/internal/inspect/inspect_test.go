package inspect

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/tape"
)

func kept(t testing.TB, format int) []byte {
	file, err := os.ReadFile(fmt.Sprintf("../../../../recording/testdata/version1-format%d.esr", format))
	require.NoError(t, err)
	return file
}

var packedData = regexp.MustCompile(`application/gzip">([^<]*)<`)

// unpack returns the data of a report's page, whose graph must have every bit of its table.
func unpack(t *testing.T, r *Report) (data pageData) {
	var page strings.Builder
	require.NoError(t, r.WritePage(&page))
	packed := strings.NewReader(packedData.FindStringSubmatch(page.String())[1])
	plain, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, packed))
	require.NoError(t, err)
	require.NoError(t, json.NewDecoder(plain).Decode(&data))
	var sum int64
	for _, bits := range slices.Concat(data.Series...) {
		sum += bits
	}
	require.Equal(t, r.Table.Bits, sum)
	return data
}

func TestAPageStopsAtItsLimitAndSaysHowToSeeTheRest(t *testing.T) {
	file := kept(t, 2)
	read := func(o Options) pageData {
		o.Page = true
		r, err := Read(bytes.NewReader(file), int64(len(file)), o)
		require.NoError(t, err)
		return unpack(t, r)
	}
	whole := read(Options{})
	assert.Zero(t, whole.Full)
	assert.Empty(t, whole.Advice)

	limit := len(whole.Steps) * 2 / 3
	cut := read(Options{PageLimit: limit})
	assert.InDelta(t, limit, len(cut.Steps), float64(limit)/10)
	assert.True(t, bytes.HasPrefix(whole.Steps, cut.Steps[:len(cut.Steps)-1]))
	assert.Equal(t, whole.Series, cut.Series)

	_, advised, _ := strings.Cut(cut.Advice, "-from ")
	from, err := time.ParseDuration(strings.TrimSuffix(advised, "."))
	require.NoError(t, err)
	rest := read(Options{PageLimit: limit, From: from})
	assert.Zero(t, rest.Full)
	assert.LessOrEqual(t, rest.Table.FirstTick, cut.Full)
}

func TestProgressRisesToTheEnd(t *testing.T) {
	file := kept(t, 1)
	var shares []float64
	_, err := Read(bytes.NewReader(file), int64(len(file)), Options{From: time.Second, Progress: func(s float64) { shares = append(shares, s) }})
	require.NoError(t, err)
	assert.True(t, slices.IsSorted(shares))
	assert.InDelta(t, 0, shares[0], 0.02)
	assert.InDelta(t, 1, shares[len(shares)-1], 0.02)
}

// FuzzPage frames a keyframe and a packet properly, so as to get past the checksums.
func FuzzPage(f *testing.F) {
	for format := 1; format <= 2; format++ {
		content := kept(f, format)
		file, err := tape.Open(bytes.NewReader(content), int64(len(content)))
		require.NoError(f, err)
		reader := file.NewReader()
		var before tape.Record
		var keyframe []byte
		for record, err := reader.Peek(); err == nil; record, err = reader.Peek() {
			body, err := reader.Take(record)
			require.NoError(f, err)
			if before.Kind == tape.Keyframe {
				f.Add(keyframe, slices.Clone(body), uint32(before.Tick), uint32(record.Tick-before.Tick))
			}
			before, keyframe = record, slices.Clone(body)
		}
	}
	f.Fuzz(func(t *testing.T, keyframe, packet []byte, start, later uint32) {
		var w tape.Writer
		file := w.Append(nil, tape.Keyframe, schema.Tick(start), keyframe)
		file = w.Append(file, tape.Packet, schema.Tick(start)+schema.Tick(later), packet)
		if r, err := Read(bytes.NewReader(file), int64(len(file)), Options{Page: true}); err == nil {
			unpack(t, r)
			require.NoError(t, r.WriteTable(io.Discard))
		}
	})
}
