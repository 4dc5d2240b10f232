package relevance_test

import (
	"fmt"

	"github.com/earshot-go/earshot/relevance"
)

func ExampleGrid() {
	grid := relevance.NewGrid(relevance.NewQuantizer(0, 0, 10))

	grid.Clear() // each tick
	grid.Insert(1, -3, 4)
	grid.Insert(2, 18, 18)
	grid.Insert(3, 1e6, 0)
	grid.Build()

	fmt.Println(grid.AppendWithin(nil, 0, 0, 20))
	fmt.Println(grid.AppendWithinSquared(nil, nil, 0, 0, 20))
	fmt.Println(grid.AppendCandidates(nil, 0, 0, 20))
	// Output:
	// [1]
	// [1] [25]
	// [1 2]
}

func ExampleGrid_Occupied() {
	grid := relevance.NewGrid(relevance.NewQuantizer(0, 0, 10))
	grid.Insert(1, -3, 4)
	grid.Insert(2, 18, 18)
	grid.Insert(3, 12, 11)
	grid.Build()

	for key, ids := range grid.Occupied() {
		x, z := grid.Quantizer().Corner(relevance.CellFromKey(key))
		fmt.Printf("the cell at (%v, %v) holds %v\n", x, z, ids)
	}
	// Output:
	// the cell at (-10, 0) holds [1]
	// the cell at (10, 10) holds [2 3]
}

func ExampleView_Update() {
	var view relevance.View   // one for each viewer
	var marks relevance.Marks // one for each goroutine
	var entered, left []uint32

	for _, visible := range [][]uint32{{7, 2, 5}, {7, 9, 5}} {
		entered, left = view.Update(entered[:0], left[:0], visible, &marks)
		fmt.Println("entered", entered, "left", left)
	}
	// Output:
	// entered [2 5 7] left []
	// entered [9] left [2]
}

func ExampleView_UpdateTiered() {
	rim := relevance.NewTierBoundary(20, 24)
	grid := relevance.NewGrid(relevance.NewQuantizer(0, 0, 10))
	var view relevance.View
	var marks relevance.Marks

	for _, x := range []float32{22, 19, 22, 25} {
		grid.Clear()
		grid.Insert(1, x, 0)
		grid.Build()
		inner, outer := grid.AppendWithin(nil, 0, 0, rim.Enter()), grid.AppendWithin(nil, 0, 0, rim.Leave())
		view.UpdateTiered(nil, nil, inner, outer, &marks)
		fmt.Println(x, view.Contains(1))
	}
	// Output:
	// 22 false
	// 19 true
	// 22 true
	// 25 false
}

func ExampleVisibilitySet() {
	var visible, previous relevance.VisibilitySet
	previous.Insert(2, 5)
	visible.Insert(5, 9)
	fmt.Println(visible.AppendDiff(nil, nil, &previous))
	// Output: [9] [2]
}

func ExampleCellTable() {
	space := relevance.NewCellSpace(relevance.NewQuantizer(-50, -50, 10), 100)
	food := relevance.NewCellTable[int](space)
	*food.At(3, 3) = 5
	*food.At(40, 40) = 8

	inReach := 0
	for index := range space.IndicesInRadius(0, 0, 15) {
		if amount, ok := food.Get(index); ok {
			inReach += *amount
		}
	}
	fmt.Println(inReach)
	// Output: 5
}

func ExampleDenseGrid() {
	space := relevance.NewCellSpace(relevance.NewQuantizer(0, 0, 10), 30)
	grid, payloads := relevance.NewDenseGrid(space), relevance.NewCellLists[byte](space)
	grid.Insert(1, 4, 4)
	grid.Insert(2, 6, 2)
	grid.Insert(3, 28, 28)
	grid.Build()

	payloads.Clear()
	for index, ids := range grid.Occupied() {
		payloads.Set(index, fmt.Append(payloads.Get(index), ids))
	}
	for index := range space.IndicesInRadius(0, 0, 10) {
		if payload := payloads.Get(index); len(payload) > 0 {
			fmt.Printf("cell %d: %s\n", index, payload)
		}
	}
	// Output: cell 0: [1 2]
}
