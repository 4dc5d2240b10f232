package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// report collects one scene's results, as a table to read and as named figures.
type report struct {
	scene   scene
	table   strings.Builder
	figures map[string]float64
}

// row adds a line to the table. Tabs part its cells.
func (r *report) row(format string, args ...any) {
	fmt.Fprintf(&r.table, "  "+format+"\n", args...)
}

// figure records a value for -json, under the scene's name and key, and returns it.
func (r *report) figure(key string, value float64) float64 {
	r.figures[r.scene.name+"_"+key] = value
	return value
}

func (r *report) print(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintf(w, "%s: %s\n%s\n", r.scene.name, r.scene.title, r.table.String()); err != nil {
		return err
	}
	return w.Flush()
}

func ratio(a, b int) float64 { return float64(a) / float64(b) }
