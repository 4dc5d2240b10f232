package main

import (
	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/field"
)

// volume counts the ships that a query returns when it ignores height.
func volume(r *report) error {
	const ships, observers, extent, radius, cell = 2000, 200, 400, 80, 60
	r.row("ships returned to an observer\tFlat\tFlatBand\tratio\treference")
	for _, world := range []struct {
		name, key string
		height    float32
		reference string
	}{
		{"open space", "", extent, "59.35 / 8.41 = 7.1x"},
		{"control: a thin slab", "control_", 2, "1.00x"},
	} {
		rng := clientutils.NewRand(firstSeed)
		points := make([]field.Point, ships)
		for i := range points {
			points[i] = field.Point{X: spread(rng, extent), Y: spread(rng, world.height), Z: spread(rng, extent)}
		}
		flat := survey(points, field.Flat, cell, radius, observers)
		band := survey(points, field.FlatBand, cell, radius, observers)
		r.figure(world.key+"missed", float64(flat.Missed+band.Missed))
		r.row("%s\t%.2f\t%.2f\t%.2fx\t%s", world.name,
			r.figure(world.key+"returned_flat", ratio(flat.Returned, observers)),
			r.figure(world.key+"returned_flatband", ratio(band.Returned, observers)),
			r.figure(world.key+"ratio", ratio(flat.Returned, band.Returned)),
			world.reference)
	}
	return nil
}
