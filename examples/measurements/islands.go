package main

import "github.com/earshot-go/earshot/examples/measurements/internal/yard"

// islands compares two accounts of which cubes are awake with how many moved. Both
// use one speed test and one run of quiet ticks, so only the grouping differs.
func islands(r *report) error {
	world := ploughing()
	var byIsland, byBody, moved, unnoticed int
	for t := yard.Start; t < len(world.Frames); t++ {
		for i, b := range world.Frames[t][:yard.Cubes] {
			changed := !world.Records[t][i].SamePose(world.Records[t-1][i])
			byIsland += count(b.IslandAwake)
			byBody += count(b.Awake)
			moved += count(changed)
			unnoticed += count(changed && !b.Awake)
		}
	}
	ticks := len(world.Frames) - yard.Start
	r.row("cubes in a tick\tmean\treference")
	r.row("awake by island\t%.1f\t205", r.figure("awake_island", ratio(byIsland, ticks)))
	r.row("awake by their own speed\t%.1f\t56", r.figure("awake_body", ratio(byBody, ticks)))
	r.row("really moved\t%.1f\t57", r.figure("moved", ratio(moved, ticks)))
	r.row("crept while at rest\t%.1f\t-", r.figure("crept", ratio(unnoticed, ticks)))
	return nil
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
