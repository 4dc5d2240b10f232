// Package movement holds a log of where things were, for the replay example.
//
// [Read] parses a file as people and spreadsheets save it, [Crowd] invents one,
// and [Track.At] gives a position at any time.
package movement

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// Point is a position in the file's own terms: X and Y on the ground, Z up.
type Point struct{ X, Y, Z float64 }

// Distance returns the length of the straight line to q.
func (p Point) Distance(q Point) float64 {
	dx, dy, dz := p.X-q.X, p.Y-q.Y, p.Z-q.Z
	return math.Sqrt(dx*dx + dy*dy + dz*dz)
}

// Sample is one row.
type Sample struct {
	Time float64 // seconds since the log's earliest row, to the microsecond
	Point
	Facing
	line   int32
	doubts doubts
}

// number returns where the sample keeps a numeric role.
func (s *Sample) number(r role) *float64 {
	return [...]*float64{&s.Time, &s.X, &s.Y, &s.Z, &s.Yaw, &s.Pitch}[r]
}

// Track is one entity's samples: at least one, in order of time.
type Track struct {
	ID      string
	Samples []Sample
}

// Start returns the time of the first sample.
func (t *Track) Start() float64 { return t.Samples[0].Time }

// End returns the time of the last sample.
func (t *Track) End() float64 { return t.Samples[len(t.Samples)-1].Time }

// slack lets a time that was rounded to the microsecond meet the tick it meant.
const slack = 1e-6

// Begun reports whether the entity has appeared by the given time.
func (t *Track) Begun(at float64) bool { return t.Start()-slack <= at }

// Over reports whether the given time is after the entity's last sample.
func (t *Track) Over(at float64) bool { return t.End()+slack < at }

// At returns the position at a time: on the line between the samples on either
// side, or at the nearest one outside the entity's life.
func (t *Track) At(at float64) Point {
	a, b, f := t.around(at)
	// The conversions forbid a fused multiply-add, so that every processor agrees.
	return Point{a.X + float64(f*(b.X-a.X)), a.Y + float64(f*(b.Y-a.Y)), a.Z + float64(f*(b.Z-a.Z))}
}

// around returns the samples on either side of a time, and how far it is from a to b.
func (t *Track) around(at float64) (a, b *Sample, f float64) {
	s := t.Samples
	i := sort.Search(len(s), func(i int) bool { return s[i].Time > at })
	if i == 0 || i == len(s) {
		nearest := &s[max(i-1, 0)]
		return nearest, nearest, 0
	}
	a, b = &s[i-1], &s[i]
	return a, b, (at - a.Time) / (b.Time - a.Time)
}

// Log is a whole recording.
type Log struct {
	// Tracks are in order of appearance, and then of id: numbers by value, then names.
	Tracks                      []Track
	HasHeight, HasYaw, HasPitch bool
	Duration                    float64 // in seconds
	Min, Max                    Point   // the corners of the box round every sample
	// FirstLine and LastLine are where the file has its earliest and latest times.
	FirstLine, LastLine int
	// Notes tell the user what the reader inferred.
	Notes []string
}

// arrange orders the tracks and measures the log.
func (l *Log) arrange() {
	slices.SortFunc(l.Tracks, func(a, b Track) int {
		if c := cmp.Compare(a.Start(), b.Start()); c != 0 {
			return c
		}
		return cmp.Or(cmp.Compare(idValue(a.ID), idValue(b.ID)), strings.Compare(a.ID, b.ID))
	})
	first := l.Tracks[0].Samples[0]
	l.Min, l.Max, l.FirstLine = first.Point, first.Point, int(first.line)
	for _, t := range l.Tracks {
		for _, s := range t.Samples {
			l.Min = Point{min(l.Min.X, s.X), min(l.Min.Y, s.Y), min(l.Min.Z, s.Z)}
			l.Max = Point{max(l.Max.X, s.X), max(l.Max.Y, s.Y), max(l.Max.Z, s.Z)}
			if s.Time >= l.Duration {
				l.Duration, l.LastLine = s.Time, int(s.line)
			}
		}
	}
}

// idValue returns a numeric id's value, or infinity for a name.
func idValue(id string) float64 {
	if strings.Trim(id, "0123456789.-") == "" {
		if v, err := strconv.ParseFloat(id, 64); err == nil {
			return v
		}
	}
	return math.Inf(1)
}
