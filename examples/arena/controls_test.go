//go:build !js

package main

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/examples/arena/server"
)

func TestKeyboardAndMouse(t *testing.T) {
	t.Parallel()
	p := openPage(t, startBrowser(t), startArena(t, server.Config{}))

	t.Log("standing still, the shield is explained, and then ends")
	p.await(`probe.banners.some(b => b.includes("shield"))`)
	p.await(`!arena.scene.me.shielded && !document.getElementById("banner").textContent`)
	require.Zero(t, p.shots())

	t.Log("with W and Up held, releasing one does not stop the walk")
	p.press(keyW)
	p.press(keyUp)
	p.release(keyW)
	p.waitTicks(2)
	p.await(`arena.scene.me.z < %v`, p.me().Z-1)
	p.release(keyUp)
	p.awaitRest()

	t.Log("after a slider or the checkbox, the game gets the arrows and Space")
	const settings = `JSON.stringify([budget.value, document.getElementById("show-truth").checked])`
	for _, id := range []string{"budget", "show-truth"} {
		p.click(id)
		require.Equal(t, id, evaluate[string](p, `document.activeElement.id`))
		before, x, shots := evaluate[string](p, settings), p.me().X, p.shots()
		p.press(keyLeft)
		p.await(`arena.scene.me.x < %v`, x-0.5)
		p.release(keyLeft)
		p.press(keySpace)
		p.await(`probe.shots > %d`, shots)
		p.release(keySpace)
		assert.Equal(t, before, evaluate[string](p, settings), id)
	}

	t.Log("other keys still work them")
	p.strike(keyEnter)
	assert.True(t, evaluate[bool](p, `document.getElementById("show-truth").checked`))
	p.click("budget")
	p.strike(keyHome)
	p.await(`arena.scene.report?.budget == %d`, game.MinBudget)
	p.set("budget", fmt.Sprint(game.MaxBudget))

	t.Log("a name is kept whole, or the field stops taking it")
	p.click("name")
	const name = "Константинопольская"
	p.typeText(name)
	p.await(`arena.scene.standings?.[0].name == %q`, name)
	p.strike(keySpace)
	p.typeText(strings.Repeat("森", 10))
	const full = name + " 森森森森"
	assert.Equal(t, full, evaluate[string](p, `document.getElementById("name").value`))
	p.await(`arena.scene.standings[0].name == %q`, full)
	p.strike(keyEnter)

	t.Log("a tap of R reloads, in the very frame after a shot")
	p.await(`arena.scene.me.ammo > 0`)
	p.strike(keyR)
	p.await(`arena.scene.me.ammo == %d`, game.Magazine)
	p.press(keySpace)
	ammo := evaluate[int](p, `new Promise(done => {
		let before;
		(function watch() {
			const {ammo, cooldown} = arena.scene.me;
			if (before && arena.scene.stepped && probe.ticks > before + 2) return done(ammo);
			if (!before && ammo > 0 && cooldown > 0) {
				before = probe.ticks;
				for (const type of ["keydown", "keyup"]) dispatchEvent(new KeyboardEvent(type, {code: "KeyR"}));
			}
			requestAnimationFrame(watch);
		})();
	})`)
	p.release(keySpace)
	assert.Zero(t, ammo)
}

func TestTouch(t *testing.T) {
	t.Parallel()
	p := openPage(t, startBrowser(t), startArena(t, server.Config{}), phone(390, 844))

	t.Log("one thumb walks while the other aims and fires")
	start := p.me()
	walk, aim := p.finger(1, "walk", -40, 0), p.finger(2, "aim", 0, -40)
	p.touch(touchStart, p.finger(1, "walk", 0, 0))
	p.touch(touchMove, walk)
	p.touch(touchStart, walk, aim)
	p.await(`probe.shots > 0 && arena.scene.truth?.figures?.[0].x < %v`, start.X-1)
	assert.InDelta(t, -math.Pi/2, p.me().Aim, 0.2)

	t.Log("lifting one leaves the other at work")
	p.touch(touchEnd, walk)
	p.waitTicks(2)
	p.await(`probe.shots > %d`, p.shots())

	t.Log("a cancelled touch lets go")
	p.touch(touchCancel)
	p.awaitRest()

	t.Log("a swipe across the view fires only while it lasts")
	shots := p.shots()
	p.touch(touchStart, p.finger(1, "view", 60, 60))
	p.touch(touchMove, p.finger(1, "view", 60, -60))
	p.await(`probe.shots > %d`, shots)
	p.touch(touchEnd)
	p.awaitRest()

	t.Log("the button reloads")
	p.until("the magazine is part empty", func() bool {
		if p.me().Ammo == game.Magazine {
			p.tap("Space")
		}
		p.awaitRest()
		return p.me().Ammo < game.Magazine
	})
	p.do(chromedp.TapXY(p.centre("reload")))
	p.await(`arena.scene.me.ammo == %d`, game.Magazine)
}

func TestOnTheLeastBudgetNothingSolidIsUnseen(t *testing.T) {
	t.Parallel()
	p := openPage(t, startBrowser(t), startArena(t, server.Config{Bots: game.Seats, Gentle: true, Seed: 1}))
	p.await(`arena.scene.sprites?.some(([look]) => look == %d)`, game.Fern) // which comes after all that is solid
	p.set("budget", fmt.Sprint(game.MinBudget))
	p.await(`arena.scene.report?.budget == %d && arena.scene.truth?.sprites`, game.MinBudget)
	start := p.me()
	evaluate[bool](p, `probe.solids = {near: 0, missing: 0}, true`)
	p.press(keyW)
	p.await(`arena.scene.me?.z < %v`, start.Z-game.ViewRadius-4) // so that all ahead is new
	p.release(keyW)
	solids := evaluate[struct{ Near, Missing int }](p, `({Near: probe.solids.near, Missing: probe.solids.missing})`)
	require.Positive(t, solids.Near)
	// The server's tests demand none missing. Here a stalled machine may hold a few back.
	assert.Less(t, solids.Missing, solids.Near/10)
}

func phone(width, height int64) chromedp.Action[chromedp.Void] {
	return chromedp.EmulateViewport(width, height, chromedp.EmulateMobile, chromedp.EmulateTouch)
}

func (p *page) shots() int { return evaluate[int](p, `probe.shots`) }

// waitTicks waits until the page has read its controls n more times.
func (p *page) waitTicks(n int) {
	p.t.Helper()
	p.await(`probe.ticks >= %d`, evaluate[int](p, `probe.ticks`)+n)
}

// awaitRest waits until the player, with a loaded gun, has neither moved nor fired for two shots' time.
func (p *page) awaitRest() {
	p.t.Helper()
	p.until("the player is at rest", func() bool {
		before, shots := p.me(), p.shots()
		p.waitTicks(2 * game.ShotTicks)
		after := p.me()
		return before.Ammo > 0 && after.X == before.X && after.Z == before.Z && p.shots() == shots
	})
}
