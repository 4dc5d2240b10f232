package simd

// AddFinite adds amounts to sums, element by element, until a sum would not be
// finite. It returns how many it added.
func AddFinite(sums, amounts []float32) int { return addFinite(sums[:len(amounts)], amounts) }

func addFiniteGo(sums, amounts []float32) int {
	sums = sums[:len(amounts)]
	for i, amount := range amounts {
		sum := sums[i] + amount
		if sum*0 != 0 {
			return i
		}
		sums[i] = sum
	}
	return len(amounts)
}
