package replicate

import "github.com/earshot-go/earshot/subscription"

// shape is one viewer's relation to one entity: why it is in view and which of
// its fields the viewer may see. Zero is out of view. A state is a baseline only
// while the shape stays the same, so a difference never refers to hidden data.
type shape uint16

const (
	shapeNear shape = 1 << iota
	shapeSubscribed
	shapeFollowed
	shapeOwner
	shapeGroup
	shapeRef // the first of MaxRefs bits: that reference's target is in view

	shapeBits     = 5 // those below shapeRef
	shapeReasons  = shapeNear | shapeSubscribed
	shapeSighting = shapeReasons | shapeFollowed
	shapeAll      = ^shape(0)
)

func (s shape) has(need shape) bool { return s&need == need }

func (s shape) reason() subscription.Reason {
	switch s & shapeReasons {
	case shapeNear:
		return subscription.Near
	case shapeSubscribed:
		return subscription.Subscribed
	}
	return subscription.Either
}
