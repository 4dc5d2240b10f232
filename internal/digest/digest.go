// Package digest holds the arithmetic of the order-independent set digest: the
// wrapping sum of [Mix] over a set's keys, closed by [Finish].
package digest

// Mix scrambles a key with one step of SplitMix64.
func Mix(x uint64) uint64 {
	x += 0x9E3779B97F4A7C15
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}

// Finish returns the digest of count keys whose mixes add up to sum.
func Finish(sum uint64, count uint32) uint64 {
	return sum ^ Mix(uint64(count))
}
