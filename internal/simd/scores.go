package simd

import "math"

// The kernels here compare scores with a bar that is zero or more, so a NaN or
// negative score is never above it.

// Extremes counts the positive scores, and returns the least and the greatest
// of them. With none it returns +Inf and 0.
func Extremes(scores []float32) (n int, least, greatest float32) { return extremes(scores) }

// CountAbove counts the scores above bar.
func CountAbove(scores []float32, bar float32) int { return countAbove(scores, bar) }

// CostAbove counts the scores above bar, and sums their costs.
func CostAbove(scores []float32, costs []uint32, bar float32) (n int, cost uint64) {
	return costAbove(scores, costs[:len(scores)], bar)
}

// Between writes, in order, the position and value of each score above bar and
// at most top, and counts them. Both outputs need room for len(scores)+Slack.
func Between(positions []uint32, values, scores []float32, bar, top float32) int {
	room := len(scores) + Slack
	return between(positions[:room], values[:room], scores, bar, top)
}

// Outranked writes, for each value, how many of the values are greater. It
// takes quadratic time. counts needs room for len(values)+Slack.
func Outranked(counts []uint32, values []float32) { outranked(counts[:len(values)+Slack], values) }

func extremesGo(scores []float32) (n int, least, greatest float32) {
	least = float32(math.Inf(1))
	for _, s := range scores {
		if s > 0 {
			n, least, greatest = n+1, min(least, s), max(greatest, s)
		}
	}
	return n, least, greatest
}

func countAboveGo(scores []float32, bar float32) (n int) {
	for _, s := range scores {
		n += bit(s > bar)
	}
	return n
}

func costAboveGo(scores []float32, costs []uint32, bar float32) (n int, cost uint64) {
	for i, s := range scores {
		if s > bar {
			n, cost = n+1, cost+uint64(costs[i])
		}
	}
	return n, cost
}

func betweenGo(positions []uint32, values, scores []float32, bar, top float32) (n int) {
	for i, s := range scores {
		positions[n], values[n] = uint32(i), s
		n += bit(s > bar) & bit(s <= top)
	}
	return n
}

func outrankedGo(counts []uint32, values []float32) {
	for i, v := range values {
		counts[i] = uint32(countAboveGo(values, v))
	}
}
