package movement

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

// timeKind is a way to write a time. A file keeps to one.
type timeKind uint8

const (
	number     timeKind = iota + 1
	clockTime           // 14:05:09.5
	dated               // 2026-03-04 14:05:09.5
	slashDated          // 04/03/2026 14:05:09.5, in either order
)

func (k timeKind) String() string {
	return [...]string{"", "a number", "a time of day", "a timestamp", "a timestamp with the year last"}[k]
}

var (
	errNotTime = errors.New("neither seconds nor a timestamp such as 2026-03-04 14:05:09.250")

	stopwatch = regexp.MustCompile(`^(?:(\d{1,4}):([0-5]?\d):([0-5]\d(?:[.,]\d+)?)|(\d{1,4}):([0-5]\d[.,]\d+))$`)
	yearLast  = regexp.MustCompile(`^(\d\d?)[/-](\d\d?)[/-](\d{4}|\d\d)[ ,T]+`)

	clockLayouts = []string{"15:04:05", "3:04:05 PM", "15:04", "3:04 PM"}
	dateLayouts  = layouts()
)

// layouts returns the timestamps whose dates can be read in only one way.
// Package time accepts a fraction after any seconds.
func layouts() []string {
	all := []string{"2006.01.02-15.04.05", "20060102T150405Z0700", "20060102T150405", "2006-01-02", time.ANSIC}
	for _, date := range []string{"2006-1-2T", "2006-1-2 ", "2006/1/2 ", "2006.1.2 ", "2.1.2006 ", "2 Jan 2006 ", "2-Jan-2006 ",
		"2 January 2006 ", "Jan 2, 2006 ", "January 2, 2006 ", "Mon, 2 Jan 2006 "} {
		for _, clock := range clockLayouts {
			for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC", " GMT", " -0700 MST"} {
				all = append(all, date+clock+zone)
			}
		}
	}
	return all
}

// stamps reads times that are not plain numbers. One without a zone is in UTC.
type stamps struct {
	layout string // the last that worked

	// Dates with the year last are read day first where they can be, until the
	// whole file shows their order.
	dayFirst, monthFirst bool
	firstDate, otherDate string
}

func (p *stamps) parse(cell []byte) (seconds float64, kind timeKind, err error) {
	if t, err := time.Parse(p.layout, string(cell)); err == nil && p.layout != "" {
		return unix(t), dated, nil
	}
	s := strings.ToUpper(norm.NFKC.String(text(cell)))
	if m := stopwatch.FindStringSubmatch(s); m != nil {
		return 3600*decimal(m[1]) + 60*decimal(m[2]+m[4]) + decimal(m[3]+m[5]), clockTime, nil
	}
	if m := yearLast.FindStringSubmatch(s); m != nil {
		seconds, err = p.parseYearLast(m, s[len(m[0]):])
		return seconds, slashDated, err
	}
	if seconds, ok := timeOfDay(s); ok && strings.HasSuffix(s, "M") {
		return seconds, clockTime, nil
	}
	if t, err := time.Parse(p.layout, s); err == nil && p.layout != "" {
		return unix(t), dated, nil
	}
	for _, layout := range dateLayouts {
		if t, err := time.Parse(layout, s); err == nil {
			p.layout = layout
			return unix(t), dated, nil
		}
	}
	return 0, 0, errNotTime
}

func (p *stamps) parseYearLast(m []string, clock string) (float64, error) {
	day, month, year := int(decimal(m[1])), int(decimal(m[2])), int(decimal(m[3]))
	if year < 100 {
		year += 2000
	}
	if month > 12 {
		day, month, p.monthFirst = month, day, true
	} else if day > 12 {
		p.dayFirst = true
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	seconds, ok := timeOfDay(clock)
	switch {
	case !ok || date.Day() != day || int(date.Month()) != month:
		return 0, errNotTime
	case p.dayFirst && p.monthFirst:
		return 0, errors.New("but an earlier date has its day and month the other way round")
	case p.firstDate == "":
		p.firstDate = m[0]
	case p.firstDate != m[0]:
		p.otherDate = m[0]
	}
	return unix(date) + seconds, nil
}

// swapDate rereads a time month first, unless it could only be read that way.
func swapDate(seconds float64) float64 {
	t := time.Unix(int64(seconds), 0).UTC()
	if t.Day() > 12 {
		return seconds
	}
	swapped := time.Date(t.Year(), time.Month(t.Day()), int(t.Month()), t.Hour(), t.Minute(), t.Second(), 0, time.UTC)
	return seconds + float64(swapped.Unix()-t.Unix())
}

func timeOfDay(s string) (seconds float64, ok bool) {
	for _, layout := range clockLayouts {
		if t, err := time.Parse(layout, s); err == nil {
			return t.Sub(t.Truncate(24 * time.Hour)).Seconds(), true
		}
	}
	return 0, false
}

func unix(t time.Time) float64 { return float64(t.Unix()) + float64(t.Nanosecond())/1e9 }

// decimal reads digits that a pattern has matched, and the empty string as zero.
func decimal(s string) float64 {
	v, _ := strconv.ParseFloat(strings.Replace(s, ",", ".", 1), 64)
	return v
}
