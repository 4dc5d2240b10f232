package movement

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

var (
	errOpenQuote  = errors.New("a quotation mark is never closed")
	errAfterQuote = errors.New("text follows a closing quotation mark: is one missing?")
)

// rows splits text into lines and cells. Unlike encoding/csv it takes any line
// end, allows spaces round quoted cells, and allocates nothing for a row.
type rows struct {
	scanner *bufio.Scanner
	line    int // the number of the last line read
	cells   [][]byte
	joined  []byte
	again   [][]byte // lines to return before the scanner's
}

func newRows(r io.Reader) *rows {
	s := bufio.NewScanner(r)
	s.Buffer(make([]byte, 1<<16), MaxLine)
	s.Split(splitLine)
	return &rows{scanner: s}
}

func splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for i, b := range data {
		switch {
		case b > '\r':
		case b == '\r' && i+1 == len(data) && !atEOF:
			return 0, nil, nil
		case b == '\r' && i+1 < len(data) && data[i+1] == '\n':
			return i + 2, data[:i], nil
		case b == '\r' || b == '\n':
			return i + 1, data[:i], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

// nextLine returns a line, valid until the next call, or io.EOF.
func (r *rows) nextLine() ([]byte, error) {
	if len(r.again) > 0 {
		line := r.again[0]
		r.again = r.again[1:]
		r.line++
		return line, nil
	}
	more := r.scanner.Scan()
	switch err := r.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, lineError(r.line+1, "longer than the limit of %d MiB", MaxLine>>20)
	case err != nil:
		return nil, err
	case !more:
		return nil, io.EOF
	}
	r.line++
	return bytes.TrimPrefix(r.scanner.Bytes(), []byte("\ufeff")), nil
}

// unread puts back the lines that were read last.
func (r *rows) unread(lines [][]byte) { r.again, r.line = lines, r.line-len(lines) }

// next reads a row into r.cells, and returns the number of its first line.
func (r *rows) next(separator byte) (int, error) {
	line, err := r.nextLine()
	if err != nil {
		return 0, err
	}
	first := r.line
	for err = r.split(line, separator); errors.Is(err, errOpenQuote) && len(line) < MaxLine; {
		// The cell goes on over a line break, at least as far as the next quotation mark.
		r.joined = append(r.joined[:0], line...)
		for closed := false; !closed && len(r.joined) < MaxLine; closed = bytes.IndexByte(line, '"') >= 0 {
			if line, err = r.nextLine(); errors.Is(err, io.EOF) || r.line-first > maxCellLines {
				return 0, lineError(first, "%w", errOpenQuote)
			} else if err != nil {
				return 0, err
			}
			r.joined = append(append(r.joined, '\n'), line...)
		}
		line = r.joined
		err = r.split(line, separator)
	}
	if err != nil {
		return 0, lineError(first, "%w", err)
	}
	return first, nil
}

// split cuts a row into trimmed cells.
func (r *rows) split(line []byte, separator byte) error {
	r.cells = r.cells[:0]
	if separator == spaces {
		return r.splitSpaces(line)
	}
	for {
		cell, rest, more := line, []byte(nil), false
		if i := bytes.IndexByte(line, separator); i >= 0 {
			cell, rest, more = line[:i], line[i+1:], true
		}
		if cell = bytes.TrimSpace(cell); len(cell) > 0 && cell[0] == '"' {
			var ok bool
			if cell, rest, ok = cutQuoted(line[bytes.IndexByte(line, '"')+1:]); !ok {
				return errOpenQuote
			}
			var after []byte
			if after, rest, more = bytes.Cut(rest, []byte{separator}); len(bytes.TrimSpace(after)) > 0 {
				return errAfterQuote
			}
		}
		r.cells = append(r.cells, cell)
		if !more {
			return nil
		}
		line = rest
	}
}

// cutQuoted returns what lies before and after the closing quotation mark.
func cutQuoted(s []byte) (cell, rest []byte, ok bool) {
	doubled := false
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] != '"':
		case i+1 < len(s) && s[i+1] == '"':
			doubled = true
			i++
		case doubled:
			return bytes.ReplaceAll(bytes.TrimSpace(s[:i]), []byte(`""`), []byte(`"`)), s[i+1:], true
		default:
			return bytes.TrimSpace(s[:i]), s[i+1:], true
		}
	}
	return nil, nil, false
}
