package priority_test

import (
	"fmt"

	"github.com/earshot-go/earshot/priority"
)

func ExampleAccumulator_AppendFill() {
	rates, bytes := []float32{3, 2, 1}, []int{10, 10, 10}
	scores := priority.New(len(rates))
	var chosen []uint32

	for range 3 {
		for index, rate := range rates {
			scores.Bump(uint32(index), rate)
		}
		chosen = scores.AppendFill(chosen[:0], 20, func(index uint32) int { return bytes[index] })
		fmt.Println(chosen)
	}
	// Output:
	// [0 1]
	// [0 1]
	// [0 2]
}

func ExampleAccumulator_AppendOrder() {
	records := []string{"a long record", "short", "tiny"}
	var scores priority.Accumulator
	scores.Bump(0, 2)
	scores.Bump(1, 3)
	scores.Bump(2, 1)

	packet := ""
	for _, index := range scores.AppendOrder(nil) {
		if record := records[index] + ";"; len(packet)+len(record) <= 12 {
			packet += record
			scores.Sent(index)
		}
	}
	fmt.Println(packet, "still waiting:", scores.AppendOrder(nil))
	// Output: short;tiny; still waiting: [0]
}

func ExampleSparse() {
	var scores priority.Sparse // one for each viewer
	var ranker priority.Ranker // one for each goroutine
	var entered, left, chosen []uint32

	for _, near := range [][]uint32{{90_000, 12, 345}, {90_000, 345, 7}} {
		entered, left = scores.Update(entered[:0], left[:0], near, &ranker)
		scores.BumpAll([]float32{2, 1.5, 1}) // a rate for each of near
		chosen = scores.AppendTake(chosen[:0], 1, &ranker)
		fmt.Println("entered", entered, "left", left, "send", chosen)
	}
	// Output:
	// entered [12 345 90000] left [] send [90000]
	// entered [7] left [12] send [345]
}

func ExampleRanker() {
	scores, bits := []float32{1, 5, 0, 3, 5}, []uint32{8, 40, 8, 30, 20}
	var ranker priority.Ranker
	fmt.Println(ranker.AppendTop(nil, scores, 3))
	fmt.Println(ranker.AppendFit(nil, scores, bits, 95))
	// Output:
	// [1 4 3]
	// [1 3 4]
}
