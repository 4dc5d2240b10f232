package interest

// FarRate spaces the updates of a kind by distance. The zero value does not.
type FarRate struct {
	From  float32 // within which every tick may have one
	Every float32 // ticks between them at the edge of the view, and beyond
}

// Interval returns the ticks between updates at a distance, in a view of some radius.
func (f *FarRate) Interval(distance, radius float32) float32 {
	if distance <= f.From {
		return 0
	}
	if distance >= radius {
		return f.Every
	}
	return 1 + float32((f.Every-1)*((distance-f.From)/(radius-f.From)))
}
