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

// Found collects the ids of points and, if Measure is set, their squared
// distances.
type Found struct {
	IDs     []uint32
	Squares []float32
	Measure bool
}

// AddWithin appends, in order, each point of the spans that lies in the circle.
// It may overwrite the spare capacity of the slices that it appends to.
func (f *Found) AddWithin(c *Columns, spans []Span, in Circle) {
	ids, total := slices.Clip(c.IDs), 0
	for i := range spans {
		total += len(ids[spans[i].From:spans[i].To])
	}
	if total == 0 {
		return
	}
	var squares []float32
	if f.Measure {
		squares = spare(&f.Squares, total+Slack)
	}
	n := within(spare(&f.IDs, total+Slack), squares, c, spans, in)
	f.IDs = f.IDs[:len(f.IDs)+n]
	if f.Measure {
		f.Squares = f.Squares[:len(f.Squares)+n]
	}
}

// spare returns n elements past the end of s, growing it if need be.
func spare[T any](s *[]T, n int) []T {
	if cap(*s)-len(*s) < n {
		*s = slices.Grow(*s, n)
	}
	return (*s)[len(*s):][:n]
}

func withinGo(out []uint32, squares []float32, c *Columns, spans []Span, in Circle) (n int) {
	rim := func(from, to uint32) int {
		if squares == nil {
			return filter(out[n:], c, from, to, in)
		}
		return filterMeasuring(out[n:], squares[n:], c, from, to, in)
	}
	for _, s := range spans {
		if s.SureFrom < s.SureTo {
			n += rim(s.From, s.SureFrom)
			if squares != nil {
				measure(squares[n:], c, s.SureFrom, s.SureTo, in)
			}
			n += copy(out[n:], c.IDs[s.SureFrom:s.SureTo])
			s.From = s.SureTo
		}
		n += rim(s.From, s.To)
	}
	return n
}

func (c Circle) square(x, z float32) float32 {
	dx, dz := x-c.X, z-c.Z
	return float32(dx*dx) + float32(dz*dz)
}

func filter(out []uint32, c *Columns, from, to uint32, in Circle) (n int) {
	ids, xs, zs := c.IDs[from:to], c.X[from:to], c.Z[from:to]
	for i, id := range ids {
		out[n] = id
		n += bit(in.square(xs[i], zs[i]) <= in.R2)
	}
	return n
}

func filterMeasuring(out []uint32, squares []float32, c *Columns, from, to uint32, in Circle) (n int) {
	ids, xs, zs := c.IDs[from:to], c.X[from:to], c.Z[from:to]
	squares = squares[:len(out)]
	for i, id := range ids {
		square := in.square(xs[i], zs[i])
		out[n], squares[n] = id, square
		n += bit(square <= in.R2)
	}
	return n
}

func measure(squares []float32, c *Columns, from, to uint32, in Circle) {
	xs, zs := c.X[from:to], c.Z[from:to]
	squares = squares[:len(xs)]
	for i, x := range xs {
		squares[i] = in.square(x, zs[i])
	}
}
