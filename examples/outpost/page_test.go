package main

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/outpost/game"
)

// visitor plays as a person would: by the page's text, and with keys or with a finger.
type visitor struct {
	window
	phone bool
}

func arrive(t *testing.T, browser context.Context, url string, phone bool) visitor {
	screen := chromedp.EmulateViewport(800, 520)
	if phone {
		screen = chromedp.EmulateViewport(390, 760, chromedp.EmulateMobile, chromedp.EmulateTouch)
	}
	return visitor{openWindow(t, browser, screen, chromedp.Navigate(url)), phone}
}

// enter types a line where the focus is.
func (v visitor) enter(text string) { run(v.window, chromedp.KeyEvent(text+"\r")) }

func (v visitor) press(button, key string) {
	if v.phone {
		run(v.window, chromedp.TapXY(v.middle(button)))
	} else {
		v.hold(0, key)
	}
}

// ask presses a button, and returns the outcome.
func (v visitor) ask(button, key string) string {
	evaluate[string](v.window, `document.getElementById("notice").textContent = ""`)
	v.press(button, key)
	v.shows("notice", ".")
	return v.text("notice")
}

// use does what the page offers. The server may not yet have run the last steps towards it.
func (v visitor) use(offer string) (outcome string) {
	v.t.Helper()
	v.shows("action", offer)
	v.until("it is in reach", func() bool {
		outcome = v.ask("use", "KeyE")
		return !strings.Contains(outcome, "out of reach")
	})
	return outcome
}

func (v visitor) say(text string) {
	v.press("line", "Enter")
	v.until("the box has the focus", func() bool { return evaluate[string](v.window, `document.activeElement.id`) == "line" })
	v.enter(text)
}

func (v visitor) offsetTo(x, z float64) (dx, dz float64) {
	_, err := fmt.Sscanf(v.text("position"), "%g, %g", &dx, &dz)
	require.NoError(v.t, err)
	return x - dx, z - dz
}

// goTo walks or drives in short moves. A slow machine lets go late, so each overshoot halves the next.
func (v visitor) goTo(x, z float64) {
	v.t.Helper()
	effort, lastX, lastZ := 1.0, 0.0, 0.0
	v.until(fmt.Sprint("the player is at ", x, z), func() bool {
		dx, dz := v.offsetTo(x, z)
		distance := math.Hypot(dx, dz)
		if distance < 1.5 {
			return true
		}
		if dx*lastX+dz*lastZ < 0 {
			effort = max(effort/2, 0.125)
		}
		lastX, lastZ = dx, dz
		millis := int(40*effort) * int(distance-1)
		if v.phone {
			stickX, stickY := v.middle("stick")
			push := 40 * effort / max(distance, 4)
			v.touch(millis, stickX+push*dx, stickY+push*dz)
			return false
		}
		var keys []string
		for key, along := range map[string]float64{"KeyD": dx, "KeyA": -dx, "KeyS": dz, "KeyW": -dz} {
			if along > distance/3 {
				keys = append(keys, key)
			}
		}
		v.hold(millis, keys...)
		return false
	})
}

// gather starts again if a wolf has sent the player home.
func (v visitor) gather(material string, x, z float64) {
	v.t.Helper()
	v.until("the player has some "+material, func() bool {
		v.goTo(x, z)
		return v.text("action") == "Gather "+material && v.ask("use", "KeyE") == "You took 3 "+material+"."
	})
}

func (v visitor) craftAndShoot() {
	assert.Contains(v.t, v.ask("craft", "KeyC"), "each of a wood and a stone")
	v.gather("wood", 15, -1)
	v.gather("stone", 17, 8)
	assert.Equal(v.t, "Arrows made: 3.", v.ask("craft", "KeyC"))
	v.shows("arrows", "^3$")
	v.shows("wood", "^0$")
	v.press("home", "KeyR")
	v.shows("position", "^0, 0$")
	v.press("world", "Space") // from here it can hit no wolf, whose successor might come closer
	v.shows("arrows", "^[0-2]$")
}

func TestTwoPagesPlay(t *testing.T) {
	browser := startChromium(t)
	for carrier, query := range map[string]string{"webtransport": "", "websocket": "/?websocket"} {
		t.Run(carrier, func(t *testing.T) {
			url := start(t, 0) + query
			desk, phone := arrive(t, browser, url, false), arrive(t, browser, url, true)
			both := map[string]visitor{"desk": desk, "phone": phone}
			photograph := func(scene string) {
				for name, v := range both {
					v.photograph(scene + "-" + name)
				}
			}
			photograph("welcome")

			t.Log("a name that is too long is explained, and markup stays text")
			desk.enter(strings.Repeat("é", game.MaxName))
			desk.shows("trouble", "A name is 1 to 24 bytes")
			evaluate[string](desk.window, `document.getElementById("name").value = ""`)
			const name, line = "<img src=x>", "<img src=x> we're here & ready"
			desk.enter("Ann")
			phone.enter(name)
			for _, v := range both {
				v.shows("nearby", "Ann.*"+name+"|"+name+".*Ann")
				require.Equal(t, carrier, v.text("carrier"))
			}
			desk.say(line)
			phone.shows("log", "^Ann "+regexp.QuoteMeta(line)+"$")
			phone.say("Coming")
			desk.shows("log", name+" Coming$")
			for _, v := range both {
				assert.Zero(t, evaluate[int](v.window, `document.images.length`))
				assert.Equal(t, "0, 0", v.text("position"), "typing is not walking")
			}

			t.Log("each gathers, crafts and shoots")
			desk.craftAndShoot()
			phone.craftAndShoot()

			t.Log("one drives the other, who then takes over")
			desk.goTo(0, 7)
			assert.Equal(t, "You are driving.", desk.use("Board"))
			phone.goTo(0, 7)
			assert.Equal(t, "You are the passenger.", phone.use("Board"))
			desk.goTo(8, -4)
			phone.until("the passenger has come along", func() bool { return math.Hypot(phone.offsetTo(8, -4)) < 5 })
			photograph("ride")
			assert.Equal(t, "You are on foot.", desk.use("Get off"))
			phone.goTo(-8, -4)
			assert.Equal(t, "You are on foot.", phone.use("Get off"))

			t.Log("the page's step agrees with the server's")
			for _, v := range both {
				corrections, err := strconv.Atoi(v.text("corrections"))
				require.NoError(t, err)
				assert.Less(t, corrections, 10, "a step that differed would be corrected on most ticks")
			}

			t.Log("each has a dungeon of their own")
			for _, v := range both {
				v.goTo(game.GateX, game.GateZ+1) // a tree stands behind it
			}
			for _, v := range both {
				assert.Equal(t, "This dungeon is yours alone.", v.use("Enter the dungeon"))
				v.shows("place", "Dungeon")
			}
			desk.shows("nearby", `^Ann \d+$`)
			phone.shows("nearby", "^"+name+` \d+$`)
			for _, v := range both {
				v.until("the dungeon's floor is drawn, which alone is bluer than it is green or red", func() bool {
					pixel := evaluate[[]int](v.window, `(pen => (pen.drawImage(document.getElementById("world"), 0, 0), [...pen.getImageData(0, 0, 1, 1).data]))(
						new OffscreenCanvas(1, 1).getContext("2d"))`)
					return pixel[2] > pixel[0] && pixel[0] > pixel[1]
				})
			}
			photograph("dungeon")
		})
	}
}

func TestCraftingCountsWhatHasNotBeenDrawnYet(t *testing.T) {
	v := arrive(t, startChromium(t), start(t, 0), false)
	v.enter("Ann")
	v.shows("nearby", "Ann")
	v.gather("wood", 15, -1)
	evaluate[bool](v.window, `(notice => new MutationObserver(() => {
		if (notice.textContent === "You took 3 stone.") document.getElementById("craft").click()
	}).observe(notice, {childList: true}))(document.getElementById("notice")), true`)
	v.until("the player has some stone", func() bool {
		v.goTo(17, 8)
		return v.text("action") == "Gather stone" && !strings.Contains(v.ask("use", "KeyE"), "out of reach")
	})
	v.shows("notice", "(?i)arrows")
	assert.Equal(t, "Arrows made: 3.", v.text("notice"))
}

func TestAMissingPageIsExplained(t *testing.T) {
	_, err := buildPage(t.TempDir())
	assert.ErrorContains(t, err, "run the outpost from its own folder")
}
