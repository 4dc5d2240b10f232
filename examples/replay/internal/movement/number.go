package movement

import (
	"bytes"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// marks is a set of decimal marks.
type marks uint8

const (
	point marks = 1 << iota
	comma
)

// doubts holds, for each numeric role of a row, a mark that may be either
// decimal or a thousands separator, as in 1,234. Only the whole file can tell.
type doubts uint16

func (d doubts) of(r role) marks { return marks(d>>(2*r)) & (point | comma) }

var (
	errNotNumber = errors.New("not a number")
	errHuge      = errors.New("too large")

	grouped = regexp.MustCompile(`^[+-]?\d{1,3}(?:(?:,\d{3})+(\.\d*)?|(?:\.\d{3})+(,\d*)?|(?:[ '’]\d{3})+([.,]\d*)?)$`)
)

// parseNumber reads a number with either decimal mark, and says which it had.
// One in doubt is read as a decimal.
func parseNumber(cell []byte) (v float64, mark marks, doubtful bool, err error) {
	if v, mark, doubtful, err = parsePlain(cell); !errors.Is(err, errNotNumber) {
		return v, mark, doubtful, err
	}
	s := strings.ReplaceAll(norm.NFKC.String(text(cell)), "−", "-")
	parts := grouped.FindStringSubmatch(s)
	if v, mark, doubtful, err = parsePlain([]byte(s)); err == nil || parts == nil {
		return v, mark, doubtful, err
	}
	fraction := parts[1] + parts[2] + parts[3]
	whole := strings.NewReplacer(",", "", ".", "", " ", "", "'", "", "’", "").Replace(strings.TrimSuffix(s, fraction))
	v, mark, _, err = parsePlain([]byte(whole + fraction))
	return v, mark, false, err
}

func parsePlain(cell []byte) (v float64, mark marks, doubtful bool, err error) {
	digits := append(make([]byte, 0, 32), cell...)
	at, exponent := 0, false
	for i, b := range digits {
		switch {
		case b >= '0' && b <= '9', b == '-', b == '+':
		case b == '.':
			mark, at = point, i
		case b == ',':
			mark, at, digits[i] = comma, i, '.'
		case b == 'e' || b == 'E':
			exponent = true
		default:
			return 0, 0, false, errNotNumber
		}
	}
	if v, err = strconv.ParseFloat(string(digits), 64); math.Abs(v) > 1e30 {
		return 0, 0, false, errHuge
	} else if err != nil {
		return 0, 0, false, errNotNumber
	}
	if mark != 0 && !exponent && len(cell)-at == 4 {
		whole := cell[:at]
		if len(whole) > 0 && whole[0] < '0' {
			whole = whole[1:]
		}
		doubtful = len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0'
	}
	return v, mark, doubtful, nil
}

// notation gathers how one column writes its numbers.
type notation struct {
	sure, doubtful marks
	line           int // of the first doubtful number
	cell           []byte
}

func (n *notation) parse(cell []byte, r role, s *Sample) (float64, error) {
	v, mark, doubtful, err := parseNumber(cell)
	if !doubtful {
		n.sure |= mark
		return v, err
	}
	if n.doubtful == 0 {
		n.line, n.cell = int(s.line), bytes.Clone(cell)
	}
	n.doubtful |= mark
	s.doubts |= doubts(mark) << (2 * r)
	return v, nil
}

// thousandsMarks returns, for each column, the doubtful marks that are not
// decimal. The column's own numbers decide, and failing that the other columns'.
func thousandsMarks(columns *[roleID]notation, separator byte) (thousands doubts, err error) {
	var sure, doubtful marks
	for _, n := range columns {
		sure, doubtful = sure|n.sure, doubtful|n.doubtful
	}
	if sure == 0 && (doubtful == point || separator != ',') {
		sure = doubtful
	}
	for r := range roleID {
		n := &columns[r]
		decimal := n.sure
		if decimal == 0 {
			decimal = sure
		}
		if n.doubtful != 0 && decimal != point && decimal != comma {
			return 0, lineError(n.line, "%v is %s, which could be a decimal or thousands: "+
				"write numbers with one kind of decimal mark, ideally a point, and no thousands separator", r, quote(n.cell))
		}
		thousands |= doubts(n.doubtful&^decimal) << (2 * r)
	}
	return thousands, nil
}

// multiply corrects the numbers whose mark turned out to separate thousands.
func (s *Sample) multiply(thousands doubts) {
	for r := range roleID {
		if (s.doubts & thousands).of(r) != 0 {
			*s.number(r) = math.Round(*s.number(r) * 1000)
		}
	}
}
