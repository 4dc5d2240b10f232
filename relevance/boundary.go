package relevance

// TierBoundary is an edge with hysteresis, so that an entity loitering on it
// does not enter and leave every tick. Use one at the rim of a view (see
// [View.UpdateTiered]) or between two levels of detail.
type TierBoundary struct{ enter, leave float32 }

// NewTierBoundary returns a boundary that admits at enter and lets go beyond
// leave. It panics unless 0 <= enter <= leave.
func NewTierBoundary(enter, leave float32) TierBoundary {
	if !(enter >= 0) {
		panic("relevance: enter must be zero or more")
	}
	if !(leave >= enter) {
		panic("relevance: leave must be at least enter")
	}
	return TierBoundary{enter, leave}
}

// Enter returns the greatest distance at which an outsider is admitted.
func (b TierBoundary) Enter() float32 { return b.enter }

// Leave returns the greatest distance at which an insider is kept.
func (b TierBoundary) Leave() float32 { return b.leave }

// Admits reports whether an entity at the given distance is inside now. A NaN
// distance is outside.
func (b TierBoundary) Admits(wasInside bool, distance float32) bool {
	if wasInside {
		return distance <= b.leave
	}
	return distance <= b.enter
}
