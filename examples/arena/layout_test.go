//go:build !js

package main

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/examples/arena/server"
)

var layouts = flag.String("layouts", "", "write a picture of each size of window into this `folder`")

func TestEveryPanelIsReadableFrom360PixelsUp(t *testing.T) {
	t.Parallel()
	p := openPage(t, startBrowser(t), startArena(t, server.Config{Bots: game.Seats, Gentle: true, Seed: 1}))
	name := strings.Repeat("Ж", game.MaxName)
	p.set("name", name)
	p.await(`document.querySelectorAll("#party li").length == 4 && leaders.textContent.includes(%q)`, name)
	// The first are phones, and the rest lie on either side of where the layout changes.
	for _, size := range [][2]int64{
		{360, 560}, {390, 844}, {640, 360}, {844, 390},
		{599, 400}, {600, 400}, {759, 700}, {760, 700}, {900, 640}, {901, 599}, {901, 600}, {1140, 600}, {1280, 760},
	} {
		p.do(chromedp.EmulateViewport(size[0], size[1]))
		for _, touch := range []bool{false, true} {
			label := fmt.Sprintf("%dx%d-touch-%v", size[0], size[1], touch)
			assert.Empty(t, evaluate[[]string](p, fmt.Sprintf(`document.body.classList.toggle("touch", %v), probe.layoutFaults()`, touch)), label)
			if *layouts != "" {
				p.savePicture(filepath.Join(*layouts, label+".png"))
			}
		}
	}
}
