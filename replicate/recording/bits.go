package recording

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/earshot-go/earshot/replicate/internal/replica"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/tally"
)

// Table says what the bits of a stream's applied packets were for. It leaves out lost
// packets, and the transport's overhead.
type Table struct {
	Bits     int64 // the sum of the parts'
	Packets  int64
	Duration time.Duration // of the stream
	Parts    []Part        // those that have bits, the largest first
}

// Part is one row of a [Table].
type Part struct {
	_ [0]func()

	// Name is "ship.yaw" for a field of a kind or an event, and "ship (ids)" for what
	// says which entities or events those are, and how they are coded. Any other, such as
	// "header", is of no kind or event.
	Name string
	Of   string // the kind's or the event's name, or ""
	Bits int64
}

func newTable(t *tally.Tally, d time.Duration) Table {
	table := Table{Bits: t.Bits, Packets: t.Packets, Duration: d}
	for _, p := range t.Ranked() {
		table.Parts = append(table.Parts, Part{Name: p.Name, Of: p.Of, Bits: p.Bits})
	}
	return table
}

// String lays the table out, with each kind's or event's parts under their total.
// A name that could mislead a terminal is quoted.
func (t Table) String() string {
	type row struct {
		name string
		bits int64
	}
	var groups [][]row // each begins with its total
	places := map[string]int{}
	for _, p := range t.Parts {
		if _, known := places[p.Of]; !known {
			name := printable(p.Of)
			if p.Of == "" {
				name = "(the rest)"
			}
			places[p.Of], groups = len(groups), append(groups, []row{{name: name}})
		}
		i := places[p.Of]
		groups[i][0].bits += p.Bits
		groups[i] = append(groups[i], row{"  " + printable(p.Name), p.Bits})
	}
	slices.SortStableFunc(groups, func(a, b []row) int { return cmp.Compare(b[0].bits, a[0].bits) })
	rows := append(slices.Concat(groups...), row{"total", t.Bits})

	width := 0
	for _, r := range rows {
		width = max(width, len([]rune(r.name)))
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%-*s %13s %9s %7s\n", width, "part", "bits", "kbit/s", "share")
	for _, r := range rows {
		rate, share := float64(r.bits)/max(t.Duration.Seconds(), 1e-3)/1000, 100*float64(r.bits)/float64(max(t.Bits, 1))
		fmt.Fprintf(&out, "%-*s %13d %9.2f %6.1f%%\n", width, r.name, r.bits, rate, share)
	}
	return out.String()
}

func printable(name string) string {
	if quoted := strconv.Quote(name); quoted[1:len(quoted)-1] != name {
		return quoted
	}
	return name
}

// Meter counts the bits of a tap's stream by part.
type Meter struct {
	tap      *Tap
	tally    *tally.Tally
	tick     schema.Tick // of the last packet counted, or the one before the first
	duration time.Duration
}

// Measure starts a meter. A tap that has none counts nothing.
func (t *Tap) Measure() (*Meter, error) {
	if err := t.usable(); err != nil {
		return nil, err
	}
	m := &Meter{tap: t, tally: tally.New(), tick: t.tick}
	t.meters = append(t.meters, m)
	return m, nil
}

func (m *Meter) add(b *replica.Playback, bytes int) {
	tick := m.tap.tick
	if m.tick == 0 || m.tick > tick {
		m.tick = tick - 1
	}
	m.duration += m.tap.since(m.tick)
	m.tick = tick
	m.tally.Add(b, bytes)
}

// Table returns what has been counted so far.
func (m *Meter) Table() Table { return newTable(m.tally, m.duration) }

// Stop ends the meter, which keeps its table.
func (m *Meter) Stop() { m.tap.meters = without(m.tap.meters, m) }
