package world

import "github.com/earshot-go/earshot/replicate"

// HeadingBits is the precision of [Entity.Heading].
const HeadingBits = 8

// ID names an entity throughout the cluster, for life. A [replicate.Key] names it
// only on one gateway.
type ID struct {
	Origin uint32 // differs for every run of every node
	Serial uint32
}

// Number returns the ID as one integer.
func (id ID) Number() uint64 { return uint64(id.Origin)<<32 | uint64(id.Serial) }

// IDFromNumber undoes [ID.Number].
func IDFromNumber(n uint64) ID { return ID{uint32(n >> 32), uint32(n)} }

// Entity is the state of one thing in the world.
type Entity struct {
	ID ID
	// Term counts its handovers. Nodes share no clock, so this is what says which
	// of two nodes has the later news. Clients are not told it.
	Term    uint32
	X, Z    float32
	Heading float32 // in radians
	Health  uint8
}

// NewSchema describes entities to a gateway's server and a client's replica.
func NewSchema(l Layout) (*replicate.Schema, *replicate.Kind[Entity]) {
	schema, size := replicate.NewSchema(), float64(l.Size())
	return schema, replicate.Define(schema, "entity",
		replicate.Int("origin", func(e *Entity) *uint32 { return &e.ID.Origin }, 0, 1<<32-1),
		replicate.Int("serial", func(e *Entity) *uint32 { return &e.ID.Serial }, 0, 1<<32-1),
		replicate.Float("x", func(e *Entity) *float32 { return &e.X }, 0, size, Step).Axis(replicate.X),
		replicate.Float("z", func(e *Entity) *float32 { return &e.Z }, 0, size, Step).Axis(replicate.Z),
		replicate.Angle("heading", func(e *Entity) *float32 { return &e.Heading }, HeadingBits),
		replicate.Int("health", func(e *Entity) *uint8 { return &e.Health }, 0, 255))
}
