package rendererror_test

import (
	"fmt"
	"slices"
	"time"

	"github.com/earshot-go/earshot/history"
	"github.com/earshot-go/earshot/rendererror"
)

func ExampleMeasure() {
	truth := history.New[int](history.Config{}, lerp)
	truth.Record(0, 0, 0)
	truth.Record(0, 10, time.Second)

	// The client draws 100 ms behind the server, and is half a unit out.
	drawn := slices.All([]float32{9.5})
	tally := rendererror.Measure(truth, 900*time.Millisecond, drawn, distance)
	fmt.Printf("mean %.1f, worst %.1f, %+v\n", tally.Mean(), tally.Worst(), tally.Stats())
	// Output: mean 0.5, worst 0.5, {Scored:1 Skipped:0 Invalid:0}
}
