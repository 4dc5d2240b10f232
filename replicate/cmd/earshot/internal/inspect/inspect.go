// Package inspect reads a recording without the game's code, and reports on it as a
// table, as JSON or as a page.
package inspect

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/earshot-go/earshot/replicate/internal/cursor"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/tape"
	"github.com/earshot-go/earshot/replicate/recording"
)

// Options say what to read.
type Options struct {
	Name     string        // of the file
	From, To time.Duration // since its start; a To of 0 is its end
	Page     bool          // gather what a page needs
	// PageLimit is the most bytes of entities and events in a page, before compression.
	// The default is 32 MiB.
	PageLimit int
	Progress  func(share float64) // may be nil
}

// Report is what was found in a range of a recording.
type Report struct {
	Table recording.Table
	// PageEnds is advice, if the page's entities stop short of the range.
	PageEnds string

	name        string
	file        *tape.File
	interval    time.Duration
	first, last schema.Tick
	gaps        int

	// These are nil without a page.
	graph    *graph
	timeline *timeline
}

// RangeError is a fault that was met some time into a recording.
type RangeError struct {
	At  time.Duration
	Err error
}

func (e *RangeError) Error() string { return e.Err.Error() }
func (e *RangeError) Unwrap() error { return e.Err }

// Read goes through a range once.
func Read(source io.ReaderAt, size int64, o Options) (*Report, error) {
	file, err := tape.Open(source, size)
	if err != nil {
		return nil, err
	}
	r := &Report{name: o.Name, file: file}
	if r.interval, err = cursor.Interval(file); err != nil {
		return nil, err
	}
	ticks := func(d time.Duration) schema.Tick {
		return schema.Tick(math.Round(float64(d) / float64(max(r.interval, 1))))
	}
	r.first, r.last = file.First+ticks(o.From), file.Last
	if o.To != 0 {
		r.last = min(r.last, max(file.First+ticks(o.To), r.first+1)-1)
	}
	if r.first > r.last {
		return nil, fmt.Errorf("-from %v is beyond its end, at %v", o.From, r.time(file.Last+1))
	}

	survey, reached := cursor.NewSurvey(file), r.first
	if o.Page {
		r.graph, r.timeline = newGraph(survey.Tally, r.first, r.last, r.interval), newTimeline(survey.Playback, o.PageLimit)
		survey.OnStart = func() { r.timeline.endFrame(r.first, survey.InGap() && r.first > file.First) }
		survey.OnStep = func(record tape.Record) { r.timeline.endFrame(record.Tick, survey.InGap()) }
	}
	survey.BeforeStep = func(tick schema.Tick) {
		if reached = tick; o.Page {
			r.graph.advanceTo(tick)
		}
		if o.Progress != nil {
			o.Progress(float64(tick-r.first) / float64(r.last-r.first+1))
		}
	}
	if err := survey.Run(r.first, r.last); err != nil {
		return nil, &RangeError{r.time(reached), err}
	}

	r.gaps = survey.Gaps
	r.Table = recording.Table{Bits: survey.Tally.Bits, Packets: survey.Tally.Packets, Duration: r.time(file.First + survey.Ticks)}
	for _, p := range survey.Tally.Ranked() {
		r.Table.Parts = append(r.Table.Parts, recording.Part{Name: p.Name, Of: p.Of, Bits: p.Bits})
	}
	if o.Page {
		r.graph.advanceTo(r.last + r.graph.width)
		if full := r.timeline.full; full != 0 {
			at := r.time(full).Truncate(100 * time.Millisecond)
			r.PageEnds = fmt.Sprintf("The page is full at %v. Its graph goes on, but its entities stop there: for the rest, give -from %v.", at, at)
		}
	}
	return r, nil
}

// time returns how far into the recording a tick is.
func (r *Report) time(tick schema.Tick) time.Duration {
	ticks := min(tick-r.file.First, schema.Tick(math.MaxInt64/2/max(r.interval, 1)))
	return (time.Duration(ticks) * r.interval).Round(time.Millisecond)
}

// summary says in words what was read.
func (r *Report) summary() string {
	if r.interval == 0 {
		return "It has no packets."
	}
	s := fmt.Sprintf("%v to %v of %v: ticks %d to %d at %.4g Hz, in %d packets.", r.time(r.first), r.time(r.last+1), r.time(r.file.Last+1),
		r.first, r.last, float64(time.Second)/float64(r.interval), r.Table.Packets)
	if r.gaps > 0 {
		s += fmt.Sprintf(" Gaps, where the writer fell behind: %d.", r.gaps)
	}
	if r.file.Cut {
		s += " The file was cut short."
	}
	return s
}

// WriteTable writes the report for a person.
func (r *Report) WriteTable(w io.Writer) error {
	_, err := fmt.Fprintf(w, "%s\n\n%v", r.summary(), r.Table)
	return err
}

type jsonPart struct {
	Name string `json:"name"`
	Of   string `json:"of,omitempty"`
	Bits int64  `json:"bits"`
}

type jsonReport struct {
	Bits      int64       `json:"bits"`
	Packets   int64       `json:"packets"`
	Seconds   float64     `json:"seconds"`
	FirstTick schema.Tick `json:"first_tick"`
	LastTick  schema.Tick `json:"last_tick"`
	Gaps      int         `json:"gaps"`
	Cut       bool        `json:"cut"`
	Parts     []jsonPart  `json:"parts"`
}

func (r *Report) forJSON() jsonReport {
	out := jsonReport{r.Table.Bits, r.Table.Packets, r.Table.Duration.Seconds(), r.first, r.last, r.gaps, r.file.Cut, []jsonPart{}}
	for _, p := range r.Table.Parts {
		out.Parts = append(out.Parts, jsonPart{p.Name, p.Of, p.Bits})
	}
	return out
}

// WriteJSON writes the report for a program.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r.forJSON())
}
