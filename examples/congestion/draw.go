package main

import (
	"bytes"
	"fmt"
	"math"
	"time"
)

// The picture's layout, in pixels.
const (
	width, height = 800, 440
	left, right   = 60, 780
)

const grey, blue, orange = "#6b7280", "#1f6feb", "#b45309"

// panel is a chart against time.
type panel struct {
	*bytes.Buffer
	top, bottom float64
	most        float64 // the value at the top
}

func draw(points []point) []byte {
	var capacity, rate, wait []float64
	for _, p := range points {
		capacity, rate = append(capacity, p.capacity/1000), append(rate, p.rate/1000)
		wait = append(wait, float64(p.wait)/float64(time.Millisecond))
	}
	var out bytes.Buffer
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">`+"\n", width, height)
	fmt.Fprintln(&out, `<rect width="100%" height="100%" fill="#fff"/>`)

	above := newPanel(&out, 40, 220, 200, rate)
	above.title(fmt.Sprintf(`The link's <tspan fill="%s">capacity</tspan> (dashed) and the <tspan fill="%s">rate sent</tspan>, in kbit/s`, grey, blue))
	above.plot(capacity, grey, "5 3")
	above.plot(rate, blue, "none")

	below := newPanel(&out, 270, 410, 250, wait)
	below.title(fmt.Sprintf(`The longest <tspan fill="%s">wait in its queue</tspan>, in ms`, orange))
	below.plot(wait, orange, "none")
	for t := time.Duration(0); t <= length; t += 10 * time.Second {
		below.label(xAt(t), below.bottom+20, "middle", fmt.Sprint(t.Seconds(), " s"))
	}
	fmt.Fprintln(&out, "</svg>")
	return out.Bytes()
}

// newPanel draws a grid with a line at each multiple of unit, high enough for the values.
func newPanel(out *bytes.Buffer, top, bottom, unit float64, values []float64) panel {
	p := panel{out, top, bottom, unit}
	for _, v := range values {
		p.most = max(p.most, unit*math.Ceil(v/unit))
	}
	for v := 0.0; v <= p.most; v += unit {
		fmt.Fprintf(p, `<path d="M%d %.1fH%d" stroke="#ddd"/>`+"\n", left, p.yAt(v), right)
		p.label(left-8, p.yAt(v)+4, "end", fmt.Sprint(v))
	}
	return p
}

func xAt(t time.Duration) float64 { return left + (right-left)*t.Seconds()/length.Seconds() }

func (p panel) yAt(v float64) float64 { return p.bottom - (p.bottom-p.top)*v/p.most }

func (p panel) title(markup string) {
	fmt.Fprintf(p, `<text x="%d" y="%.0f" font-size="15">%s</text>`+"\n", left, p.top-14, markup)
}

func (p panel) label(x, y float64, anchor, text string) {
	fmt.Fprintf(p, `<text x="%.1f" y="%.1f" text-anchor="%s" fill="#555">%s</text>`+"\n", x, y, anchor, text)
}

// plot draws each value as level for its step.
func (p panel) plot(values []float64, colour, dashes string) {
	fmt.Fprintf(p, `<path fill="none" stroke="%s" stroke-width="1.5" stroke-dasharray="%s" d="M%d %.1f`, colour, dashes, left, p.yAt(values[0]))
	for i, v := range values {
		fmt.Fprintf(p, "V%.1fH%.1f", p.yAt(v), xAt(time.Duration(i+1)*step))
	}
	fmt.Fprintln(p, `"/>`)
}
