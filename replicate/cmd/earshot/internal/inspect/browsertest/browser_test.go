//go:build !js

package browsertest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/cmd/earshot/internal/inspect"
)

// patience is how long a test may take, on the slowest machine.
const patience = 5 * time.Minute

// browser is a Chromium that can reach no network. Anything on its console fails the test.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func startBrowser(t *testing.T) *browser {
	path, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("no browser: put chromium on PATH, or name one in CHROMIUM")
	}
	require.NoError(t, err)
	var watching sync.WaitGroup
	t.Cleanup(watching.Wait)
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.StartTimeout(patience), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.Flag("disable-gpu", true), chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b := &browser{t, ctx}
	b.do(chromedp.EmulateViewport(1200, 760))
	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			t.Error("the page's console says:", message)
		}
	})
	return b
}

func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, actions...))
}

// open writes a recording's page, and opens it as a file.
func (b *browser) open(recording []byte, o inspect.Options) *inspect.Report {
	o.Page = true
	report, err := inspect.Read(bytes.NewReader(recording), int64(len(recording)), o)
	require.NoError(b.t, err)
	var page bytes.Buffer
	require.NoError(b.t, report.WritePage(&page))
	path := filepath.Join(b.t.TempDir(), "page.html")
	require.NoError(b.t, os.WriteFile(path, page.Bytes(), 0o644))
	b.do(chromedp.Navigate((&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()))
	b.await(`document.getElementById("time").textContent`)
	return report
}

func evaluate[T any](b *browser, format string, args ...any) T {
	b.t.Helper()
	script := fmt.Sprintf(format, args...)
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	require.NoError(b.t, err, script)
	return value
}

func (b *browser) await(condition string) {
	b.t.Helper()
	evaluate[bool](b, `(async () => { while (!(%s)) await new Promise(requestAnimationFrame); return true })()`, condition)
}

// texts returns the text of each node that a selector finds.
func (b *browser) texts(selector string) []string {
	return evaluate[[]string](b, `[...document.querySelectorAll(%q)].map(node => node.textContent)`, selector)
}

// set changes a control, as a user would.
func (b *browser) set(id string, value int) {
	evaluate[bool](b, `["input", "change"].every(type => Object.assign(document.getElementById(%q), {value: %d}).dispatchEvent(new Event(type)))`, id, value)
}

// patch is the pixels of one colour on a canvas: how many, and their middle in the window.
type patch struct {
	Pixels int
	X, Y   float64
}

// painted finds on a canvas the colour of a swatch.
func (b *browser) painted(canvas, swatch string) patch {
	return evaluate[patch](b, `{
		const canvas = document.getElementById(%q), { left, top } = canvas.getBoundingClientRect();
		const colour = document.querySelector(%q).style.background.match(/\d+/g).map(Number);
		const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
		copy.drawImage(canvas, 0, 0);
		const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
		let pixels = 0, x = 0, y = 0;
		for (let i = 0; i < data.length / 4; i++) {
			if (colour.every((c, n) => data[4 * i + n] === c)) pixels++, x += i %% canvas.width, y += Math.floor(i / canvas.width);
		}
		({ Pixels: pixels, X: left + x / (pixels || 1), Y: top + y / (pixels || 1) })
	}`, canvas, swatch)
}
