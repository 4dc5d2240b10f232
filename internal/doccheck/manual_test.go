package doccheck

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var checkout = os.DirFS("../..")

func manual(t *testing.T) (pages []string) {
	require.NoError(t, fs.WalkDir(checkout, "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			pages = append(pages, name)
		}
		return err
	}))
	require.NotEmpty(t, pages)
	return pages
}

func TestSnippetsAreCompiledAndLinksResolve(t *testing.T) {
	for _, name := range append(manual(t), "README.md") {
		for _, fault := range faults(checkout, name) {
			t.Error(fault)
		}
	}
}

func TestTheReadmeHasAShortLoopAndLinksToEveryPage(t *testing.T) {
	text, err := fs.ReadFile(checkout, "README.md")
	require.NoError(t, err)
	readme := parsePage(text)

	loop := slices.IndexFunc(readme.blocks, func(b block) bool { return b.language == "go" })
	require.GreaterOrEqual(t, loop, 0)
	assert.LessOrEqual(t, len(readme.blocks[loop].lines), 20)

	for _, name := range manual(t) {
		assert.True(t, slices.ContainsFunc(readme.links, func(l link) bool { return l.target == name }), "no link to %s", name)
	}
}

func TestEachKindOfFaultIsFound(t *testing.T) {
	const source = "package p\n\nfunc f() {\n\ta()\n\tb()\n\tc()\n}\n"
	snippet := func(from, code string) string { return "<!-- from: " + from + " -->\n```go\n" + code + "```\n" }
	for text, want := range map[string]string{
		snippet("p/p.go", "a()\r\n  b()\n"):                    "",
		snippet("p/p.go", source):                              "",
		snippet("p/p_js.go", "a()\n"):                          "",
		"```sh\n[not a link](gone.md)\n```\n`f[T](x)`":         "",
		"[a](../p) [b](other.md#1-the-go-name) [c](#x)\n# X":   "",
		"[a](other.md#twice-1) [b](https://example.com/a#b)\n": "",

		"```go\na()\n```\n":                        "needs <!-- from",
		"  ~~~ Go\n  a()\n  ~~~\n":                 "needs <!-- from",
		"<!-- from: p/p.go -->\n\n```go\na()\n```": "needs <!-- from",
		"```sh\nls\n":                              "never closed",
		snippet("p/p.go", "\n"):                    "empty",
		snippet("p/p.go", "a()\nc()\n"):            "not an excerpt",
		snippet("p/p.go", "a(\n"):                  "not an excerpt",
		snippet("p/p.go", source+"more()\n"):       "not an excerpt",
		snippet("p/gone.go", "a()\n"):              "no file",
		snippet("p/p.txt", "a()\n"):                "not compiled",
		snippet("p/ignored.go", "a()\n"):           "not compiled",
		snippet("p/testdata/p.go", "a()\n"):        "not compiled",
		"[a](gone.md)":                             "leads nowhere",
		"![a](gone.png \"title\")":                 "leads nowhere",
		"[`a`]()":                                  "leads nowhere",
		"[a]: gone.md":                             "leads nowhere",
		`<img src="gone.png">`:                     "leads nowhere",
		"[a](../../outside.md)":                    "leads nowhere",
		"[a](/other.md)":                           "leads nowhere",
		"[a](other.md#twice-2)":                    "names no heading",
		"[a](#x)\n```sh\n# x\n```":                 "names no heading",
		"[a](../p/p.go#L3)":                        "cannot be checked",
	} {
		found := faults(fstest.MapFS{
			"docs/page.md":    {Data: []byte(text)},
			"docs/other.md":   {Data: []byte("# 1. The `Go` [name](page.md)\n## Twice\n## Twice\n")},
			"p/p.go":          {Data: []byte(source)},
			"p/p_js.go":       {Data: []byte(source)},
			"p/p.txt":         {Data: []byte(source)},
			"p/testdata/p.go": {Data: []byte(source)},
			"p/ignored.go":    {Data: []byte("//go:build ignore\n\n" + source)},
		}, "docs/page.md")
		if want == "" {
			assert.Empty(t, found, text)
		} else if assert.Len(t, found, 1, text) {
			assert.Contains(t, found[0], want, text)
		}
	}
}
