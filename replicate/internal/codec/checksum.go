package codec

import (
	"encoding/binary"
	"hash/crc32"
	"math"

	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Checksum returns the number that stands for a catalog in a greeting.
func Checksum(c *schema.Catalog) uint32 {
	var b []byte
	for _, l := range c.Kinds {
		b = appendLayout(append(b, 'K'), l)
	}
	for _, e := range c.Events {
		tag := byte('U')
		if e.Reliable {
			tag = 'R'
		}
		b = appendLayout(append(b, tag), e.Layout)
	}
	if c.Input != nil {
		b = appendLayout(append(b, 'I'), c.Input)
	}
	return crc32.ChecksumIEEE(b)
}

func appendLayout(b []byte, l *schema.Layout) []byte {
	b = append(append(b, l.Name...), 0)
	for i := range l.Fields {
		f := &l.Fields[i]
		flags := byte(f.Axis) | byte(f.Need&schema.Access)
		if f.Smooth() {
			flags |= 1 << 2
		}
		b = append(append(append(b, byte(f.Type)), f.Name...), 0, flags)
		b = binary.LittleEndian.AppendUint32(b, f.Max)
		switch f.Type {
		case schema.Int:
			b = binary.LittleEndian.AppendUint64(b, uint64(f.Lo))
		case schema.Float:
			for _, v := range f.Bounds {
				b = binary.LittleEndian.AppendUint64(b, math.Float64bits(v))
			}
		}
	}
	return b
}
