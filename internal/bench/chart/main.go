// Chart reads the output of BenchmarkTick and writes an SVG of its fastest ticks.
//
//	go test -run '^$' -bench Tick | go run ./chart > ../../docs/performance.svg
package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func main() {
	rows, err := read(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(draw(rows))
}

// row is one stage at one size, in milliseconds.
type row struct {
	label          string
	earshot, plain float64
}

var result = regexp.MustCompile(`^BenchmarkTick/(\w+)/(\w+)/(earshot|plain)\S*\s.*\s([\d.]+) best-ns/op`)

// read pairs the best Earshot result of each stage and size with the best plain one.
func read(r io.Reader) ([]row, error) {
	var rows []row
	lines := bufio.NewScanner(r)
	for lines.Scan() {
		m := result.FindStringSubmatch(lines.Text())
		if m == nil {
			continue
		}
		ns, err := strconv.ParseFloat(m[4], 64)
		if err != nil {
			return nil, err
		}
		label := m[1] + " " + m[2]
		i := slices.IndexFunc(rows, func(r row) bool { return r.label == label })
		if i < 0 {
			i, rows = len(rows), append(rows, row{label, math.Inf(1), math.Inf(1)})
		}
		if m[3] == "earshot" {
			rows[i].earshot = min(rows[i].earshot, ns/1e6)
		} else {
			rows[i].plain = min(rows[i].plain, ns/1e6)
		}
	}
	rows = slices.DeleteFunc(rows, func(r row) bool { return math.IsInf(r.earshot+r.plain, 1) })
	if len(rows) == 0 {
		return nil, errors.Join(errors.New("no pair of earshot and plain results in the input"), lines.Err())
	}
	return rows, lines.Err()
}

const (
	left, top   = 130, 62
	decade      = 120 // pixels
	decades     = 5   // from 0.1 ms
	rowHeight   = 26
	blue, brown = "#1f6feb", "#b45309"
)

func x(ms float64) float64 { return left + decade*min(max(math.Log10(ms)+1, 0), decades) }

func draw(rows []row) string {
	var b strings.Builder
	width, bottom := left+decade*decades+70, top+rowHeight*len(rows)
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="%d" y="26" font-size="15">Fastest tick on one core: <tspan fill=%q>● Earshot</tspan> and <tspan fill=%q>■ plain Go</tspan> (log scale)</text>
`, width, bottom+20, left, blue, brown)
	for i := range decades + 1 {
		ms := math.Pow10(i - 1)
		fmt.Fprintf(&b, `<path d="M%.0f %dV%d" stroke="#ddd"/><text x="%[1]v" y="%[4]d" text-anchor="middle" fill="#555">%g ms</text>`+"\n", x(ms), top-14, bottom-10, bottom+8, ms)
	}
	for i, r := range rows {
		y := top + rowHeight*i
		fmt.Fprintf(&b, `<text x="%d" y="%d" text-anchor="end">%s</text>`, left-12, y+4, r.label)
		fmt.Fprintf(&b, `<path d="M%.1f %dH%.1f" stroke="#999"/><circle cx="%.1[1]f" cy="%[2]d" r="5" fill=%[4]q/>`, x(r.earshot), y, x(r.plain), blue)
		fmt.Fprintf(&b, `<rect x="%.1f" y="%d" width="9" height="9" fill=%q/>`, x(r.plain)-4.5, y-4, brown)
		fmt.Fprintf(&b, `<text x="%.1f" y="%d">%.1f×</text>`+"\n", x(r.plain)+12, y+4, r.plain/r.earshot)
	}
	return b.String() + "</svg>\n"
}
