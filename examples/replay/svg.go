package main

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// The page's layout, in pixels.
const (
	pageWidth, pageHeight = 1000, 880
	margin                = 32
	mapTop                = 118
	mapWidth, mapHeight   = 456, 420
	chartLeft, chartTop   = 76, 646
	chartWidth            = pageWidth - margin - chartLeft
	chartHeight           = 180
)

const style = `text{font:13px system-ui,sans-serif;fill:#4b5563}
.title{font-size:20px;font-weight:600;fill:#111827}.head{font-size:14px;font-weight:600;fill:#111827}
.end{text-anchor:end}.mid{text-anchor:middle}
.name{font-weight:600;fill:#111827;stroke:#f9fafb;stroke-width:3;paint-order:stroke}
.panel{fill:#f9fafb;stroke:#d1d5db}.sight{fill:#2563eb;fill-opacity:.06;stroke:#2563eb;stroke-opacity:.5}
.near{fill:#2563eb}.far{fill:#9ca3af}.ride{fill:#111827;stroke:#fff;stroke-width:1.5}
.absent{fill:none;stroke:#d9480f;stroke-width:1.5}.lag{stroke:#d9480f;stroke-width:1.5}
.trail{fill:none;stroke:#9ca3af;stroke-opacity:.55}.grid{stroke:#e5e7eb}.rule{stroke:#4b5563}
.mark{stroke:#4b5563;stroke-dasharray:4 4}.frozen{fill:#f3f4f6}
.area{fill:#2563eb;fill-opacity:.15;stroke:#2563eb;stroke-width:1.5;stroke-linejoin:round}`

// canvas writes SVG. The user's words reach it only through escape.
type canvas struct{ bytes.Buffer }

func (c *canvas) add(format string, args ...any) { fmt.Fprintf(c, format+"\n", args...) }

func (c *canvas) text(class string, x, y float64, words string) {
	c.add(`<text class="%s" x="%.1f" y="%.1f">%s</text>`, class, x, y, escape(words))
}

func (c *canvas) line(class string, x1, y1, x2, y2 float64) {
	c.add(`<line class="%s" x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f"/>`, class, x1, y1, x2, y2)
}

func (c *canvas) rect(class string, x, y, width, height float64) {
	c.add(`<rect class="%s" x="%.1f" y="%.1f" width="%.1f" height="%.1f"/>`, class, x, y, width, height)
}

func (c *canvas) circle(class string, x, y, r float64, tip string) {
	c.add(`<circle class="%s" cx="%.1f" cy="%.1f" r="%.1f"><title>%s</title></circle>`, class, x, y, r, escape(tip))
}

func escape(s string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(s)) // a Builder cannot fail
	return b.String()
}

func shorten(s string, most int) string {
	if r := []rune(s); len(r) > most {
		return string(r[:most-1]) + "…"
	}
	return s
}

// picture draws the first viewer's replica beside the truth, and its bandwidth.
func (s *simulation) picture(r report) []byte {
	var c canvas
	title := "Replay of " + shorten(filepath.Base(s.opt.source()), 60)
	c.add(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img">`, pageWidth, pageHeight)
	c.add(`<title>%s</title><style>%s</style><rect width="100%%" height="100%%" fill="#fff"/>`, escape(title), style)
	c.text("title", margin, 40, title)
	c.text("", margin, 64, fmt.Sprintf("%s, %s, radius %g, %g Hz. Link: %s.",
		several(r.Entities, "entity", "entities"), several(r.Viewers, "viewer", "viewers"), s.opt.radius, s.opt.rate, shorten(s.opt.network.describe(), 90)))
	s.drawMaps(&c)
	s.drawBandwidth(&c, r)
	c.add(`</svg>`)
	return c.Bytes()
}

func (s *simulation) drawBandwidth(c *canvas, r report) {
	const bottom, right = chartTop + chartHeight, chartLeft + chartWidth
	// Each bar is a second, or in a long run the busiest of several.
	stride := (len(s.film.bits)-1)/chartWidth + 1
	var kbits []float64
	for seconds := range slices.Chunk(s.film.bits, stride) {
		kbits = append(kbits, float64(slices.Max(seconds))/1000)
	}
	peak, budget := max(slices.Max(kbits), 0.1), float64(s.opt.budget)/1000
	showBudget := budget > 0 && budget < 2*peak
	if showBudget {
		peak = max(peak, budget)
	}
	span, top := float64(len(s.film.bits)), peak*1.15
	x := func(seconds float64) float64 { return chartLeft + min(seconds/span, 1)*chartWidth }
	y := func(kbit float64) float64 { return bottom - kbit/top*chartHeight }

	c.text("head", margin, chartTop-24, "Sent to viewer 1, kbit/s")
	c.text("end", right, chartTop-24, fmt.Sprintf("Mean of all viewers %s; plain broadcast %s", figure(r.KbitPerViewer), figure(r.BroadcastKbit)))
	if frozen := x(r.Seconds); r.SettleTicks > 0 {
		c.rect("frozen", frozen, chartTop, right-frozen, chartHeight)
		if right-frozen > 50 {
			c.text("mid", (frozen+right)/2, chartTop+14, "frozen")
		}
	}
	for i, gap := 0.0, roundUp(top/5); i*gap <= top; i++ {
		c.line("grid", chartLeft, y(i*gap), right, y(i*gap))
		c.text("end", chartLeft-8, y(i*gap)+4, fmt.Sprintf("%.6g", i*gap))
	}
	for at, gap := 0.0, roundUp(max(span/10, 1)); at <= span; at += gap {
		c.line("rule", x(at), bottom, x(at), bottom+4)
		c.text("mid", x(at), bottom+20, count(int(at))+" s")
	}
	var path strings.Builder
	for i, kbit := range kbits {
		fmt.Fprintf(&path, "V%.1fH%.1f", y(kbit), x(float64((i+1)*stride)))
	}
	c.add(`<path class="area" d="M%d %d%sV%[2]d"/>`, chartLeft, bottom, &path)
	c.line("rule", chartLeft, bottom, right, bottom)
	if showBudget {
		c.line("mark", chartLeft, y(budget), right, y(budget))
		c.text("", chartLeft+4, y(budget)-6, fmt.Sprintf("budget %g", budget))
	}
	if s.film.ride != nil {
		at := x(s.world.time(s.film.step))
		c.line("mark", at, chartTop, at, bottom)
		c.text("mid", min(at, right-30), chartTop-4, "pictured")
	}
}
