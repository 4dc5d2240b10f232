package main

//go:generate go run github.com/earshot-go/earshot/replicate/cmd/earshot generate -o web/schema.ts outpost.schema

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"path"
	"path/filepath"
	"strings"
	"time"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"github.com/earshot-go/earshot/examples/outpost/game"
)

// page is the browser's files, by the path of their URL.
type page map[string][]byte

// buildPage bundles the TypeScript in a folder, so that playing needs only Go. It checks no types.
func buildPage(folder string) (page, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	result := esbuild.Build(esbuild.BuildOptions{
		AbsWorkingDir: folder, EntryPoints: []string{"./index.html", "./style.css", "./main.ts"}, Outdir: ".",
		Bundle: true, Format: esbuild.FormatESModule, Target: esbuild.ES2023, Sourcemap: esbuild.SourceMapLinked,
		Loader:  map[string]esbuild.Loader{".html": esbuild.LoaderCopy},
		Plugins: []esbuild.Plugin{{Name: "schema", Setup: supplySchema}}, AllowOverwrite: true, // nothing is written
	})
	if len(result.Errors) > 0 {
		faults := esbuild.FormatMessages(result.Errors, esbuild.FormatMessagesOptions{})
		return nil, fmt.Errorf("cannot build the page in %s; run the outpost from its own folder:\n%s", folder, strings.Join(faults, ""))
	}
	files := page{}
	for _, file := range result.OutputFiles {
		files["/"+filepath.Base(file.Path)] = file.Contents
	}
	return files, nil
}

// supplySchema stands in for web/schema.ts, which go generate writes and only tsc needs.
func supplySchema(build esbuild.PluginBuild) {
	build.OnResolve(esbuild.OnResolveOptions{Filter: `^\./schema\.js$`}, func(esbuild.OnResolveArgs) (esbuild.OnResolveResult, error) {
		return esbuild.OnResolveResult{Path: "schema", Namespace: "game"}, nil
	})
	build.OnLoad(esbuild.OnLoadOptions{Filter: ".", Namespace: "game"}, func(esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
		saved, err := game.Schema.MarshalBinary()
		source := fmt.Sprintf("export const schema = { description: %q };", base64.StdEncoding.EncodeToString(saved))
		return esbuild.OnLoadResult{Contents: &source}, err
	})
}

func (p page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := r.URL.Path
	if name == "/" {
		name = "/index.html"
	}
	content, ok := p[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:; connect-src 'self' ws: https:; frame-ancestors 'none'")
	w.Header().Set("Cache-Control", "no-store")
	http.ServeContent(w, r, path.Base(name), time.Time{}, bytes.NewReader(content))
}
