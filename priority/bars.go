package priority

import (
	"math"
	"slices"

	"github.com/earshot-go/earshot/internal/simd"
)

// With vector kernels, counting the scores above a bar is so cheap that a few
// guesses at the bar beat one histogram. Guesses only narrow the field: what
// they leave is ranked exactly, by the histogram if need be.

const (
	shortList  = 128 // the most scores worth ranking by comparing every pair
	maxGuesses = 10
)

var inf = float32(math.Inf(1))

// bracket encloses a wanted bar. The amount above low is too great, and the
// amount above high is not.
type bracket struct {
	low, high           float32
	aboveLow, aboveHigh float32
}

// guess interpolates the bar with the wanted amount above it. It fails when
// there is nothing between the ends to try.
func (b *bracket) guess(want float32) (float32, bool) {
	if b.high > 16*b.low { // a long tail would fool interpolation, so halve the octaves
		bar := math.Float32frombits((math.Float32bits(b.low) + math.Float32bits(b.high)) / 2)
		return bar, b.encloses(bar)
	}
	share := min(max((want-b.aboveHigh)/(b.aboveLow-b.aboveHigh), 1./8), 7./8)
	bar := b.high - (b.high-b.low)*share
	return bar, b.encloses(bar)
}

func (b *bracket) encloses(bar float32) bool { return b.low < bar && bar < b.high }

// below returns the float just under a positive score.
func below(score float32) float32 { return math.Float32frombits(math.Float32bits(score) - 1) }

// between collects the scores above low and at most high, and counts them.
func (r *Ranker) between(scores []float32, low, high float32) int {
	room := len(scores) + simd.Slack
	r.positions, r.values = slices.Grow(r.positions[:0], room), slices.Grow(r.values[:0], room)
	return simd.Between(r.positions, r.values, scores, low, high)
}

// shortlist collects a few scores that include the top k, and counts them. It
// fails if ties or outliers leave too many.
func (r *Ranker) shortlist(scores []float32, k int) (int, bool) {
	n, least, greatest := simd.Extremes(scores)
	b := bracket{low: below(least), high: greatest, aboveLow: float32(n)}
	for try := 0; try < maxGuesses && n-simd.Slack > k; try++ {
		bar, ok := r.lastBar, try == 0 && b.encloses(r.lastBar)
		if !ok {
			if bar, ok = b.guess(float32(k + simd.Slack/2)); !ok {
				break
			}
		}
		if above := simd.CountAbove(scores, bar); above >= k {
			n, b.low, b.aboveLow = above, bar, float32(above)
		} else {
			b.high, b.aboveHigh = bar, float32(above)
		}
	}
	if n > shortList {
		return 0, false
	}
	r.lastBar = b.low
	return r.between(scores, b.low, inf), true
}

// rankByBars orders a shortlist, and reports whether it holds a tie. A score's
// place is the number that beat it, plus the number of its equals already placed.
func (r *Ranker) rankByBars(scores []float32, k int) (tied, ok bool) {
	n, ok := r.shortlist(scores, k)
	if !ok {
		return false, false
	}
	r.counts = slices.Grow(r.counts[:0], shortList+simd.Slack)
	r.order = slices.Grow(r.order[:0], shortList)[:n]
	simd.Outranked(r.counts, r.values[:n])
	order, positions, counts := (*[shortList]uint32)(r.order[:shortList]), r.positions[:n], r.counts[:n]
	sum := 0
	for i, beaten := range counts {
		order[beaten%shortList] = positions[i]
		sum += int(beaten)
	}
	if sum == n*(n-1)/2 { // of every pair, one beat the other
		return false, true
	}
	var equals [shortList]uint32
	for i, beaten := range counts {
		order[beaten+equals[beaten]] = positions[i]
		equals[beaten]++
	}
	return true, true
}

// firstUnfitByBars is firstUnfit over the narrow band of scores where the
// budget runs out.
func (r *Ranker) firstUnfitByBars(scores []float32, costs []uint32, budget uint64) rankKey {
	overLow, total := simd.CostAbove(scores, costs, 0)
	if total <= budget {
		return allFit
	}
	_, least, greatest := simd.Extremes(scores)
	b := bracket{low: below(least), high: greatest, aboveLow: float32(total)}
	overHigh, spent := 0, uint64(0)
	for try := 0; try < maxGuesses && overLow-overHigh > fewItems; try++ {
		// Aim a little past the budget, so that the far end of the bracket moves.
		want, step := float32(budget), (b.aboveLow-b.aboveHigh)/float32(overLow-overHigh)*fewItems/4
		if b.aboveLow-want < want-b.aboveHigh {
			step = -step
		}
		bar, ok := b.guess(want + step)
		if try == 0 && b.encloses(r.lastBar) {
			bar = r.lastBar
		}
		if !ok {
			break
		}
		if n, cost := simd.CostAbove(scores, costs, bar); cost > budget {
			overLow, b.low, b.aboveLow = n, bar, float32(cost)
		} else {
			overHigh, spent, b.high, b.aboveHigh = n, cost, bar, float32(cost)
		}
	}
	r.lastBar = b.low
	n := r.between(scores, b.low, b.high)
	r.keys = slices.Grow(r.keys[:0], len(scores))
	keys, positions := r.keys[:n], r.positions[:n]
	for i, score := range r.values[:n] {
		keys[i] = keyOf(score, int(positions[i]))
	}
	return firstUnfit(keys, costs, budget-spent)
}

// appendBefore appends, ascending, the positions that rank before limit.
func (r *Ranker) appendBefore(dst []uint32, scores []float32, limit rankKey) []uint32 {
	at, score := limit.position(), math.Float32frombits(infBits-limit.depth())
	dst = slices.Grow(dst, len(scores))
	if at > 0 { // up to the limit's position, its equals rank before it
		n := r.between(scores[:at], below(score), inf)
		dst = append(dst, r.positions[:n]...)
	}
	n := r.between(scores[at:], score, inf)
	for _, position := range r.positions[:n] {
		dst = append(dst, at+position)
	}
	return dst
}
