//go:build !js

package main

import (
	"bufio"
	"context"
	_ "embed"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/arena/server"
)

// patience is how long any one condition may take, on the slowest machine.
const patience = 90 * time.Second

// TestMain lets a test run the command in a process of its own.
func TestMain(m *testing.M) {
	if os.Getenv(runCommand) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

const runCommand = "ARENA_RUN_COMMAND"

var builtClient = sync.OnceValues(func() (map[string][]byte, error) { return buildClient(context.Background()) })

// startArena serves a game on a free port, and returns its URL.
func startArena(t *testing.T, cfg server.Config) string {
	t.Helper()
	url, _ := serve(t, options{addr: "127.0.0.1:0", game: cfg})
	return url
}

func serve(t *testing.T, o options) (url string, stop func()) {
	t.Helper()
	o.game.Logger = slog.New(slog.DiscardHandler)
	output, out := io.Pipe()
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		defer out.Close()
		assert.NoError(t, run(ctx, o, func(context.Context) (map[string][]byte, error) { return builtClient() }, out))
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(stop)
	return readURL(t, output), stop
}

func readURL(t *testing.T, output io.Reader) string {
	t.Helper()
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if url, ok := strings.CutPrefix(lines.Text(), "Play at "); ok {
			return url
		}
	}
	require.FailNow(t, "the arena did not start")
	return ""
}

func findBrowser(t *testing.T) string {
	t.Helper()
	if path := os.Getenv("CHROMIUM"); path != "" {
		return path
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const missing = "no browser: put chromium on PATH, or name one in CHROMIUM"
	if os.Getenv("CI") == "true" {
		t.Fatal(missing)
	}
	t.Skip(missing)
	return ""
}

// otherHost is on loopback, though the browser does not know it.
const otherHost = "arena.test"

// startBrowser starts Chromium with an empty profile, and with its own networking off.
func startBrowser(t *testing.T) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findBrowser(t)),
		chromedp.StartTimeout(patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP "+otherHost+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	for _, name := range []string{"disable-gpu", "disable-background-networking", "disable-component-update", "disable-sync"} {
		options = append(options, chromedp.Flag(name, true))
	}
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	require.NoError(t, chromedp.Do(ctx))
	return ctx
}

//go:embed testdata/probe.js
var probe string

// failedToConnect matches what the browser itself logs of a server that is out of reach.
var failedToConnect = regexp.MustCompile(`net::ERR_|WebSocket connection to`)

// page is one window on the game. Any exception in it fails the test.
type page struct {
	t    *testing.T
	ctx  context.Context
	seat int
}

func openPage(t *testing.T, browser context.Context, url string, setUp ...chromedp.Action[chromedp.Void]) *page {
	t.Helper()
	ctx, cancel := chromedp.NewContext(browser, chromedp.WithNewWindow(true))
	require.NoError(t, chromedp.Do(ctx))
	var watching sync.WaitGroup
	t.Cleanup(watching.Wait)
	t.Cleanup(cancel)
	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if text := fmt.Sprint(message); !failedToConnect.MatchString(text) {
				t.Error("the page's console says:", text)
			}
		}
	})
	p := &page{t: t, ctx: ctx}
	_, err := chromedp.Call(ctx, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: "{" + probe + "}"})
	require.NoError(t, err)
	p.do(chromedp.EmulateViewport(480, 540), chromedp.Steps(setUp...), chromedp.Navigate(url)) // small, as it is painted without a GPU
	p.seat = found[int](p, `globalThis.arena?.scene?.me?.seat`)
	return p
}

func (p *page) reload() {
	p.t.Helper()
	p.do(chromedp.Evaluate[chromedp.Void](`globalThis.stale = true`), chromedp.Reload())
	p.await(`!globalThis.stale && globalThis.arena?.scene?.me`)
}

func (p *page) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	require.NoError(p.t, chromedp.Do(ctx, actions...))
}

func evaluate[T any](p *page, script string) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	require.NoError(p.t, err, script)
	return value
}

// until calls done once a frame, until it reports true.
func (p *page) until(what string, done func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); !done(); {
		if time.Now().After(deadline) {
			require.FailNow(p.t, "gave up waiting until "+what, evaluate[string](p, `document.body.innerText`))
		}
		evaluate[float64](p, `new Promise(requestAnimationFrame)`)
	}
}

// found waits until a script has a value, and returns it.
func found[T any](p *page, script string) T {
	p.t.Helper()
	var value *T
	p.until(script, func() bool {
		value = evaluate[*T](p, script)
		return value != nil
	})
	return *value
}

// await waits until a script is true.
func (p *page) await(format string, args ...any) {
	p.t.Helper()
	found[bool](p, "("+fmt.Sprintf(format, args...)+") ? true : null")
}

// set changes one of the page's inputs.
func (p *page) set(id, value string) {
	p.t.Helper()
	evaluate[bool](p, fmt.Sprintf(`Object.assign(document.getElementById(%q), {value: %q}).dispatchEvent(new Event("input", {bubbles: true}))`, id, value))
}

// tap presses and releases a key within one script, so that however slow the
// machine, the key counts for a single frame.
func (p *page) tap(code string) {
	p.t.Helper()
	evaluate[bool](p, fmt.Sprintf(`["keydown", "keyup"].map(type => dispatchEvent(new KeyboardEvent(type, {code: %q})))[1]`, code))
}
