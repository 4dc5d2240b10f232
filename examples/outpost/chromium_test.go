package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

var pictures = flag.String("pictures", "", "save screenshots in this `folder`")

// patience is how long any one condition may take, on the slowest machine.
const patience = 2 * time.Minute

// startChromium starts it with an empty profile, and able to reach only loopback.
func startChromium(t *testing.T) context.Context {
	path, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("put chromium on PATH, or name it in CHROMIUM")
	}
	require.NoError(t, err)
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.StartTimeout(patience), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("disable-gpu", true), chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	require.NoError(t, chromedp.Do(ctx))
	return ctx
}

// window is a browser's window. Anything on its console fails the test, but a request that failed.
type window struct {
	t   *testing.T
	ctx context.Context
}

var failedRequest = regexp.MustCompile(`net::ERR_|WebSocket connection to|status of 400`)

func openWindow(t *testing.T, browser context.Context, actions ...chromedp.Action[chromedp.Void]) window {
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
			if text := fmt.Sprint(message); !failedRequest.MatchString(text) {
				t.Error("the console says:", text)
			}
		}
	})
	w := window{t, ctx}
	run(w, chromedp.Steps(actions...))
	return w
}

func run[T any](w window, action chromedp.Action[T]) T {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(w.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	require.NoError(w.t, err)
	return value
}

func evaluate[T any](w window, format string, args ...any) T {
	w.t.Helper()
	return run(w, chromedp.Evaluate[T](fmt.Sprintf(format, args...), chromedp.EvalAwaitPromise))
}

func (w window) text(id string) string {
	w.t.Helper()
	return evaluate[string](w, `document.getElementById(%q).textContent`, id)
}

// until calls done at most once a frame, until it reports true.
func (w window) until(what string, done func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(patience); !done(); w.pause(0) {
		if time.Now().After(deadline) {
			require.FailNow(w.t, "gave up waiting until "+what, evaluate[string](w, `document.body.innerText`))
		}
	}
}

// pause waits for so many milliseconds, and then for a frame.
func (w window) pause(millis int) {
	evaluate[float64](w, `new Promise(done => setTimeout(() => requestAnimationFrame(done), %d))`, millis)
}

// shows waits until an element's text matches a pattern.
func (w window) shows(id, pattern string) {
	w.t.Helper()
	matches := regexp.MustCompile(pattern).MatchString
	w.until(fmt.Sprintf("#%s matches %s", id, pattern), func() bool { return matches(w.text(id)) })
}

func (w window) middle(id string) (x, y float64) {
	at := evaluate[[2]float64](w, `(r => [r.x + r.width / 2, r.y + r.height / 2])(document.getElementById(%q).getBoundingClientRect())`, id)
	return at[0], at[1]
}

// hold keeps keys down for so many milliseconds.
func (w window) hold(millis int, codes ...string) {
	for _, what := range []input.DispatchKeyEventType{input.DispatchKeyEventTypeKeyDown, input.DispatchKeyEventTypeKeyUp} {
		for _, code := range codes {
			_, err := chromedp.Call(w.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: what, Code: code, Key: code})
			require.NoError(w.t, err)
		}
		if millis > 0 || what == input.DispatchKeyEventTypeKeyUp {
			w.pause(millis)
		}
		millis = 0
	}
}

// touch keeps a finger on the screen for so many milliseconds.
func (w window) touch(millis int, x, y float64) {
	send := func(what input.DispatchTouchEventType) {
		_, err := chromedp.Call(w.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: what, TouchPoints: []*input.TouchPoint{{X: x, Y: y}}})
		require.NoError(w.t, err)
	}
	send(input.DispatchTouchEventTypeTouchStart)
	w.pause(millis)
	send(input.DispatchTouchEventTypeTouchEnd)
}

func (w window) photograph(name string) {
	if *pictures != "" {
		require.NoError(w.t, os.WriteFile(filepath.Join(*pictures, name+".png"), run(w, chromedp.CaptureScreenshot()), 0o644))
	}
}
