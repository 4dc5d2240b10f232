// Quickstart tells each of two players what came into view and what went out of
// it, as they walk along a road of lamp posts.
package main

import (
	"fmt"

	"github.com/earshot-go/earshot/relevance"
)

const viewRadius = 25

type entity struct {
	name     string
	x, z, vx float32
}

func main() {
	// An entity's id is its place in this slice. The first two are the players.
	world := []entity{{"Ann", -40, 0, 15}, {"Bob", 40, 5, -10}}
	for i := range 5 {
		world = append(world, entity{name: fmt.Sprint("lamp", i), x: float32(30*i - 60), z: 10})
	}
	names := func(ids []uint32) (list []string) {
		for _, id := range ids {
			list = append(list, world[id].name)
		}
		return list
	}

	grid := relevance.NewGrid(relevance.NewQuantizer(0, 0, viewRadius/2.0))
	views := make([]relevance.View, 2)
	var marks relevance.Marks
	var near, entered, left []uint32

	for tick := range 6 {
		// Once a tick, index everything.
		grid.Clear()
		for id, e := range world {
			grid.Insert(uint32(id), e.x, e.z)
		}
		grid.Build()

		// Once for each player, find what is near and compare it with last time.
		for player := range views {
			eye := world[player]
			near = grid.AppendWithin(near[:0], eye.x, eye.z, viewRadius)
			entered, left = views[player].Update(entered[:0], left[:0], near, &marks)
			if len(entered)+len(left) > 0 {
				fmt.Printf("tick %d, to %s: spawn %v, despawn %v\n", tick, eye.name, names(entered), names(left))
			}
		}

		for i := range world {
			world[i].x += world[i].vx
		}
	}
}
