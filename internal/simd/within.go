package simd

import "slices"

// Span is the half-open range [From, To) of positions in a [Columns].
type Span struct{ From, To uint32 }

// Columns holds points as parallel arrays of equal length.
type Columns struct {
	IDs  []uint32
	X, Z []float32
}

// Circle is a centre and a squared radius.
type Circle struct{ X, Z, R2 float32 }

// AppendWithin appends, in order, the id of each point of the spans that lies
// in the circle. It may overwrite the spare capacity of dst.
func AppendWithin(dst []uint32, c *Columns, spans []Span, in Circle) []uint32 {
	total := 0
	for _, s := range spans {
		total += len(c.IDs[s.From:s.To:len(c.IDs)])
	}
	if total == 0 {
		return dst
	}
	n := len(dst)
	dst = slices.Grow(dst, total+Slack)
	return dst[:n+within(dst[n:n+total+Slack], c, spans, in)]
}

func withinGo(out []uint32, c *Columns, spans []Span, in Circle) int {
	n := 0
	for _, s := range spans {
		ids := c.IDs[s.From:s.To]
		xs, zs := c.X[s.From:s.To], c.Z[s.From:s.To]
		for i, id := range ids {
			dx, dz := xs[i]-in.X, zs[i]-in.Z
			out[n] = id
			n += bit(float32(dx*dx)+float32(dz*dz) <= in.R2)
		}
	}
	return n
}
