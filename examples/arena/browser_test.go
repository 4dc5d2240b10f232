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
	browser := startBrowser(t)
	url := startArena(t, server.Config{Bots: game.Seats, Gentle: true, Seed: 1})
	hunter, quarry := openPage(t, browser, url), openPage(t, browser, url)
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
		p.set("budget", "48000")
	}
	hunter.await(`arena.report.roundTrip >= 300 && arena.report.loss > 0.03 && arena.report.budget == 48000`)

	t.Log("one player moves, and the other page sees it")
	start := hunter.figure(quarry.seat)
	quarry.until("the player has walked", func() bool {
		quarry.tap("KeyS") // across the glade
		return quarry.me().Z > start.Z+2
	})
	hunter.await(`arena.scene.figures.some(f => f.seat == %d && f.z > %v)`, quarry.seat, start.Z+1.5)
	hunter.await(`arena.report.truth.figures.some(f => f.seat == %d && f.z > %v)`, quarry.seat, start.Z+1.5)

	t.Log("a shot lands")
	quarry.until("firing has lowered the shield", func() bool {
		quarry.fireAt(game.Figure{X: 50})
		return !hunter.figure(quarry.seat).Shielded
	})
	if *screenshot != "" {
		hunter.await(`arena.graph.samples.at(-1).millis - arena.graph.samples[0].millis > 14500`)
		hunter.await(`arena.scene.figures.length >= 5`)
	}
	require.Equal(t, game.MaxHealth, quarry.me().Health)
	evaluate[int](quarry, `setInterval(() => globalThis.wounded ||= arena.scene.me?.health < 100, 10)`)
	target := hunter.figure(quarry.seat)
	hunter.until("the server confirms a hit", func() bool {
		hunter.fireAt(target)
		return evaluate[bool](hunter, fmt.Sprintf(`arena.hits[%d] > 0`, quarry.seat))
	})
	if *screenshot != "" {
		picture, err := chromedp.Run(hunter.ctx, chromedp.CaptureScreenshot())
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(*screenshot, picture, 0o644))
	}
	quarry.await(`globalThis.wounded`)

	t.Log("a reload returns to the same seat, and the same body")
	before := hunter.me()
	require.False(t, before.Shielded)
	hunter.reload()
	after := hunter.me()
	assert.True(t, evaluate[bool](hunter, `arena.welcome.resumed`))
	assert.Equal(t, before.Seat, after.Seat)
	assert.False(t, after.Shielded, "a new body would have a shield")
	assert.Less(t, math.Hypot(float64(after.X-before.X), float64(after.Z-before.Z)), 0.1)
	hunter.until("the player walks again", func() bool {
		hunter.tap("KeyS")
		return hunter.me().Z > after.Z+1
	})
	hunter.await(`arena.report.truth.figures.some(f => f.seat == %d && f.z > %v)`, hunter.seat, after.Z+0.5)
}

func (p *page) me() client.Self { return found[client.Self](p, `arena.scene.me`) }

// figure returns a player as the page draws it.
func (p *page) figure(seat int) game.Figure {
	return found[game.Figure](p, fmt.Sprintf(`arena.scene.figures?.find(f => f.seat == %d)`, seat))
}

// fireAt clicks in the direction of a place in the arena.
func (p *page) fireAt(target game.Figure) {
	me := p.me()
	dx, dz := game.Direction(game.Bearing(target.X-me.X, target.Z-me.Z))
	centre := evaluate[[2]float64](p, `[arena.painter.view.clientWidth / 2, arena.painter.view.clientHeight / 2]`)
	p.do(chromedp.MouseClickXY(centre[0]+200*float64(dx), centre[1]+200*float64(dz)))
}
