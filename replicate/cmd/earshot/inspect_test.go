package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// match returns a copy of a kept recording, which is of nearly ten seconds at 20 Hz.
func match(t *testing.T, format int) (path string, content []byte) {
	content, err := os.ReadFile(fmt.Sprintf("../../recording/testdata/version1-format%d.esr", format))
	require.NoError(t, err)
	path = filepath.Join(t.TempDir(), "match.esr")
	require.NoError(t, os.WriteFile(path, content, 0o644))
	return path, content
}

type inspection struct {
	Bits    int64
	Seconds float64
	Cut     bool
	Parts   []struct {
		Name string
		Bits int64
	}
}

func inspected(t *testing.T, args ...string) (got inspection, parts map[string]int64) {
	status, stdout, stderr := earshot(append([]string{"inspect", "-json"}, args...)...)
	require.Zero(t, status, stderr)
	require.NoError(t, json.Unmarshal([]byte(stdout), &got))
	parts = map[string]int64{}
	var sum int64
	for _, p := range got.Parts {
		parts[p.Name], sum = p.Bits, sum+p.Bits
	}
	require.Positive(t, sum)
	require.Equal(t, got.Bits, sum)
	return got, parts
}

func TestInspectGivesPartsThatAddUp(t *testing.T) {
	for format := 1; format <= 2; format++ {
		path, _ := match(t, format)
		whole, parts := inspected(t, path)
		assert.False(t, whole.Cut)
		status, table, _ := earshot("inspect", path)
		require.Zero(t, status)
		for _, name := range []string{"body.yaw", "hit.number", "header"} {
			assert.Contains(t, strings.Join(strings.Fields(table), " "), fmt.Sprint(name, " ", parts[name], " "))
		}

		early, _ := inspected(t, "-to", "4s", path)
		late, _ := inspected(t, path, "-from", "4s")
		assert.Equal(t, 4.0, early.Seconds)
		assert.Equal(t, whole.Bits, early.Bits+late.Bits)
	}
}

func TestInspectTellsACutFromDamage(t *testing.T) {
	path, content := match(t, 2)
	require.NoError(t, os.WriteFile(path, content[:len(content)/2], 0o644))
	half, _ := inspected(t, path)
	assert.True(t, half.Cut)

	for _, at := range []int{len(content) / 2, len(content) - 60} {
		content[at] ^= 1
		require.NoError(t, os.WriteFile(path, content, 0o644))
		content[at] ^= 1
		status, stdout, stderr := earshot("inspect", path)
		assert.Equal(t, 1, status)
		assert.Empty(t, stdout)
		assert.Regexp(t, `match.esr: at byte \d+ of the recording, near tick \d+: .* -to can stop before it`, stderr)
		inspected(t, "-to", "2s", path)
	}
}

func TestInspectReplacesOnlyAPage(t *testing.T) {
	path, content := match(t, 2)
	other, _ := match(t, 2)
	for want, args := range map[string][]string{
		"the recording itself": {"-html", path, path},
		"is not a page":        {"-html", other, path},
		"there is no folder":   {"-html", filepath.Join(path, "page.html"), path},
		"name the file":        {path, "-html", "-json"},
		"give one recording":   {path, other},
		"must be the later":    {"-from", "2s", "-to", "1s", path},
		"not defined: -x":      {path, "-x"},
	} {
		status, _, stderr := earshot(append([]string{"inspect"}, args...)...)
		assert.Equal(t, 2, status, want)
		assert.Contains(t, stderr, want)
	}
	for _, name := range []string{path, other} {
		kept, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.Equal(t, content, kept)
	}

	page := path + ".page"
	inspected(t, "-html", page, path)
	long, err := os.ReadFile(page)
	require.NoError(t, err)
	status, _, stderr := earshot("inspect", "-html", page, "-from", "1h", path)
	assert.Equal(t, 1, status)
	assert.Contains(t, stderr, "beyond its end")
	inspected(t, "-html", page, "-to", "1s", path)
	short, err := os.ReadFile(page)
	require.NoError(t, err)
	assert.Less(t, len(short), len(long))
}

func TestOnlyALongReadShowsProgress(t *testing.T) {
	var log strings.Builder
	now := time.Unix(0, 0)
	bar := newProgress(&log, func() time.Time { return now })
	for tenth := range 80 {
		now = time.Unix(0, 0).Add(time.Duration(tenth) * time.Second / 10)
		bar.show(float64(tenth) / 100)
	}
	bar.clear()
	assert.Equal(t, "reading: 10%, about 9s left\nreading: 60%, about 4s left\n", log.String())
}
