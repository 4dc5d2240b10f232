// Cells publishes a colony of ants by cell. Each occupied cell is packed once,
// and the same bytes go to every viewer whose view touches it, so packing costs
// no more when more viewers watch.
package main

import (
	"fmt"

	"github.com/earshot-go/earshot/relevance"
)

const (
	edge       = 64 // the world runs from -edge to edge
	cellSize   = 16
	viewRadius = 16
)

type position struct{ x, z float32 }

func main() {
	ants := []position{{-3, -2}, {-9, -12}, {2, 5}, {7, 1}, {12, 14}, {20, 3}, {-50, 55}}
	viewers := []position{{-4, -4}, {5, 5}, {30, 0}}

	space := relevance.NewCellSpace(relevance.NewQuantizer(-edge, -edge, cellSize), 2*edge)
	grid := relevance.NewDenseGrid(space)
	listeners := relevance.NewCellLists[int](space)
	var payload []byte

	for tick := range 2 {
		grid.Clear()
		for id, ant := range ants {
			grid.Insert(uint32(id), ant.x, ant.z)
		}
		grid.Build()

		// Turn each viewer's square of cells into each cell's list of viewers.
		listeners.Clear()
		for viewer, eye := range viewers {
			for cell := range space.IndicesInRadius(eye.x, eye.z, viewRadius) {
				listeners.Add(cell, viewer)
			}
		}

		packed, sent := 0, 0
		for cell, ids := range grid.Occupied() {
			who := listeners.Get(cell)
			if len(who) == 0 {
				continue
			}
			// Measured from the cell's corner, a coordinate fits one byte.
			x, z := space.Corner(cell)
			payload = append(payload[:0], byte(cell))
			for _, id := range ids {
				payload = append(payload, byte(id), offset(ants[id].x-x), offset(ants[id].z-z))
			}
			fmt.Printf("cell %d to viewers %v: % x\n", cell, who, payload)
			packed, sent = packed+len(payload), sent+len(payload)*len(who)
		}
		fmt.Printf("tick %d: packed %d bytes, sent %d\n", tick, packed, sent)

		for i := range ants {
			ants[i].x += 5
		}
	}
}

// offset codes a distance from a cell's corner in 256ths of its width.
func offset(d float32) byte { return byte(min(max(d/cellSize*256, 0), 255)) }
