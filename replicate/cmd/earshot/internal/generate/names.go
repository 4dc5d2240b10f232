package generate

import (
	"strconv"
	"unicode"
)

// letters are ranges whose letters every compiler takes in an identifier, however
// old its Unicode tables.
var letters = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 'A', Hi: 'z', Stride: 1},
	{Lo: 0x00c0, Hi: 0x017f, Stride: 1}, // Latin
	{Lo: 0x0386, Hi: 0x03ce, Stride: 1}, // Greek
	{Lo: 0x0400, Hi: 0x0481, Stride: 1}, // Cyrillic
	{Lo: 0x05d0, Hi: 0x05ea, Stride: 1}, // Hebrew
	{Lo: 0x0621, Hi: 0x063a, Stride: 1}, // Arabic
	{Lo: 0x0641, Hi: 0x064a, Stride: 1},
	{Lo: 0x1ea0, Hi: 0x1ef9, Stride: 1}, // Vietnamese
	{Lo: 0x3041, Hi: 0x3094, Stride: 1}, // kana
	{Lo: 0x30a1, Hi: 0x30fc, Stride: 1},
	{Lo: 0x4e00, Hi: 0x9fa5, Stride: 1}, // Han
	{Lo: 0xac00, Hi: 0xd7a3, Stride: 1}, // Hangul
}}

// identifier returns a name's letters and digits in PascalCase, which is no keyword in
// either language. The prefix goes before one that would not start with a letter.
func identifier(name, prefix string) string {
	var out []rune
	wordStart := true
	for _, r := range name {
		switch {
		case r >= '0' && r <= '9':
		case !unicode.IsLetter(r) || !unicode.Is(letters, r):
			wordStart = true
			continue
		case wordStart:
			r = unicode.ToUpper(r)
		}
		out, wordStart = append(out, r), false
	}
	if len(out) == 0 || unicode.IsDigit(out[0]) {
		return prefix + string(out)
	}
	return string(out)
}

// maxIdentifier, in characters, keeps a type's full name within the 1,023 bytes of .NET.
const maxIdentifier = 120

// scope hands out identifiers that differ. It maps each that is taken to the last
// number that has been tried after it.
type scope map[string]int

func newScope(reserved ...string) scope {
	s := scope{}
	for _, name := range reserved {
		s[name] = 1
	}
	return s
}

// claim returns name if that is free, or else with the suffix, and then also a number.
func (s scope) claim(name, suffix string) string {
	if runes := []rune(name); len(runes) > maxIdentifier {
		name = string(runes[:maxIdentifier])
	}
	if s[name] != 0 {
		name += suffix
	}
	for stem := name; s[name] != 0; name = stem + strconv.Itoa(s[stem]) {
		s[stem]++
	}
	s[name] = 1
	return name
}
