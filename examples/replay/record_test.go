package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/recording"
)

func TestRecordKeepsTheFirstViewersStream(t *testing.T) {
	name := filepath.Join(t.TempDir(), "match")
	for _, format := range []string{"1", "2"} { // the second replaces the first
		args := []string{"-", "-viewers", "2", "-loss", "10", "-format", format}
		assert.Equal(t, figures(t, passing, args...), figures(t, passing, append(args, "-record", name)...))
		file, err := os.ReadFile(name)
		require.NoError(t, err)
		opened, err := recording.Open(bytes.NewReader(file), int64(len(file)))
		require.NoError(t, err)
		assert.False(t, opened.Cut())
		table, err := opened.Bits(opened.Ticks())
		require.NoError(t, err)
		assert.Greater(t, table.Duration.Seconds(), 4.0)
		assert.Contains(t, table.String(), "body.x")
	}

	require.NoError(t, os.WriteFile(name, []byte(passing), 0o644))
	status, _, stderr := execute(passing, "-record", name, "-")
	assert.Equal(t, 2, status)
	assert.Contains(t, stderr, "would overwrite a file that is not a recording")
}
