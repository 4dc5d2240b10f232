package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
)

func earshot(args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = run(args, &out, &errs)
	return status, out.String(), errs.String()
}

func savedSchema(t *testing.T) (path string, saved []byte) {
	s := replicate.NewSchema()
	replicate.Define(s, "door", replicate.Bool("open", replicate.Self[bool]))
	saved, err := s.MarshalBinary()
	require.NoError(t, err)
	path = filepath.Join(t.TempDir(), "game.schema")
	require.NoError(t, os.WriteFile(path, saved, 0o644))
	return path, saved
}

func TestGenerateWritesTheLanguageOfItsOutput(t *testing.T) {
	path, _ := savedSchema(t)
	for ending, want := range map[string]string{".ts": "export interface Door {\n  open: boolean;\n}", ".cs": "namespace My.Game\n"} {
		status, stdout, stderr := earshot("generate", "-namespace", "My.Game", "-o", path+ending, path)
		require.Zero(t, status, stderr)
		assert.Empty(t, stdout)
		source, err := os.ReadFile(path + ending)
		require.NoError(t, err)
		assert.Contains(t, string(source), want)
	}
	_, stdout, _ := earshot("generate", "-lang", "csharp", path)
	assert.Contains(t, stdout, "public bool Open;")
}

func TestGenerateLeavesItsOutputAloneWhenItFails(t *testing.T) {
	path, saved := savedSchema(t)
	output := path + ".ts"
	require.NoError(t, os.WriteFile(output, []byte("earlier"), 0o644))
	for _, content := range [][]byte{nil, saved[:len(saved)-1], append(saved, '\n'), []byte("kind door"), make([]byte, 2<<20)} {
		require.NoError(t, os.WriteFile(path, content, 0o644))
		status, _, stderr := earshot("generate", "-o", output, path)
		assert.Equal(t, 1, status)
		assert.Contains(t, stderr, "game.schema: it is not a schema")
	}
	kept, err := os.ReadFile(output)
	require.NoError(t, err)
	assert.Equal(t, "earlier", string(kept))
}

func TestMistakesOnTheCommandLineAreExplained(t *testing.T) {
	path, _ := savedSchema(t)
	for want, args := range map[string][]string{
		"write TypeScript or C#":  {},
		`no command "frobnicate"`: {"frobnicate"},
		"not defined: -x":         {"generate", "-x"},
		"after the flags":         {"generate", path, "-o", "game.ts"},
		"give -lang":              {"generate", "-lang", "rust", path},
		"ends in .ts or .cs":      {"generate", path},
		"the schema itself":       {"generate", "-lang", "csharp", "-o", path, path},
	} {
		status, stdout, stderr := earshot(args...)
		assert.Equal(t, 2, status, want)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, want)
	}
	status, _, stderr := earshot("generate", "-h")
	assert.Zero(t, status)
	assert.Contains(t, stderr, "-namespace")
}
