package schema

import "strings"

// A string lies in a state as its length, then its bytes, four to a word.

// PackText puts a string, which fits, in words.
func PackText(words []uint32, s string) {
	clear(words)
	words[0] = uint32(len(s))
	for i := range len(s) {
		SetTextByte(words, i, s[i])
	}
}

// SetTextByte sets a byte, which must be zero so far, of the string in words.
func SetTextByte(words []uint32, i int, b byte) { words[1+i/4] |= uint32(b) << (i % 4 * 8) }

// TextByte returns a byte of the string in words.
func TextByte(words []uint32, i int) byte { return byte(words[1+i/4] >> (i % 4 * 8)) }

// Text returns the string in words. It allocates unless that equals known.
func Text(words []uint32, known string) string {
	if textIs(words, known) {
		return known
	}
	var s strings.Builder
	s.Grow(int(words[0]))
	for i := range int(words[0]) {
		s.WriteByte(TextByte(words, i))
	}
	return s.String()
}

func textIs(words []uint32, s string) bool {
	if int(words[0]) != len(s) {
		return false
	}
	for i := range len(s) {
		if TextByte(words, i) != s[i] {
			return false
		}
	}
	return true
}
