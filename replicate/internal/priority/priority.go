// Package priority says how fast an entity's news grows urgent while it waits for room.
// An update's score is its rate times its wait.
package priority

import (
	"math"

	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/subscription"
)

const (
	minRate, maxRate = 1.0 / 256, 256
	// Departure is the rate of an entity that has left the view.
	Departure = 16
	// RestingShare scales the rate of an entity that is at rest.
	RestingShare = 0.25
)

// AtDistance returns the default rate: 4 at the eye, falling to 1 at the radius and beyond.
func AtDistance(d, radius float32) float32 {
	rate := 4 / (1 + float32(3*(d/radius)))
	if !(d < radius) {
		rate = 1
	}
	return rate
}

// OfCopy returns the score of news that so many packets in flight carry already. It is
// below that of all real news.
func OfCopy(copies uint8) float32 { return minRate / float32(copies+1) }

// Waiting describes an entity with news, to the game's function.
type Waiting struct {
	Key      schema.Key
	Reason   subscription.Reason
	Distance float32
	Resting  bool
	Rate     float32 // the default
}

// Func is the game's function.
type Func func(Waiting) float32

// Ask returns the game's rate for an entity, within bounds.
func (f Func) Ask(w Waiting) float32 {
	if rate := f(w); !math.IsNaN(float64(rate)) {
		return min(max(rate, minRate), maxRate)
	}
	return w.Rate
}
