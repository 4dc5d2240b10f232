package game

import "math"

const (
	// GroundSide is how many tiles, a metre wide, lie along each side of the ground.
	GroundSide = 2 * Edge
)

// Where the gate stands, in the open world and in each dungeon.
const (
	GateX = 0
	GateZ = -12
)

// Ground returns a place's terrain: a byte for the shade of each tile, in rows along X,
// from the corner at (-Edge, -Edge). It is only for looks.
func Ground(place Place) []byte {
	scale := 9.0
	if place.Dungeon {
		scale = 2
	}
	tiles := make([]byte, GroundSide*GroundSide)
	for i := range tiles {
		x, z := float64(i%GroundSide)/scale, float64(i/GroundSide)/scale
		tiles[i] = byte(128 + 63*math.Sin(x+math.Sin(z)) + 63*math.Cos(z*0.7+math.Sin(x*0.6)))
	}
	return tiles
}

// ring returns the i-th of n points on a circle about the origin.
func ring(i, n int, radius float64) (x, z float32) {
	sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(n))
	return float32(radius * cos), float32(radius * sin)
}
