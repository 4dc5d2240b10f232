package conformance

import (
	"cmp"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// In docs/from-rust.md a lower-case heading names a package, and the second
// column of each table beneath it holds that package's Go names.
func TestTheGoNamesInFromRustExist(t *testing.T) {
	page, err := os.ReadFile("../../docs/from-rust.md")
	require.NoError(t, err)
	heading := regexp.MustCompile(`^## ([a-z]+)\s*$`)
	goName := regexp.MustCompile("`(?:([a-z]+)\\.)?([A-Z][\\w.]*)`")

	packages := map[string][]string{}
	section, checked := "", 0
	for row := range strings.Lines(string(page)) {
		if m := heading.FindStringSubmatch(row); m != nil {
			section = m[1]
		}
		cells := strings.Split(row, "|")
		if section == "" || len(cells) < 3 {
			continue
		}
		for _, m := range goName.FindAllStringSubmatch(cells[2], -1) {
			pkg := cmp.Or(m[1], section)
			if packages[pkg] == nil {
				packages[pkg] = exportedNames(t, pkg)
			}
			assert.True(t, slices.Contains(packages[pkg], m[2]), "there is no %s.%s", pkg, m[2])
			checked++
		}
	}
	require.Greater(t, checked, 200)
}

// exportedNames lists a package's names, with methods and fields as Type.Name.
func exportedNames(t *testing.T, name string) []string {
	paths, err := filepath.Glob(filepath.Join("..", "..", name, "*.go"))
	require.NoError(t, err)
	fset := token.NewFileSet()
	pkg, err := doc.NewFromFiles(fset, mapped(paths, func(path string) *ast.File {
		file, err := parser.ParseFile(fset, path, nil, 0)
		require.NoError(t, err)
		return file
	}), name)
	require.NoError(t, err)

	var names []string
	collect := func(prefix string, funcs []*doc.Func, values ...*doc.Value) {
		for _, f := range funcs {
			names = append(names, prefix+f.Name)
		}
		for _, v := range values {
			names = append(names, v.Names...)
		}
	}
	collect("", pkg.Funcs, slices.Concat(pkg.Consts, pkg.Vars)...)
	for _, typ := range pkg.Types {
		names = append(names, typ.Name)
		collect("", typ.Funcs, slices.Concat(typ.Consts, typ.Vars)...)
		collect(typ.Name+".", typ.Methods)
		if s, ok := typ.Decl.Specs[0].(*ast.TypeSpec).Type.(*ast.StructType); ok {
			for _, field := range s.Fields.List {
				for _, id := range field.Names {
					names = append(names, typ.Name+"."+id.Name)
				}
			}
		}
	}
	return names
}
