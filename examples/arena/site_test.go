//go:build !js

package main

import (
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/arena/server"
)

func TestTheCommandBuildsAndServesItsClient(t *testing.T) {
	url := startArena(t, server.Config{})
	for path, want := range map[string]struct{ contentType, content string }{
		"/":             {"text/html", "<canvas"},
		"/main.js":      {"javascript", "arenaReady"},
		"/wasm_exec.js": {"javascript", "globalThis.Go"},
		"/client.wasm":  {"application/wasm", "\x00asm"},
		"/main.go":      {"text/plain", "not found"},
	} {
		response, err := http.Get(url + path)
		require.NoError(t, err)
		body, err := io.ReadAll(io.LimitReader(response.Body, 1<<15))
		require.NoError(t, err)
		response.Body.Close()
		assert.Contains(t, response.Header.Get("Content-Type"), want.contentType, path)
		assert.Contains(t, response.Header.Get("Content-Security-Policy"), "default-src 'self'", path)
		assert.Contains(t, string(body), want.content, path)
	}
}

func TestTheWrongFolderIsExplained(t *testing.T) {
	t.Chdir(t.TempDir())
	assert.ErrorContains(t, run(t.Context(), options{addr: "127.0.0.1:0"}, buildClient, io.Discard), "examples/arena as the working directory")
}

func TestACertificateWithoutItsKeyIsExplained(t *testing.T) {
	assert.ErrorContains(t, run(t.Context(), options{certFile: "missing.pem"}, buildClient, io.Discard), "-cert and -key")
}
