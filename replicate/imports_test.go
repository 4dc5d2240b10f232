package replicate_test

import (
	"bytes"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// parts says which of the others each internal package may import. All may use errs.
var parts = map[string][]string{
	"errs":       {},
	"tape":       {"schema"},
	"keyframe":   {"schema", "codec", "format2", "conn", "replica"},
	"tally":      {"schema", "codec", "format2", "replica"},
	"cursor":     {"schema", "codec", "replica", "keyframe", "tape", "tally"},
	"applied":    {"codec", "format2", "compose"},
	"access":     {},
	"samples":    {"schema", "codec"},
	"schema":     {},
	"congestion": {},
	"motion":     {"schema", "codec"},
	"mention":    {"schema", "codec", "conn", "motion"},
	"rewind":     {"schema", "codec", "conn", "mention", "world"},
	"spatial":    {},
	"priority":   {"schema"},
	"binding":    {"schema"},
	"batch":      {"motion", "codec", "format2"},
	"timeline":   {"schema", "codec", "conn"},
	"codec":      {"schema"},
	"format2":    {"schema", "codec"},
	"conn":       {"schema", "codec", "format2", "congestion"},
	"reliable":   {"codec", "format2"},
	"message":    {"schema", "codec", "format2", "reliable"},
	"world":      {"schema", "spatial"},
	"interest":   {"schema", "codec", "conn", "spatial", "world"},
	"deltacache": {"motion", "schema", "codec", "format2", "world"},
	"holdings":   {"schema", "codec", "format2", "conn", "reliable"},
	"view":       {"motion", "schema", "codec", "format2", "conn", "message", "world", "interest", "deltacache", "holdings", "batch", "mention", "rewind", "priority"},
	"compose":    {"schema", "codec", "format2", "congestion", "conn", "reliable", "message", "world", "batch", "view"},
	"replica":    {"motion", "schema", "codec", "format2", "conn", "reliable", "message", "binding", "samples", "timeline"},
	"predict":    {"schema", "codec", "binding", "replica"},
}

// source returns the imports of a folder's Go files, less its tests, their length in lines,
// and how many of those are neither blank nor comments.
func source(t *testing.T, dir string) (imports []string, lines, code int) {
	files, err := filepath.Glob(filepath.Join(dir, "*.go"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, name := range files {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		require.NoError(t, err)
		for _, spec := range file.Imports {
			imports = append(imports, strings.Trim(spec.Path.Value, `"`))
		}
		lines += bytes.Count(text, []byte("\n"))
		code += len(regexp.MustCompile(`(?m)^\t*[^\s/]`).FindAll(text, -1))
	}
	return imports, lines, code
}

func TestThePartsAreSmallAndImportOnlyDownwards(t *testing.T) {
	dirs, err := os.ReadDir("internal")
	require.NoError(t, err)
	require.Len(t, dirs, len(parts), "list every part")
	for name, allowed := range parts {
		imports, lines, _ := source(t, filepath.Join("internal", name))
		assert.LessOrEqual(t, lines, 1800, "split %s", name)
		for _, path := range imports {
			if _, part, ok := strings.Cut(path, "/replicate/internal/"); ok && part != "errs" {
				assert.Contains(t, allowed, part, "%s may not import it", name)
			}
			assert.False(t, path == "unsafe" && name != "binding", "%s imports unsafe", name)
		}
	}
	// The comments of the public package are its manual, and should not be squeezed.
	imports, _, code := source(t, ".")
	assert.Less(t, code, 2500, "move work from replicate into its parts")
	assert.NotContains(t, imports, "unsafe")
}
