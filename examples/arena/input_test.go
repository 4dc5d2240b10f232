//go:build !js

package main

import (
	"context"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// These go through the browser's own input handling, as a person's hands do.

func call[P any](p *page, command cdp.Command[P, cdp.Empty], params P) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	_, err := chromedp.Call(ctx, command, params)
	require.NoError(p.t, err)
}

type key struct {
	code, name string
	number     int64
}

var (
	keyW     = key{"KeyW", "w", 87}
	keyR     = key{"KeyR", "r", 82}
	keyUp    = key{"ArrowUp", "ArrowUp", 38}
	keyLeft  = key{"ArrowLeft", "ArrowLeft", 37}
	keySpace = key{"Space", " ", 32}
	keyEnter = key{"Enter", "Enter", 13}
	keyHome  = key{"Home", "Home", 36}
)

func (p *page) key(what input.DispatchKeyEventType, k key) {
	p.t.Helper()
	event := input.DispatchKeyEventParams{Type: what, Code: k.code, Key: k.name, WindowsVirtualKeyCode: k.number}
	if len(k.name) == 1 && what == input.DispatchKeyEventTypeKeyDown {
		event.Text = k.name
	}
	call(p, input.DispatchKeyEvent, event)
}

func (p *page) press(k key)   { p.key(input.DispatchKeyEventTypeKeyDown, k) }
func (p *page) release(k key) { p.key(input.DispatchKeyEventTypeKeyUp, k) }

func (p *page) strike(k key) {
	p.press(k)
	p.release(k)
}

func (p *page) typeText(text string) { call(p, input.InsertText, input.InsertTextParams{Text: text}) }

// centre scrolls to an element, and returns where its middle is.
func (p *page) centre(id string) (x, y float64) {
	p.t.Helper()
	at := evaluate[[2]float64](p, fmt.Sprintf(`{
		const element = document.getElementById(%q);
		element.scrollIntoView({block: "nearest"});
		const box = element.getBoundingClientRect();
		new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done([box.x + box.width / 2, box.y + box.height / 2]))))
	}`, id))
	return at[0], at[1]
}

func (p *page) click(id string) { p.do(chromedp.MouseClickXY(p.centre(id))) }

// finger returns a touch at an offset from an element's middle.
func (p *page) finger(number float64, id string, dx, dy float64) *input.TouchPoint {
	x, y := p.centre(id)
	return &input.TouchPoint{ID: &number, X: x + dx, Y: y + dy}
}

const (
	touchStart  = input.DispatchTouchEventTypeTouchStart
	touchMove   = input.DispatchTouchEventTypeTouchMove
	touchEnd    = input.DispatchTouchEventTypeTouchEnd // lifts the given fingers, or else all
	touchCancel = input.DispatchTouchEventTypeTouchCancel
)

func (p *page) touch(what input.DispatchTouchEventType, fingers ...*input.TouchPoint) {
	p.t.Helper()
	call(p, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: what, TouchPoints: append([]*input.TouchPoint{}, fingers...)})
}
