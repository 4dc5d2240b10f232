//go:build !purego

package simd

import (
	"math/bits"

	"golang.org/x/sys/cpu"
)

func best() Level {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasBMI2 || !x.HasPOPCNT:
		return Pure
	case !x.HasAVX512F || !x.HasAVX512VL:
		return AVX2
	}
	return AVX512
}

// packLanes stands in for a compress instruction under AVX2. Entry m lists the
// set bits of m, one to a byte. It is never written after start-up.
//
//nolint:unused // the assembly reads it
var packLanes = func() (table [256]uint64) {
	for m := range table {
		for rest, at := uint(m), 0; rest != 0; rest, at = rest&(rest-1), at+8 {
			table[m] |= uint64(bits.TrailingZeros(rest)) << at
		}
	}
	return table
}()

// cells gives whole groups of eight points to the assembly, and the rest to Go.
func cells(out []Cell, points []Point, l Lattice) (lo, hi Cell) {
	n := len(points) &^ 7
	if level == Pure || n == 0 {
		return cellsGo(out, points, l)
	}
	var a, b Cell
	if level == AVX512 {
		a, b = cellsAVX512(out, points[:n], l)
	} else {
		a, b = cellsAVX2(out, points[:n], l)
	}
	lo, hi = cellsGo(out[n:], points[n:], l)
	return Cell{min(lo.X, a.X), min(lo.Z, a.Z)}, Cell{max(hi.X, b.X), max(hi.Z, b.Z)}
}

// addFinite lets Go take over at the first vector that the assembly declines.
func addFinite(sums, amounts []float32) (n int) {
	switch level {
	case AVX512:
		n = addFiniteAVX512(sums, amounts)
	case AVX2:
		n = addFiniteAVX2(sums, amounts)
	}
	return n + addFiniteGo(sums[n:], amounts[n:])
}

func within(out []uint32, squares []float32, c *Columns, spans []Span, in Circle) (n int) {
	switch level {
	case AVX512:
		return withinAVX512(out, squares, c, spans, in)
	case AVX2:
		return withinAVX2(out, squares, c, spans, in)
	default:
		return withinGo(out, squares, c, spans, in)
	}
}

func extremes(scores []float32) (n int, least, greatest float32) {
	switch level {
	case AVX512:
		return extremesAVX512(scores)
	case AVX2:
		return extremesAVX2(scores)
	default:
		return extremesGo(scores)
	}
}

func countAbove(scores []float32, bar float32) (n int) {
	switch level {
	case AVX512:
		return countAboveAVX512(scores, bar)
	case AVX2:
		return countAboveAVX2(scores, bar)
	default:
		return countAboveGo(scores, bar)
	}
}

func costAbove(scores []float32, costs []uint32, bar float32) (n int, cost uint64) {
	switch level {
	case AVX512:
		return costAboveAVX512(scores, costs, bar)
	case AVX2:
		return costAboveAVX2(scores, costs, bar)
	default:
		return costAboveGo(scores, costs, bar)
	}
}

func between(positions []uint32, values, scores []float32, bar, top float32) (n int) {
	switch level {
	case AVX512:
		return betweenAVX512(positions, values, scores, bar, top)
	case AVX2:
		return betweenAVX2(positions, values, scores, bar, top)
	default:
		return betweenGo(positions, values, scores, bar, top)
	}
}

func outranked(counts []uint32, values []float32) {
	switch level {
	case AVX512:
		outrankedAVX512(counts, values)
	case AVX2:
		outrankedAVX2(counts, values)
	default:
		outrankedGo(counts, values)
	}
}

// align leaves the ends of the lists to Go. It is bound by latency, not width,
// so AVX-512 machines use the AVX2 kernel too, as for contains and fetch.
func align(at *alignment, gone, came, before, after []uint32) {
	if level != Pure && min(len(before), len(after)) > lookahead &&
		min(cap(before)-len(before), cap(after)-len(after)) >= AlignSlack {
		alignAVX2(at, gone, came, before, after)
		if over := max(at.before-len(before), at.after-len(after)); over >= 0 {
			at.before, at.after = at.before-over, at.after-over
			return
		}
	}
	alignGo(at, gone, came, before, after)
}

func contains(ids []uint32, id uint32) bool {
	if level == Pure || len(ids) < 32 {
		return containsGo(ids, id)
	}
	return containsAVX2(ids, id)
}

func slots(out []uint32, points []Point, l Lattice, lo, size Cell) bool {
	n := len(points) &^ 7
	if level == Pure || n == 0 {
		return slotsGo(out, points, l, lo, size)
	}
	if !slotsGo(out[n:], points[n:], l, lo, size) {
		return false
	}
	if level == AVX512 {
		return slotsAVX512(out, points[:n], l, lo, size)
	}
	return slotsAVX2(out, points[:n], l, lo, size)
}

func fetch(c *Columns, points []Point) {
	n := 0
	if level != Pure && cap(points) > len(points) {
		n = fetchAVX2(c, points)
	}
	fetchGo(c, points, n)
}

func positionSlots(out []uint32, positions []Position, l Lattice, lo, size Cell) bool {
	n, inside := len(positions)&^7, true
	switch {
	case level == Pure || n == 0:
		n = 0
	case level == AVX512:
		inside = positionSlotsAVX512(out, positions[:n], l, lo, size)
	default:
		inside = positionSlotsAVX2(out, positions[:n], l, lo, size)
	}
	return inside && positionSlotsGo(out[n:], positions[n:], l, lo, size)
}

func fetchPositions(c *Columns, positions []Position) {
	n := 0
	if level != Pure {
		n = fetchPositionsAVX2(c, positions)
	}
	fetchPositionsGo(c, positions, n)
}

func packMotion(out *[MotionBlock]uint64, runs *[MotionBlock]uint32, states *MotionStates, lanes []MotionLane, m *Motion) {
	if level == Pure {
		packMotionGo(out, runs, states, lanes, m)
	} else {
		packMotionAVX2(out, runs, states, lanes, m)
	}
}
