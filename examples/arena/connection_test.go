//go:build !js

package main

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/arena/server"
	"github.com/earshot-go/earshot/replicate/transport"
)

// acceptCertificate is the click past the browser's warning.
var acceptCertificate = chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
	_, err := cdp.Call(ctx, t, security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: true})
	return err
})

func TestOffLoopbackThePageMovesToHTTPSAndOutlivesARestart(t *testing.T) {
	t.Parallel()
	browser := startBrowser(t)
	url, stop := serve(t, options{addr: "127.0.0.1:0"})
	p := openPage(t, browser, strings.Replace(url, "127.0.0.1", otherHost, 1), acceptCertificate)
	assert.Equal(t, "https:", evaluate[string](p, `location.protocol`))
	assert.Equal(t, "webtransport", p.carrier())
	p.set("name", "Again")

	stop()
	p.await(`probe.banners.some(b => b.includes("shut down"))`)
	serve(t, options{addr: strings.TrimPrefix(url, "http://"), game: server.Config{Bots: 3, Gentle: true}})
	p.await(`arena.scene.standings?.length == 4 && arena.scene.standings.some(s => s.name == "Again")`)
	assert.Equal(t, "webtransport", p.carrier(), "with the new certificate's pin")
}

func TestWithUDPBlockedThePageFallsBackToWebSocket(t *testing.T) {
	t.Parallel()
	browser := startBrowser(t)
	// This takes the server's UDP port, and answers nothing.
	blocked, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer blocked.Close()
	o := options{addr: blocked.LocalAddr().String()}
	o.certFile, o.keyFile = writeCertificate(t)
	url, _ := serve(t, o)

	p := openPage(t, browser, strings.Replace(url, "http://127.0.0.1", "https://"+otherHost, 1), acceptCertificate)
	assert.Equal(t, "websocket", p.carrier())
	assert.Empty(t, evaluate[string](p, `arenaPin()`), "a certificate that was given is not pinned")
	p.walk()
	require.NoError(t, blocked.SetReadDeadline(time.Now().Add(patience)))
	_, _, err = blocked.ReadFrom(make([]byte, 2048))
	assert.NoError(t, err, "WebTransport was tried first")
}

func writeCertificate(t *testing.T) (certFile, keyFile string) {
	t.Helper()
	cfg, _, err := transport.SelfSigned(otherHost)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(cfg.Certificates[0].PrivateKey)
	require.NoError(t, err)
	write := func(kind string, der []byte) string {
		file := filepath.Join(t.TempDir(), "file.pem")
		require.NoError(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return file
	}
	return write("CERTIFICATE", cfg.Certificates[0].Certificate[0]), write("PRIVATE KEY", key)
}
