//go:build !js

package main

import (
	"flag"
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/arena/client"
	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/examples/arena/server"
)

var screenshot = flag.String("screenshot", "", "write a picture of the game to this `file`")

func TestTwoPagesPlay(t *testing.T) {
	t.Parallel()
	browser := startBrowser(t)
	url := startArena(t, server.Config{Bots: game.Seats, Gentle: true, Seed: 1})
	hunter, quarry := openPage(t, browser, url), openPage(t, browser, url+"/?websocket")
	require.Equal(t, "webtransport", hunter.carrier())
	require.Equal(t, "websocket", quarry.carrier())
	require.NotEqual(t, game.PartyOf(hunter.seat), game.PartyOf(quarry.seat))

	t.Log("each page sees the other's player, and three more in its party frame")
	hunter.await(`arena.scene.figures.some(f => f.seat == %d)`, quarry.seat)
	quarry.await(`arena.scene.figures.some(f => f.seat == %d)`, hunter.seat)
	hunter.await(`document.querySelectorAll("#party li").length == 4`)

	t.Log("a name that is markup stays text")
	const markup = `<img src=x id=injected>`
	quarry.set("name", markup)
	hunter.await(`arena.scene.standings.some(s => s.name == %q)`, markup)
	quarry.await(`document.querySelector("#party").textContent.includes(%q)`, markup)
	quarry.await(`document.querySelector("#leaders").textContent.includes(%q)`, markup)
	for _, p := range []*page{hunter, quarry} {
		assert.False(t, evaluate[bool](p, `!!document.querySelector("img")`))
	}
	hunter.set("name", "Hunter")
	quarry.set("name", "Quarry")

	t.Log("the sliders reach the network")
	for _, p := range []*page{hunter, quarry} {
		p.set("latency", "150")
		p.set("loss", "10")
		p.set("budget", "72000")
	}
	hunter.await(`arena.scene.report?.roundTrip >= 300 && arena.scene.report.loss > 0.03 && arena.scene.report.budget == 72000`)

	quarry.await(`arena.scene.report?.roundTrip >= 300 && arena.scene.report.budget == 72000`)

	t.Log("one player moves, and the other page sees it")
	start := hunter.figure(quarry.seat)
	quarry.walk()
	hunter.until("the page draws the player further on", func() bool { return hunter.figure(quarry.seat).Z > start.Z+1 })

	t.Log("a shot lands")
	hunter.until("the shield has ended", func() bool { return !hunter.figure(quarry.seat).Shielded })
	if *screenshot != "" {
		hunter.awaitGoodPicture()
	}
	require.Equal(t, game.MaxHealth, quarry.me().Health)
	evaluate[int](quarry, `setInterval(() => globalThis.wounded ||= arena.scene.me?.health < 100, 10)`)
	hunter.until("the server confirms a hit", func() bool {
		hunter.fireAt(hunter.figure(quarry.seat))
		return evaluate[bool](hunter, fmt.Sprintf(`arena.hits[%d] > 0`, quarry.seat))
	})
	if *screenshot != "" {
		hunter.photograph(*screenshot, hunter.figure(quarry.seat))
	}
	quarry.await(`globalThis.wounded`)

	t.Log("a reload returns to the same seat, and the same body")
	before := hunter.me()
	require.False(t, before.Shielded)
	hunter.reload()
	after := hunter.me()
	assert.Equal(t, before.Seat, after.Seat)
	assert.False(t, after.Shielded, "a new body would have a shield")
	assert.Less(t, math.Hypot(float64(after.X-before.X), float64(after.Z-before.Z)), 0.1)
	hunter.walk()

	t.Log("a player who is brought down sees a kill-cam, until the respawn")
	evaluate[int](quarry, `new MutationObserver(() => {
		if (!arena.scene.replay) return;
		globalThis.killCam = document.querySelector("#stage.replay #banner").textContent;
	}).observe(document.querySelector("#banner"), {childList: true, characterData: true, subtree: true}) ?? 0`)
	hunter.until("the kill-cam has begun", func() bool {
		// On a slow machine the player may have respawned out of sight by now.
		if target := evaluate[*game.Figure](hunter, figureScript(quarry.seat)); target != nil {
			hunter.fireAt(*target)
		}
		return evaluate[bool](quarry, `!!globalThis.killCam`)
	})
	assert.Regexp(t, "Kill-cam: how .Hunter. downed you", evaluate[string](quarry, `killCam`))
	quarry.await(`!arena.scene.replay && !document.querySelector(".replay") && arena.scene.me.health == 100`)
}

// walk goes across the glade until the server's truth has the player 1.5 m further on.
func (p *page) walk() {
	truth := func() float32 {
		return found[float32](p, fmt.Sprintf(`arena.scene.truth?.figures?.find(f => f.seat == %d)?.z`, p.seat))
	}
	goal := truth() + 1.5
	p.until("the server has moved the player", func() bool {
		if p.me().Z < goal+0.5 {
			p.tap("KeyS")
		}
		return truth() > goal
	})
}

func (p *page) carrier() string { return found[string](p, `arena.scene.carrier || null`) }

func (p *page) me() client.Self { return found[client.Self](p, `arena.scene.me`) }

// figure returns a player as the page draws it.
func (p *page) figure(seat int) game.Figure { return found[game.Figure](p, figureScript(seat)) }

func figureScript(seat int) string {
	return fmt.Sprintf(`arena.scene.figures?.find(f => f.seat == %d)`, seat)
}

// fireAt clicks in the direction of a place in the arena.
func (p *page) fireAt(target game.Figure) {
	me := p.me()
	dx, dz := game.Direction(game.Bearing(target.X-me.X, target.Z-me.Z))
	centre := evaluate[[2]float64](p, `[arena.painter.view.clientWidth / 2, arena.painter.view.clientHeight / 2]`)
	p.do(chromedp.MouseClickXY(centre[0]+100*float64(dx), centre[1]+100*float64(dz)))
}

// awaitGoodPicture enlarges the window, and waits for a full graph and for company.
func (p *page) awaitGoodPicture() {
	p.do(chromedp.EmulateViewport(1280, 760))
	p.await(`arena.graph.samples.at(-1).millis - arena.graph.samples[0].millis > 14500`)
	p.await(`arena.scene.figures.length >= 6`)
}

// photograph fires once more, and saves the frame that shows the shot.
func (p *page) photograph(file string, target game.Figure) {
	evaluate[bool](p, `(arena.painter.paint = function (scene, ...rest) {
		if (!globalThis.frozen) Object.getPrototypeOf(this).paint.call(this, scene, ...rest);
		globalThis.frozen ||= scene.effects?.some(e => e.kind == "shot" && e.seat == scene.me.seat);
	}, true)`)
	p.until("the shot is on the screen", func() bool {
		p.fireAt(target)
		return evaluate[bool](p, `!!globalThis.frozen`)
	})
	p.savePicture(file)
}

func (p *page) savePicture(file string) {
	picture, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
	require.NoError(p.t, err)
	require.NoError(p.t, os.WriteFile(file, picture, 0o644))
}
