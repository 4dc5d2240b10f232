package simd

import "slices"

// Span is the half-open range [From, To) of positions in a [Columns]. The part
// [SureFrom, SureTo) of it, if not empty, is known to lie in the circle. Only
// the pure kernel makes use of that.
type Span struct{ From, To, SureFrom, SureTo uint32 }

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
	ids, total := slices.Clip(c.IDs), 0
	for i := range spans {
		total += len(ids[spans[i].From:spans[i].To])
	}
	if total == 0 {
		return dst
	}
	n := len(dst)
	dst = slices.Grow(dst, total+Slack)
	return dst[:n+within(dst[n:n+total+Slack], c, spans, in)]
}

func withinGo(out []uint32, c *Columns, spans []Span, in Circle) (n int) {
	for _, s := range spans {
		if s.SureFrom < s.SureTo {
			n += filter(out[n:], c, s.From, s.SureFrom, in)
			n += copy(out[n:], c.IDs[s.SureFrom:s.SureTo])
			s.From = s.SureTo
		}
		n += filter(out[n:], c, s.From, s.To, in)
	}
	return n
}

func filter(out []uint32, c *Columns, from, to uint32, in Circle) (n int) {
	ids, xs, zs := c.IDs[from:to], c.X[from:to], c.Z[from:to]
	for i, id := range ids {
		dx, dz := xs[i]-in.X, zs[i]-in.Z
		out[n] = id
		n += bit(float32(dx*dx)+float32(dz*dz) <= in.R2)
	}
	return n
}
