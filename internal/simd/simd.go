// Package simd holds the inner loops of relevance and priority.
package simd

// slack is the room that a kernel may overwrite past its last result.
const slack = 16

// bit compiles to a flag read, not a branch.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func within(out []uint32, c *Columns, spans []Span, in Circle) int { return withinGo(out, c, spans, in) }
