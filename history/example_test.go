package history_test

import (
	"fmt"
	"time"

	"github.com/earshot-go/earshot/history"
)

func ExampleBuffer_Within() {
	past := history.New[string](history.Config{Capacity: 64}, func(a, b, t float32) float32 {
		return a + (b-a)*t
	})
	past.Record("target", 0, 100*time.Millisecond)
	past.Record("target", 4, 120*time.Millisecond)

	fmt.Println(past.Within("target", 110*time.Millisecond))
	fmt.Println(past.Within("target", time.Second))
	fmt.Println(past.At("target", time.Second))
	// Output:
	// 2 true
	// 0 false
	// 4 true
}

func ExampleBuffer_RecordTeleport() {
	past := history.New[string](history.Config{}, lerp)
	past.Record("target", 7, 100*time.Millisecond)
	past.RecordTeleport("target", 100, 120*time.Millisecond)
	fmt.Println(past.Within("target", 110*time.Millisecond))
	// Output: 7 true
}

func ExampleBuffer_DiscardAfter() {
	past := history.New[string](history.Config{}, lerp)
	past.Record("target", 0, time.Hour) // a wrong clock

	now := time.Second
	if past.Record("target", 1, now) == history.OutOfOrder {
		fmt.Println("discarded", past.DiscardAfter("target", now))
		fmt.Println(past.Record("target", 1, now))
	}
	// Output:
	// discarded 1
	// recorded
}
