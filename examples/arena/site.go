//go:build !js

package main

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"time"
)

//go:embed web
var web embed.FS

// buildClient compiles the client, and returns the files that the page needs to run it.
func buildClient(ctx context.Context) (map[string][]byte, error) {
	dir, err := os.MkdirTemp("", "arena")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	wasm := filepath.Join(dir, "client.wasm")
	if _, err := goTool(ctx, "build", "-buildvcs=false", "-ldflags=-s -w", "-o", wasm, "github.com/earshot-go/earshot/examples/arena/wasm"); err != nil {
		return nil, fmt.Errorf("building the client, which needs Go and examples/arena as the working directory: %w", err)
	}
	root, err := goTool(ctx, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	// The loader must come from the release of Go that compiled the client.
	files := map[string][]byte{}
	for _, file := range []string{wasm, filepath.Join(root, "lib", "wasm", "wasm_exec.js")} {
		if files[filepath.Base(file)], err = os.ReadFile(file); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func goTool(ctx context.Context, args ...string) (string, error) {
	var complaints strings.Builder
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0"), &complaints
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, complaints.String())
	}
	return strings.TrimSpace(string(out)), nil
}

// newSite serves the page, the built client, the certificate's pin and the WebSockets.
func newSite(sockets http.Handler, pin string, client map[string][]byte) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /play", sockets)
	mux.HandleFunc("GET /pin", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, pin) })
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, web, path.Join("web", r.URL.Path))
	})
	for name, content := range client {
		mux.HandleFunc("GET /"+name, func(w http.ResponseWriter, r *http.Request) {
			http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
		})
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; frame-ancestors 'none'")
		w.Header().Set("Cache-Control", "no-cache")
		mux.ServeHTTP(w, r)
	})
}
