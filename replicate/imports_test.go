package replicate_test

import (
	"bytes"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// parts says which of the others each internal package may import. All may use errs.
var parts = map[string][]string{
	"errs":       {},
	"schema":     {},
	"codec":      {"schema"},
	"congestion": {},
	"conn":       {"schema", "codec", "congestion"},
	"world":      {"schema"},
	"interest":   {"schema", "codec", "conn", "world"},
	"view":       {"schema", "codec", "conn", "world", "interest"},
	"replica":    {"schema", "codec", "conn"},
}

// source returns the imports of a folder's Go files, less its tests, and their length in lines.
func source(t *testing.T, dir string) (imports []string, lines int) {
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
	}
	return imports, lines
}

func TestThePartsAreSmallAndImportOnlyDownwards(t *testing.T) {
	dirs, err := os.ReadDir("internal")
	require.NoError(t, err)
	require.Len(t, dirs, len(parts), "list every part")
	for name, allowed := range parts {
		imports, lines := source(t, filepath.Join("internal", name))
		assert.LessOrEqual(t, lines, 1800, "split %s", name)
		for _, path := range imports {
			if _, part, ok := strings.Cut(path, "/replicate/internal/"); ok && part != "errs" {
				assert.Contains(t, allowed, part, "%s may not import it", name)
			}
			assert.False(t, path == "unsafe" && name != "schema", "%s imports unsafe", name)
		}
	}
	imports, lines := source(t, ".")
	assert.Less(t, lines, 2500, "move work from replicate into its parts")
	assert.NotContains(t, imports, "unsafe")
}
