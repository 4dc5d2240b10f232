package codec

import (
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// Keyed is the body of a keyed update, less any state: a departure, or the start
// of a whole entity, whose lanes follow.
type Keyed struct {
	Generation uint16
	Leaves     bool
	Destroyed  bool // if it leaves
	Kind       uint8
	Shape      schema.Shape
	Timing     schema.Timing
}

// Write writes the body.
func (k *Keyed) Write(w *wire.Writer, c *schema.Catalog) {
	w.Golomb(uint64(k.Generation), 0)
	w.Bool(k.Leaves)
	if k.Leaves {
		w.Bool(k.Destroyed)
	} else {
		k.WriteWhole(w, c)
	}
}

// WriteWhole writes just the start of a whole entity.
func (k *Keyed) WriteWhole(w *wire.Writer, c *schema.Catalog) {
	w.Bits(uint64(k.Kind), ChoiceBits(len(c.Kinds)))
	w.Bool(k.Shape != schema.Near)
	if k.Shape != schema.Near {
		w.Bits(uint64(k.Shape), shapeBits(c.Kinds[k.Kind]))
	}
	WriteTiming(w, k.Timing)
}

// ReadKeyed reads a body. Its kind is in the catalog if the reader is still OK.
func ReadKeyed(r *Reader, c *schema.Catalog) (k Keyed) {
	k.Generation = uint16(r.Count(0, schema.MaxGeneration))
	k.Leaves = r.Bool()
	if k.Leaves {
		k.Destroyed = r.Bool()
	} else {
		k.ReadWhole(r, c)
	}
	return k
}

// ReadWhole reads just the start of a whole entity.
func (k *Keyed) ReadWhole(r *Reader, c *schema.Catalog) {
	k.Kind, k.Shape = uint8(r.Bits(ChoiceBits(len(c.Kinds)))), schema.Near
	if int(k.Kind) >= len(c.Kinds) {
		r.Fail("an entity is of an unknown kind")
		return
	}
	if shaped := r.Bool(); shaped {
		k.Shape = schema.Shape(r.Bits(shapeBits(c.Kinds[k.Kind])))
	}
	if k.Shape&schema.Reasons == 0 {
		r.Fail("an entity is in view for no reason")
	}
	k.Timing = ReadTiming(r)
}

func shapeBits(l *schema.Layout) int { return schema.ShapeBits + len(l.Refs) }

// MaxBodyBits bounds the body of a keyed update of the given kind, with its state.
func MaxBodyBits(c *schema.Catalog, l *schema.Layout) Bits {
	const generation = 2*schema.GenerationBits + 1
	return Bits(generation+1+ChoiceBits(len(c.Kinds))+1+shapeBits(l)+MaxTimingBits) + MaxStateBits(l)
}

// MaxUpdateBits bounds an update of the given kind, with its id.
func MaxUpdateBits(c *schema.Catalog, l *schema.Layout) Bits { return maxIDBits + MaxBodyBits(c, l) }
