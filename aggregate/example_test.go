package aggregate_test

import (
	"fmt"

	"github.com/earshot-go/earshot/aggregate"
)

func ExampleTree_AppendSummaries() {
	planets := []aggregate.Point{
		{X: 10, Z: 10, Weight: 5},
		{X: 400, Z: 400, Weight: 1},
		{X: 420, Z: 400, Weight: 3},
	}
	var tree aggregate.Tree
	tree.RebuildIn(planets, aggregate.Bounds{Side: 1024}) // once a tick

	for _, theta := range []float32{0.5, 0} {
		fmt.Println("theta", theta)
		for _, s := range tree.AppendSummaries(nil, 0, 0, theta) {
			fmt.Printf("  weight %v at (%v, %v) for %v\n", s.Weight, s.X, s.Z, tree.Members(s))
		}
	}
	// Output:
	// theta 0.5
	//   weight 5 at (10, 10) for [0]
	//   weight 4 at (415, 400) for [1 2]
	// theta 0
	//   weight 5 at (10, 10) for [0]
	//   weight 1 at (400, 400) for [1]
	//   weight 3 at (420, 400) for [2]
}

func ExampleTree_Rebuild() {
	tree := aggregate.New(aggregate.Config{MaxDepth: 16})
	tree.Rebuild([]aggregate.Point{{X: 0, Z: 0, Weight: 1}, {X: 100, Z: 40, Weight: 1}})
	fmt.Printf("%+v\n", tree.Bounds())
	// Output: {X:50 Z:20 Side:100}
}
