package main

import (
	"fmt"
	"strings"

	"github.com/earshot-go/earshot/examples/replay/internal/movement"
)

// maxDots bounds each kind of dot on a map, and so the size of the file.
const maxDots = 5000

// lens places the ground on a map, north up.
type lens struct {
	centre movement.Point
	scale  float64 // pixels for each unit
}

// newLens frames the viewer's surroundings, or the whole log if that is smaller.
func newLens(log *movement.Log, eye movement.Point, reach, least float64) lens {
	left, right := max(log.Min.X, eye.X-reach), min(log.Max.X, eye.X+reach)
	near, far := max(log.Min.Y, eye.Y-reach), min(log.Max.Y, eye.Y+reach)
	return lens{
		centre: movement.Point{X: (left + right) / 2, Y: (near + far) / 2},
		scale:  0.88 * min(mapWidth/max(right-left, least), mapHeight/max(far-near, least)),
	}
}

func (l lens) place(p movement.Point) (x, y float64) {
	return mapWidth/2 + (p.X-l.centre.X)*l.scale, mapHeight/2 - (p.Y-l.centre.Y)*l.scale
}

func (l lens) shows(p movement.Point) bool {
	x, y := l.place(p)
	return x >= 0 && x <= mapWidth && y >= 0 && y <= mapHeight
}

func (l lens) dots(c *canvas, class string, radius float64, list []sighting) {
	for _, s := range list[:min(len(list), maxDots)] {
		x, y := l.place(s.at)
		c.circle(class, x, y, radius, shorten(s.ID, 100))
	}
}

func (l lens) trails(c *canvas, list []sighting, now float64) {
	var path strings.Builder
	for _, s := range list[:min(len(list), maxDots)] {
		for i, verb := range "MLLLL" {
			x, y := l.place(s.At(now - float64(i)/4))
			fmt.Fprintf(&path, "%c%.1f %.1f", verb, x, y)
		}
	}
	c.add(`<path class="trail" d="%s"/>`, &path)
}

// frame draws one map: its heading, the viewer's circle, the contents and a scale.
func (l lens) frame(c *canvas, left float64, heading string, ride sighting, radius float64, contents func()) {
	c.text("head", left, mapTop-10, heading)
	c.rect("panel", left, mapTop, mapWidth, mapHeight)
	c.add(`<svg x="%g" y="%d" width="%d" height="%d">`, left, mapTop, mapWidth, mapHeight)
	x, y := l.place(ride.at)
	c.circle("sight", x, y, radius*l.scale, "the viewer's radius")
	contents()
	l.dots(c, "ride", 6, []sighting{ride})
	if x < mapWidth/2 {
		c.text("name", x+9, y-7, shorten(ride.ID, 24))
	} else {
		c.text("name end", x-9, y-7, shorten(ride.ID, 24))
	}
	bar := roundUp(40 / l.scale)
	c.line("rule", 12, mapHeight-10, 12+bar*l.scale, mapHeight-10)
	c.text("", 18+bar*l.scale, mapHeight-6, fmt.Sprintf("%.6g", bar))
	c.add(`</svg>`)
}

// drawMaps draws the filmed replica beside the truth at the tick of its newest packet.
func (s *simulation) drawMaps(c *canvas) {
	f, w := &s.film, s.world
	if f.ride == nil {
		c.rect("panel", margin, mapTop, pageWidth-2*margin, mapHeight)
		c.text("mid", pageWidth/2, mapTop+mapHeight/2, "Viewer 1 never received the entity that it rides, so there is nothing to draw.")
		return
	}
	now, radius := w.time(f.step), float64(s.radius)
	ride := sighting{f.ride, f.ride.At(now)}
	l := newLens(w.log, ride.at, 1.4*radius, 10*w.step)
	held := map[*actor]bool{}
	for _, h := range f.held {
		held[h.actor] = true
	}
	var near, far, absent []sighting
	alive := 0
	for i := range w.actors {
		a := &w.actors[i]
		if !a.Begun(now) || a.Over(now) {
			continue
		}
		alive++
		if truth := (sighting{a, a.At(now)}); inSight(w.body(ride.at), w.body(truth.at), s.radius) {
			if near = append(near, truth); !held[a] {
				absent = append(absent, truth)
			}
		} else if l.shows(truth.at) {
			far = append(far, truth)
		}
	}
	size := 3.5
	if len(near) > 500 {
		size = 2
	}
	l.frame(c, margin, fmt.Sprintf("The truth at %.1f s: %s alive, %s in sight", now, count(alive), count(len(near))), ride, radius, func() {
		l.trails(c, far, now)
		l.trails(c, near, now)
		l.dots(c, "far", size, far)
		l.dots(c, "near", size, near)
	})
	l.frame(c, pageWidth-margin-mapWidth, fmt.Sprintf("Viewer 1's replica at its fullest: %s held", count(len(f.held))), ride, radius, func() {
		for _, h := range f.held[:min(len(f.held), maxDots)] {
			if truth := h.At(now); truth.Distance(h.at)*l.scale > size {
				x1, y1 := l.place(h.at)
				x2, y2 := l.place(truth)
				c.line("lag", x1, y1, x2, y2)
			}
		}
		l.dots(c, "absent", size, absent)
		l.dots(c, "near", size, f.held)
	})
	drawLegend(c)
}

func drawLegend(c *canvas) {
	const y = mapTop + mapHeight + 22
	for _, key := range []struct {
		class, label string
		x            float64
	}{
		{"ride", "the viewer", 38}, {"near", "in sight, or held", 140}, {"far", "out of sight", 280}, {"trail", "last second", 396},
		{"absent", "in sight, not yet received", 518}, {"lag", "way to the true position", 730},
	} {
		if key.class == "trail" || key.class == "lag" {
			c.line(key.class, key.x-8, y, key.x+6, y)
		} else {
			c.circle(key.class, key.x, y, 4.5, key.label)
		}
		c.text("", key.x+11, y+4, key.label)
	}
}
