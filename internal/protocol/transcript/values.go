package transcript

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/earshot-go/earshot/delta"
	"github.com/earshot-go/earshot/wire"
)

// This file writes and reads a record as a transcript's VALUES.

func (l layout) format(r *record) string { return string(l.append(nil, r)) }

func (l layout) append(text []byte, r *record) []byte {
	for i := range l {
		if i > 0 {
			text = append(text, ' ')
		}
		text = l[i].append(text, r)
	}
	return text
}

func (s *slot) append(text []byte, r *record) []byte {
	switch s.in {
	case floats:
		return appendFloat(text, float64(r.floats[s.at]))
	case quats:
		return appendQuat(text, r.quats[s.at])
	case ints:
		return appendInt(text, r.ints[s.at])
	case uints:
		return appendUint(text, r.uints[s.at])
	case doubles:
		return appendFloat(text, r.doubles[s.at])
	case bools:
		return strconv.AppendBool(text, r.bools[s.at])
	case texts:
		return appendQuoted(text, r.strings[s.at])
	case keys:
		return append(text, r.keys[s.at].String()...)
	case byteStrings:
		return appendQuoted(text, string(r.bytes[s.at]))
	case intMaps:
		return appendMap(text, r.intMaps[s.at], appendInt, s.element)
	case uintMaps:
		return appendMap(text, r.uintMaps[s.at], appendUint, s.element)
	case textMaps:
		return appendMap(text, r.textMaps[s.at], appendQuoted, s.element)
	}
	text = append(text, '[')
	for i := range r.lists[s.at] {
		text = append(s.element.append(append(text, '{'), &r.lists[s.at][i]), '}')
	}
	return append(text, ']')
}

func appendMap[K cmp.Ordered](text []byte, m map[K]record, appendKey func([]byte, K) []byte, element layout) []byte {
	text = append(text, '[')
	var value record
	for _, key := range slices.Sorted(maps.Keys(m)) {
		text, value = appendKey(append(text, '{'), key), m[key]
		if len(element) > 0 {
			text = element.append(append(text, ' '), &value)
		}
		text = append(text, '}')
	}
	return append(text, ']')
}

func appendInt(text []byte, v int64) []byte   { return strconv.AppendInt(text, v, 10) }
func appendUint(text []byte, v uint64) []byte { return strconv.AppendUint(text, v, 10) }
func formatFloat(v float64) string            { return string(appendFloat(nil, v)) }
func quote(s string) string                   { return string(appendQuoted(nil, s)) }

// appendFloat writes a finite number as JavaScript does.
func appendFloat(text []byte, v float64) []byte {
	switch size := math.Abs(v); {
	case v == 0:
		return append(text, '0')
	case size >= 1e-6 && size < 1e21:
		return strconv.AppendFloat(text, v, 'f', -1, 64)
	}
	return append(text, strings.Replace(strconv.FormatFloat(v, 'e', -1, 64), "e-0", "e-", 1)...)
}

func appendQuat(text []byte, q wire.Quat) []byte {
	for _, v := range [...]float32{q.X, q.Y, q.Z, q.W} {
		text = append(appendFloat(text, float64(v)), ',')
	}
	return text[:len(text)-1]
}

func appendQuoted(text []byte, s string) []byte {
	const digits = "0123456789abcdef"
	text = append(text, '"')
	for _, b := range []byte(s) {
		if b <= ' ' || b > '~' || b == '"' || b == '\\' {
			text = append(text, '\\', 'x', digits[b>>4], digits[b&15])
		} else {
			text = append(text, b)
		}
	}
	return append(text, '"')
}

// parse reads text that is all of a record's values.
func (l layout) parse(text string) (record, error) {
	s := scanner{rest: text}
	r := s.record(l)
	return r, s.finish()
}

// scanner reads values, and remembers its first fault.
type scanner struct {
	rest string
	err  error
}

func (s *scanner) finish() error {
	if s.err == nil && s.rest != "" {
		return fmt.Errorf("%q follows the values", s.rest)
	}
	return s.err
}

func (s *scanner) skip(prefix string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, prefix)
	return found
}

func (s *scanner) expect(prefix string) {
	if !s.skip(prefix) && s.err == nil {
		s.err = fmt.Errorf("want %q at %.20q", prefix, s.rest)
	}
}

// scan reads one word, and the mark that separates it from the next.
func scan[T any](s *scanner, parse func(word string) (T, error)) T {
	end := strings.IndexAny(s.rest, " ,:}")
	if strings.HasPrefix(s.rest, `"`) {
		end = strings.IndexByte(s.rest[1:], '"') + 2
	}
	if end < 0 || end > len(s.rest) {
		end = len(s.rest)
	}
	v, err := parse(s.rest[:end])
	s.rest, s.err = s.rest[end:], cmp.Or(s.err, err)
	_ = s.skip(" ") || s.skip(",") || s.skip(":")
	return v
}

func (s *scanner) int() int64 {
	return scan(s, func(w string) (int64, error) { return strconv.ParseInt(w, 10, 64) })
}

func (s *scanner) uint() uint64 {
	return scan(s, func(w string) (uint64, error) { return strconv.ParseUint(w, 10, 64) })
}

func (s *scanner) double() float64 {
	return scan(s, func(w string) (float64, error) { return strconv.ParseFloat(w, 64) })
}

func (s *scanner) float() float32 { return float32(s.double()) }
func (s *scanner) text() string   { return scan(s, strconv.Unquote) }

func (s *scanner) elements(each func()) {
	s.expect("[")
	for s.err == nil && s.skip("{") {
		each()
		s.expect("}")
	}
	s.expect("]")
	s.skip(" ")
}

func scanMap[K comparable](s *scanner, key func() K, element layout) map[K]record {
	m := map[K]record{}
	s.elements(func() {
		k := key()
		m[k] = s.record(element)
	})
	return m
}

func (s *scanner) record(l layout) (r record) {
	for i := range l {
		switch f := &l[i]; f.in {
		case floats:
			r.floats[f.at] = s.float()
		case quats:
			r.quats[f.at] = wire.Quat{X: s.float(), Y: s.float(), Z: s.float(), W: s.float()}
		case ints:
			r.ints[f.at] = s.int()
		case uints:
			r.uints[f.at] = s.uint()
		case doubles:
			r.doubles[f.at] = s.double()
		case bools:
			r.bools[f.at] = scan(s, strconv.ParseBool)
		case texts:
			r.strings[f.at] = s.text()
		case keys:
			r.keys[f.at] = delta.NewSlotKey(uint32(s.uint()), uint16(s.uint()))
		case byteStrings:
			r.bytes[f.at] = []byte(s.text())
		case lists:
			r.lists[f.at] = s.list(f.element)
		case intMaps:
			r.intMaps[f.at] = scanMap(s, s.int, f.element)
		case uintMaps:
			r.uintMaps[f.at] = scanMap(s, s.uint, f.element)
		case textMaps:
			r.textMaps[f.at] = scanMap(s, s.text, f.element)
		}
	}
	return r
}

func (s *scanner) list(element layout) (list []record) {
	s.elements(func() { list = append(list, s.record(element)) })
	return list
}
