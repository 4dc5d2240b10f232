package schema

import "github.com/earshot-go/earshot/subscription"

// Shape is one viewer's relation to one entity: why it is in view and which of
// its fields the viewer may see. Zero is out of view. A state is a baseline only
// while the shape stays the same, so a difference never refers to hidden data.
type Shape uint16

// The bits of a shape.
const (
	Near Shape = 1 << iota
	Subscribed
	Followed
	Owner
	Group
	FirstRef // the first of MaxRefs bits: that reference's target is in view
)

// Controlled is set, in format 2, for an entity that the client predicts with its own.
const Controlled = FirstRef << MaxRefs

// Sets of those bits.
const (
	Reasons   = Near | Subscribed
	Sighting  = Reasons | Followed
	Access    = Owner | Group
	AllFields = ^Shape(0)
)

// ShapeBits is how many bits lie below [FirstRef].
const ShapeBits = 5

// Has reports whether s has every bit of need.
func (s Shape) Has(need Shape) bool { return s&need == need }

// Reason returns why an entity in view is so.
func (s Shape) Reason() subscription.Reason {
	switch s & Reasons {
	case Near:
		return subscription.Near
	case Subscribed:
		return subscription.Subscribed
	}
	return subscription.Either
}
