package movement

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// role is what a column means. Those before roleID hold numbers.
type role int

const (
	roleTime role = iota
	roleX
	roleY
	roleZ
	roleYaw
	rolePitch
	roleID
	roles
)

func (r role) String() string { return [...]string{"time", "x", "y", "z", "yaw", "pitch", "id"}[r] }

func (r role) optional() bool { return r == roleZ || r.isAngle() }

// requiredRoles is how many roles are not optional.
const requiredRoles = 4

// synonyms are each role's names, best first, without case or punctuation.
var synonyms = [roles][]string{
	roleTime: strings.Fields(`time t timestamp ts datetime seconds second secs sec elapsed elapsedtime gametime
		simtime servertime matchtime eventtime unixtime epoch epochtime utc clock loggedat recordedat createdat
		ms millis milliseconds date`),
	roleX:     axisNames("x", "easting", "east"),
	roleY:     axisNames("y", "northing", "north"),
	roleZ:     axisNames("z", "height", "altitude", "alt", "elevation", "elev", "up"),
	roleYaw:   angleNames("yaw", "heading"),
	rolePitch: angleNames("pitch"),
	roleID: slices.Concat([]string{"id"}, owners("id"), strings.Fields("uid uuid guid eid pid netid networkid steamid identifier"),
		owners(""), []string{"name"}, owners("name")),
}

func axisNames(axis string, others ...string) []string {
	names := []string{axis}
	for _, word := range strings.Fields("pos position loc location coord coordinate world worldpos translation center centre") {
		names = append(names, word+axis, axis+word)
	}
	return append(append(names, "p"+axis), others...)
}

func owners(suffix string) []string {
	names := strings.Fields("entity player agent unit actor object obj track person pedestrian ped character user vehicle npc bot")
	for i := range names {
		names[i] += suffix
	}
	return names
}

// perSecond gives the units that a time column may name.
var perSecond = map[string]float64{
	"s": 1, "sec": 1, "secs": 1, "second": 1, "seconds": 1, "min": 1.0 / 60, "minutes": 1.0 / 60, "h": 1.0 / 3600, "hours": 1.0 / 3600,
	"ms": 1e3, "msec": 1e3, "millis": 1e3, "milliseconds": 1e3,
	"us": 1e6, "μs": 1e6, "usec": 1e6, "micros": 1e6, "microseconds": 1e6, "ns": 1e9, "nanos": 1e9, "nanoseconds": 1e9,
}

var (
	otherUnits = strings.Fields("m cm mm km ft px meters metres units utc")
	bracketed  = regexp.MustCompile(`[(\[].*[)\]]`)
	jsonStart  = regexp.MustCompile(`^\s*(\{|\[\s*([{[]|$))`)
	counted    = regexp.MustCompile(`^(frames?|ticks?|steps?)(id|no|number|index)?$`)
)

func squash(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
}

// match returns a name's place among a role's synonyms, or -1, and its unit, as
// in "time_ms" or "X (m)".
func (r role) match(name, bracket string) (rank int, unit string) {
	if r == roleTime && counted.MatchString(bracket) {
		return -1, ""
	}
	if rank = slices.Index(synonyms[r], name); rank >= 0 || r == roleID {
		return rank, cmp.Or(bracket, name)
	}
	for rank, synonym := range synonyms[r] {
		unit, ok := strings.CutPrefix(name, synonym)
		if ok && r.takes(unit) {
			return rank, unit
		}
	}
	return -1, ""
}

// takes reports whether a column's name may end in a unit.
func (r role) takes(unit string) bool {
	if r.isAngle() {
		return degreesPer[unit] != 0
	}
	return r == roleTime && perSecond[unit] != 0 || slices.Contains(otherUnits, unit)
}

// header is a row read as column names.
type header struct {
	line       int
	separator  byte
	names      []string
	column     [roles]int     // -1 if absent
	perSecond  float64        // 0 if the time column names no unit
	angles     bool           // whether yaw and pitch are looked for
	degreesPer [roles]float64 // 0 if an angle's column names no unit
	missing    []string
	clash      error
	hint       string
}

func readHeader(cells [][]byte, line int, separator byte, angles bool) *header {
	h := &header{line: line, separator: separator, angles: angles, column: [roles]int{-1, -1, -1, -1, -1, -1, -1}}
	var best, twin [roles]int
	for i, cell := range cells[:min(len(cells), maxColumns)] {
		full := text(cell)
		h.names = append(h.names, full)
		name, bracket := squash(bracketed.ReplaceAllString(full, "")), squash(bracketed.FindString(full))
		if counted.MatchString(name) || counted.MatchString(bracket) {
			h.hint = "; a count of frames or ticks must be turned into seconds"
		}
		for r := range roles {
			switch rank, unit := r.match(name, bracket); {
			case rank < 0, r.isAngle() && !angles:
			case h.column[r] < 0 || rank < best[r]:
				h.column[r], best[r], twin[r] = i, rank, 0
				h.degreesPer[r] = degreesPer[unit]
				if r == roleTime {
					h.perSecond = perSecond[unit]
				}
			case rank == best[r]:
				twin[r] = i
			}
		}
	}
	for r := range roles {
		if h.column[r] < 0 && !r.optional() {
			h.missing = append(h.missing, r.String())
		}
		if twin[r] > 0 {
			h.clash = lineError(line, "columns %d and %d could both be %v: rename or remove one", h.column[r]+1, twin[r]+1, r)
		}
	}
	return h
}

// findHeader reads up to the first line that names every column, whichever
// separator it uses.
func findHeader(in *rows, angles bool) (*header, error) {
	var nearest *header
	var spaced spacedSearch
	var format error // what the file seems to be instead of a table
	for size := 0; in.line < maxTitleLines && size < MaxLine; {
		line, err := in.nextLine()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if bytes.IndexByte(line, 0) >= 0 {
			format = errors.New("this is not a text file: export the log as CSV")
		} else if size == 0 && jsonStart.Match(line) {
			format = errors.New("this is JSON: export the log as CSV, under the header time,id,x,y")
		}
		size += len(line)
		for _, separator := range []byte(",;\t|") {
			if in.split(line, separator) != nil || blank(in.cells) {
				continue
			}
			h := readHeader(in.cells, in.line, separator, angles)
			if len(h.missing) == 0 {
				return h, h.clash
			}
			if nearest == nil || len(h.missing) < len(nearest.missing) {
				nearest = h
			}
		}
		spaced.consider(in, line, angles)
	}
	if format != nil {
		return nil, format
	}
	if spaced.found() {
		in.unread(spaced.below)
		return spaced.best, spaced.best.clash
	}
	if nearest == nil {
		return nil, errors.New("the file is empty: it needs a header such as time,id,x,y and a row for each position")
	}
	if spaced.best != nil && len(spaced.best.missing) < len(nearest.missing) {
		nearest = spaced.best
	}
	return nil, nearest.complaint()
}

func (h *header) shownNames() string {
	var shown []string
	for _, name := range h.names[:min(len(h.names), 12)] {
		shown = append(shown, quote([]byte(name)))
	}
	return strings.Join(shown, ", ")
}

// complaint explains why the line that came nearest to a header is not one.
func (h *header) complaint() error {
	found := h.shownNames()
	if len(h.missing) == requiredRoles {
		return fmt.Errorf("no header: one of the first %d lines must name the columns time, id, x and y, "+
			"separated by commas, semicolons, tabs or spaces; line %d has %s", maxTitleLines, h.line, found)
	}
	if h.column[roleTime] >= 0 {
		h.hint = ""
	}
	if h.column[roleY] < 0 && h.column[roleZ] >= 0 {
		h.hint += "; x and y are the ground, and z is height"
	}
	return lineError(h.line, "no %s column among %s%s", strings.Join(h.missing, " or "), found, h.hint)
}

func blank(cells [][]byte) bool {
	return !slices.ContainsFunc(cells, func(cell []byte) bool { return len(cell) > 0 })
}
