package inspect

import (
	"cmp"
	"slices"
	"time"

	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/tally"
)

const (
	maxColumns = 400
	maxSeries  = 9 // besides one for the rest
)

// graph cuts a tally into columns of time.
type graph struct {
	tally   *tally.Tally
	width   schema.Tick // of a column
	next    schema.Tick // where the next begins
	end     schema.Tick // beyond the last
	counted []int64     // by part, in the columns so far
	columns [][]share
}

// share is one part's bits in one column. It is negative if a message that began to
// arrive in an earlier column has been counted under its fields in this one.
type share struct {
	part int
	bits int64
}

func newGraph(t *tally.Tally, first, last schema.Tick, interval time.Duration) *graph {
	width := max((last-first)/maxColumns+1, schema.TicksIn(time.Second/2, max(interval, time.Millisecond)))
	return &graph{tally: t, width: width, next: first + width, end: last + width}
}

// advanceTo ends the columns that lie before a tick.
func (g *graph) advanceTo(tick schema.Tick) {
	for ; g.next <= min(tick, g.end); g.next += g.width {
		g.counted = append(g.counted, make([]int64, len(g.tally.Parts)-len(g.counted))...)
		var column []share
		for i, p := range g.tally.Parts {
			if p.Bits != g.counted[i] {
				column, g.counted[i] = append(column, share{i, p.Bits - g.counted[i]}), p.Bits
			}
		}
		g.columns = append(g.columns, column)
	}
}

// series returns the bits in each column, for the first rows of the table and then for the rest.
func (g *graph) series() [][]int64 {
	ranks := make([]int, len(g.tally.Parts))
	for i := range ranks {
		ranks[i] = i
	}
	slices.SortStableFunc(ranks, func(a, b int) int { return cmp.Compare(g.tally.Parts[b].Bits, g.tally.Parts[a].Bits) })
	top := ranks[:min(maxSeries, len(g.tally.Ranked()))]
	all := make([][]int64, len(top)+1)
	for i := range all {
		all[i] = make([]int64, len(g.columns))
	}
	for x, column := range g.columns {
		for _, s := range column {
			i := slices.Index(top, s.part)
			if i < 0 {
				i = len(top)
			}
			all[i][x] += s.bits
		}
	}
	return all
}
