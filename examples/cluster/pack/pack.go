// Package pack lets one function both write a value and read it, so that the two cannot
// disagree. It is for what nodes and gateways send each other, and what they save.
//
//	func (p *Purse) Pack(c *pack.Coder) {
//		pack.Uint(c, &p.Coins)
//		c.Bool(&p.Locked)
//	}
package pack

import (
	"math"

	"github.com/earshot-go/earshot/wire"
)

// Coder writes through W, or reads through R. A failed read leaves nonsense in its
// value, so check [Coder.Done] before using any.
type Coder struct {
	W wire.Writer
	R wire.Reader

	reading, failed bool
}

// Write starts writing after dst's contents.
func (c *Coder) Write(dst []byte) {
	c.reading, c.failed = false, false
	c.W.Reset(dst)
}

// Read starts reading src, which it borrows.
func (c *Coder) Read(src []byte) {
	c.reading, c.failed = true, false
	c.R.Reset(src)
}

// Size returns how many bytes have been written.
func (c *Coder) Size() int { return (c.W.Len() + 7) / 8 }

// More reports whether every read has succeeded, and more than padding is left.
func (c *Coder) More() bool { return !c.failed && c.R.Remaining() >= 8 }

// Done reports whether every read has succeeded, and only padding is left.
func (c *Coder) Done() bool { return !c.failed && c.R.Err() == nil && c.R.Remaining() < 8 }

// Format writes a byte that names the format, or fails unless it reads that one.
func (c *Coder) Format(format uint8) {
	if !c.reading {
		c.W.Bits(uint64(format), 8)
	} else if c.R.Bits(8) != uint64(format) {
		c.failed = true
	}
}

type unsigned interface {
	~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Bits packs the low n bits of a number.
func Bits[T unsigned](c *Coder, v *T, n int) {
	if c.reading {
		*v = T(c.R.Bits(n))
	} else {
		c.W.Bits(uint64(*v), n)
	}
}

// Uint packs a number in as many bytes as it needs.
func Uint[T unsigned](c *Coder, v *T) {
	if !c.reading {
		c.W.Uvarint(uint64(*v))
		return
	}
	n := c.R.Uvarint()
	*v = T(n)
	c.failed = c.failed || uint64(*v) != n
}

// Int is [Uint] for a signed number.
func Int[T ~int8 | ~int16 | ~int32 | ~int64 | ~int](c *Coder, v *T) {
	if !c.reading {
		c.W.Varint(int64(*v))
		return
	}
	n := c.R.Varint()
	*v = T(n)
	c.failed = c.failed || int64(*v) != n
}

// Bool packs a flag.
func (c *Coder) Bool(v *bool) {
	if c.reading {
		*v = c.R.Bool()
	} else {
		c.W.Bool(*v)
	}
}

// Float packs a number exactly. It fails to read one that is not finite.
func (c *Coder) Float(v *float32) {
	bits := math.Float32bits(*v)
	if Bits(c, &bits, 32); c.reading {
		*v = math.Float32frombits(bits)
		c.failed = c.failed || !(math.Abs(float64(*v)) <= math.MaxFloat32)
	}
}

// Angle packs a direction in n bits.
func (c *Coder) Angle(v *float32, n int) {
	if c.reading {
		*v = wire.DecodeAngle(uint32(c.R.Bits(n)), n)
	} else {
		c.W.Bits(uint64(wire.EncodeAngle(*v, n)), n)
	}
}

// String packs the first limit bytes of a string.
func (c *Coder) String(v *string, limit int) {
	n := c.length(len(*v), limit)
	if !c.reading {
		for i := range n {
			c.W.Bits(uint64((*v)[i]), 8)
		}
		return
	}
	text := make([]byte, n)
	for i := range text {
		text[i] = byte(c.R.Bits(8))
	}
	*v = string(text)
}

// List packs the first limit elements of a list. It reads into the list's own memory.
func List[T any](c *Coder, list *[]T, limit int, pack func(*T, *Coder)) {
	n := c.length(len(*list), limit)
	if c.reading {
		*list = append((*list)[:0], make([]T, n)...)
	}
	for i := range n {
		pack(&(*list)[i], c)
	}
}

func (c *Coder) length(n, limit int) int {
	count := uint64(min(n, limit))
	if Uint(c, &count); count > uint64(limit) {
		c.failed = true
		return 0
	}
	return int(count)
}
