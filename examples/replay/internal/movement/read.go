package movement

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
)

// Limits of a file.
const (
	MaxBytes = 1 << 30
	MaxRows  = 20_000_000
	MaxLine  = 1 << 20 // bytes

	maxTitleLines = 100
	maxCellLines  = 100
	maxColumns    = 1000
)

// ErrTooLarge reports a file over [MaxBytes] or [MaxRows].
var ErrTooLarge = fmt.Errorf("over the limit of %d GiB or %d million rows: replay a shorter stretch", MaxBytes>>30, MaxRows/1_000_000)

// Read parses a movement file. An error about a row gives its line and cause.
func Read(r io.Reader) (*Log, error) { return read(r, false, MaxBytes, MaxRows) }

// ReadWithAngles is [Read] for a file that also has a yaw column, a pitch column or both.
func ReadWithAngles(r io.Reader) (*Log, error) { return read(r, true, MaxBytes, MaxRows) }

func read(r io.Reader, angles bool, maxBytes int64, maxRows int) (*Log, error) {
	decoded, err := decode(&capped{r, maxBytes})
	if err != nil {
		return nil, err
	}
	in := newRows(decoded)
	h, err := findHeader(in, angles)
	if err != nil {
		return nil, err
	}
	p := parser{header: h, byCell: map[string]int{}, byID: map[string]int{}}
	for {
		line, err := in.next(h.separator)
		switch {
		case errors.Is(err, io.EOF):
			return p.finish()
		case err != nil:
			return nil, err
		case blank(in.cells), h.separator == spaces && commentMark(in.cells[0]):
			continue
		}
		if err := p.add(in.cells, line); err != nil && !p.skip(in.cells) {
			return nil, lineError(line, "%w", err)
		}
		if p.rows > maxRows {
			return nil, ErrTooLarge
		}
	}
}

// capped fails once more than left bytes have been read.
type capped struct {
	r    io.Reader
	left int64
}

func (c *capped) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	if c.left -= int64(n); c.left < 0 {
		return 0, ErrTooLarge
	}
	return n, err
}

// parser turns the rows under a header into tracks.
type parser struct {
	*header
	log          Log
	rows         int
	byCell, byID map[string]int // a track's index, by its id as written and as tidied
	notations    [roleID]notation
	filled       [roles]bool // whether any row has an optional role
	emptyLine    [roles]int  // the first row without it

	stamps   stamps
	kind     timeKind
	kindLine int
}

func (p *parser) cell(cells [][]byte, r role) []byte {
	if i := p.column[r]; i >= 0 && i < len(cells) {
		return cells[i]
	}
	return nil
}

func (p *parser) add(cells [][]byte, line int) error {
	if p.separator == spaces {
		if err := p.checkSpaced(cells); err != nil {
			return err
		}
	}
	if n := len(p.names); len(cells) > n && n < maxColumns && !blank(cells[n:]) {
		return fmt.Errorf("%d cells under a header of %d: a value that holds a %q needs quotation marks", len(cells), n, p.separator)
	}
	s := Sample{line: int32(line)}
	for r := range roles {
		cell := p.cell(cells, r)
		var err error
		switch {
		case len(cell) == 0 && r.optional():
		case len(cell) == 0 && p.column[r] >= len(cells):
			return fmt.Errorf("no %v: the row stops after %d of %d cells", r, len(cells), len(p.names))
		case len(cell) == 0:
			return fmt.Errorf("%v is empty", r)
		case r == roleTime:
			s.Time, err = p.parseTime(cell, &s)
		case r.isAngle():
			*s.number(r), err = p.notations[r].parse(trimDegreeSign(cell), r, &s)
		case r != roleID:
			*s.number(r), err = p.notations[r].parse(cell, r, &s)
		}
		if err != nil {
			return fmt.Errorf("%v is %s, %w", r, quote(cell), err)
		}
	}
	for _, r := range [...]role{roleZ, roleYaw, rolePitch} {
		if len(p.cell(cells, r)) > 0 {
			p.filled[r] = true
		} else if p.emptyLine[r] == 0 {
			p.emptyLine[r] = line
		}
	}
	t := p.track(p.cell(cells, roleID))
	t.Samples = append(t.Samples, s)
	p.rows++
	return nil
}

func (p *parser) parseTime(cell []byte, s *Sample) (float64, error) {
	kind := number
	var seconds float64
	var err error
	if bytes.IndexByte(cell, ':') >= 0 {
		seconds, kind, err = p.stamps.parse(cell)
	} else if seconds, err = p.notations[roleTime].parse(cell, roleTime, s); errors.Is(err, errNotNumber) {
		seconds, kind, err = p.stamps.parse(cell)
	}
	switch {
	case err != nil:
		return 0, err
	case p.rows == 0:
		p.kind, p.kindLine = kind, int(s.line)
	case kind != p.kind:
		return 0, fmt.Errorf("%v, but line %d has %v", kind, p.kindLine, p.kind)
	}
	return seconds, nil
}

var wholeID = regexp.MustCompile(`^(-?\d+)[.,]0+$`)

func (p *parser) track(cell []byte) *Track {
	i, ok := p.byCell[string(cell)]
	if !ok {
		id := wholeID.ReplaceAllString(text(cell), "$1")
		if i, ok = p.byID[id]; !ok {
			i = len(p.log.Tracks)
			p.log.Tracks = append(p.log.Tracks, Track{ID: id})
			p.byID[id] = i
		}
		p.byCell[string(cell)] = i
	}
	return &p.log.Tracks[i]
}

// skip reports whether a row that did not parse was never meant as data: a
// comment, a code fence, an end-of-file mark, the header again, or its units.
func (p *parser) skip(cells [][]byte) bool {
	first, unlikeRow := cells[0], len(cells) == 1
	if p.separator == spaces {
		cells = spacedNames(cells)
		unlikeRow = len(cells) != len(p.names)
	}
	if bytes.HasPrefix(first, []byte("# ")) || unlikeRow && bytes.IndexAny(first, "#`\x1a") == 0 ||
		slices.EqualFunc(cells, p.names, func(cell []byte, name string) bool { return text(cell) == name }) {
		return true
	}
	if p.rows > 0 || p.separator == spaces && unlikeRow {
		return false
	}
	unit := func(r role) string { return squash(text(p.cell(cells, r))) }
	for r := range roles {
		if u := unit(r); u != "" && perSecond[u] == 0 && !slices.Contains(otherUnits, u) && !r.takes(u) {
			return false
		}
	}
	p.perSecond = cmp.Or(p.perSecond, perSecond[unit(roleTime)])
	for _, r := range angleRoles {
		p.degreesPer[r] = cmp.Or(p.degreesPer[r], degreesPer[unit(r)])
	}
	return true
}
