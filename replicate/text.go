package replicate

import "strings"

// A string lies in a state as its length, then its bytes, four to a word.

func packText(words []uint32, s string) {
	clear(words)
	words[0] = uint32(len(s))
	for i := range len(s) {
		setTextByte(words, i, s[i])
	}
}

func setTextByte(words []uint32, i int, b byte) { words[1+i/4] |= uint32(b) << (i % 4 * 8) }

func textByte(words []uint32, i int) byte { return byte(words[1+i/4] >> (i % 4 * 8)) }

func textIs(words []uint32, s string) bool {
	if int(words[0]) != len(s) {
		return false
	}
	for i := range len(s) {
		if textByte(words, i) != s[i] {
			return false
		}
	}
	return true
}

func unpackText(words []uint32) string {
	var s strings.Builder
	s.Grow(int(words[0]))
	for i := range int(words[0]) {
		s.WriteByte(textByte(words, i))
	}
	return s.String()
}
