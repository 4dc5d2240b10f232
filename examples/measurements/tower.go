package main

import (
	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/field"
)

// tower counts the people that a query examines when they stand above one another.
func tower(r *report) error {
	const floors, perFloor, observers, extent, radius, cell = 24, 30, 120, 14, 30, 10
	r.row("people examined for an observer\tFlatBand\tVolume\tratio\tFlatBand discards\treference")
	for _, world := range []struct {
		name, key string
		storey    float32
		reference string
	}{
		{"24 floors", "", 5, "2.7x, 72%"},
		{"control: one floor", "control_", 0, "level"},
	} {
		rng := clientutils.NewRand(secondSeed)
		points := make([]field.Point, floors*perFloor)
		for i := range points {
			points[i] = field.Point{X: spread(rng, extent), Y: float32(i/perFloor) * world.storey, Z: spread(rng, extent)}
		}
		band := survey(points, field.FlatBand, cell, radius, observers)
		full := survey(points, field.Volume, cell, radius, observers)
		r.figure(world.key+"wrong", float64(band.Missed+band.FalsePositives+full.Missed+full.FalsePositives))
		r.row("%s\t%.1f\t%.1f\t%.2fx\t%.0f%%\t%s", world.name,
			r.figure(world.key+"examined_flatband", ratio(band.Examined, observers)),
			r.figure(world.key+"examined_volume", ratio(full.Examined, observers)),
			r.figure(world.key+"ratio", ratio(band.Examined, full.Examined)),
			100*r.figure(world.key+"discarded", ratio(band.Examined-band.Returned, band.Examined)),
			world.reference)
	}
	return nil
}
