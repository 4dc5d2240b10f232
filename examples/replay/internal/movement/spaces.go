package movement

import (
	"bytes"
	"fmt"
	"slices"
)

// spaces is the separator of a file whose cells lie between runs of spaces and tabs.
const spaces = ' '

// splitSpaces cuts a row at white space outside quotation marks.
func (r *rows) splitSpaces(line []byte) error {
	for line = bytes.TrimSpace(line); len(line) > 0; line = bytes.TrimSpace(line) {
		var cell []byte
		if line[0] == '"' {
			var ok bool
			if cell, line, ok = cutQuoted(line[1:]); !ok {
				return errOpenQuote
			}
			if len(line) > 0 && line[0] != ' ' && line[0] != '\t' {
				return errAfterQuote
			}
		} else if end := bytes.IndexAny(line, " \t"); end >= 0 {
			cell, line = line[:end], line[end:]
		} else {
			cell, line = line, nil
		}
		if r.cells = append(r.cells, cell); len(r.cells) == 1 && commentMark(cell) && bytes.Count(line, []byte{'"'})%2 == 1 {
			break // a comment's stray quotation mark must not swallow the rows below
		}
	}
	return nil
}

// spacedNames turns a header's words into names. It drops a comment mark before
// them, and joins a unit such as "(m)" to its name.
func spacedNames(words [][]byte) (names [][]byte) {
	for i, word := range words {
		switch {
		case i == 0 && commentMark(word):
		case len(names) > 0 && len(word) > 0 && (word[0] == '(' || word[0] == '['):
			names[len(names)-1] = slices.Concat(names[len(names)-1], []byte{' '}, word)
		default:
			names = append(names, word)
		}
	}
	return names
}

func commentMark(word []byte) bool { return slices.Contains([]string{"#", "%", "//"}, string(word)) }

// spacedSearch looks for a header whose names are separated by spaces. A title can
// look like one, so it counts only once no other header has turned up.
type spacedSearch struct {
	best    *header
	below   [][]byte // the lines under best, if it names every column
	settled bool     // one of them is a row
}

func (s *spacedSearch) found() bool { return s.best != nil && len(s.best.missing) == 0 }

func (s *spacedSearch) consider(in *rows, line []byte, angles bool) {
	if s.found() {
		s.below = append(s.below, bytes.Clone(line))
	}
	if s.settled || in.split(line, spaces) != nil || blank(in.cells) {
		return
	}
	if s.found() && s.best.column[roleX] < len(in.cells) {
		_, _, _, err := parseNumber(in.cells[s.best.column[roleX]])
		s.settled = err == nil && !commentMark(in.cells[0])
	}
	if s.settled || bytes.ContainsAny(line, ",;|") {
		return
	}
	h := readHeader(spacedNames(in.cells), in.line, spaces, angles)
	if s.best == nil || len(h.missing) == 0 || len(h.missing) < len(s.best.missing) {
		s.best, s.below = h, nil
	}
}

// checkSpaced refuses a row of another length than the header, since nothing
// shows which of its cells is missing or has been cut in two.
func (h *header) checkSpaced(cells [][]byte) error {
	if len(cells) == len(h.names) || len(h.names) == maxColumns {
		return nil
	}
	return fmt.Errorf("%d cells under the %d names of line %d: between spaces, "+
		"a name or value that is empty or holds a space needs quotation marks", len(cells), len(h.names), h.line)
}
