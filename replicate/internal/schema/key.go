package schema

import "github.com/earshot-go/earshot/delta"

// Key names an entity.
type Key = delta.SlotKey

// The parts of a key, and the limits of a schema.
const (
	IndexBits      = 24
	GenerationBits = 16

	MaxIndex      = 1<<IndexBits - 1
	MaxGeneration = 1<<GenerationBits - 1
	MaxKinds      = 256
	MaxFields     = 256
	MaxRefs       = 8
	MaxString     = 1<<15 - 1
	MaxLength     = 1 << 18 // of a collection
	MaxDepth      = 4       // of collections within collections
	// MaxFootprint is the most memory, in bytes, that one value of a layout may need.
	MaxFootprint = 1 << 24
)

// NewKey joins the parts of a key.
func NewKey(index uint32, generation uint16) Key { return delta.NewSlotKey(index, generation) }
