package game

import "math"

// Ray is the path of a shot, cut short by whatever it has met so far.
type Ray struct {
	x, z, dx, dz float32
	Length       float32
}

// NewRay returns a shot that ends at the first solid prop, or at [Range].
func NewRay(x, z, aim float32, solids []Prop) Ray {
	r := Ray{x: x, z: z, Length: Range}
	r.dx, r.dz = Direction(aim)
	for _, solid := range solids {
		r.Clip(solid.X, solid.Z, solid.Radius)
	}
	return r
}

// Clip ends the ray at a circle, and reports whether it reached that far. After
// several circles, in any order, the last to report true is the nearest.
func (r *Ray) Clip(x, z, radius float32) bool {
	x, z = x-r.x, z-r.z
	along, across := x*r.dx+z*r.dz, x*r.dz-z*r.dx
	if along < 0 || across*across > radius*radius {
		return false
	}
	entry := max(along-float32(math.Sqrt(float64(radius*radius-across*across))), 0)
	if entry >= r.Length {
		return false
	}
	r.Length = entry
	return true
}

// End returns where the ray stops.
func (r *Ray) End() (x, z float32) { return r.x + r.dx*r.Length, r.z + r.dz*r.Length }
