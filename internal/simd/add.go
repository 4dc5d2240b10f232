package simd

// AddFinite adds amounts to sums, element by element, until a sum would not be
// finite. It returns how many it added.
func AddFinite(sums, amounts []float32) int { return addFinite(sums[:len(amounts)], amounts) }

func addFiniteGo(sums, amounts []float32) int {
	sums = sums[:len(amounts)]
	i := 0
	for ; i < len(amounts)-3; i += 4 {
		a, b, c, d := sums[i]+amounts[i], sums[i+1]+amounts[i+1], sums[i+2]+amounts[i+2], sums[i+3]+amounts[i+3]
		if !isFinite(a + b + c + d) { // one of them may not be
			break
		}
		sums[i], sums[i+1], sums[i+2], sums[i+3] = a, b, c, d
	}
	for ; i < len(amounts) && isFinite(sums[i]+amounts[i]); i++ {
		sums[i] += amounts[i]
	}
	return i
}

func isFinite(v float32) bool { return v*0 == 0 }
