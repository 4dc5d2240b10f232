// Package simd holds the inner loops of relevance, priority and motion coding. Each has a pure
// Go form that defines its result. On amd64 most also have AVX2 and AVX-512
// forms, picked at start-up, whose results are identical to the bit.
//
// The exported functions check bounds, so the assembly need not.
package simd

// Level is a set of kernels.
type Level uint8

// The levels, each needing all that the one before it needs.
const (
	Pure Level = iota
	AVX2
	AVX512
)

// level is the set in use. Only tests change it.
var level = best()

// String returns the level's name.
func (l Level) String() string { return [...]string{"pure", "avx2", "avx512"}[l] }

// Vector reports whether vector kernels are in use.
func Vector() bool { return level != Pure }

// EachLevel runs f with each level that this build and processor offer forced
// in turn. It is for tests, and no kernel may be running meanwhile.
func EachLevel(f func(Level)) {
	defer func(was Level) { level = was }(level)
	for l := range best() + 1 {
		level = l
		f(l)
	}
}

// Slack is the room that a kernel may overwrite past its last result.
const Slack = 16

// bit compiles to a flag read, not a branch.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
