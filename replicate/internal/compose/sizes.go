package compose

import (
	"strconv"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/reliable"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// minInline is the least that an update's edits to collections may always take.
const minInline codec.Bits = 8 * 24

// FrameBits bounds a packet less its updates and messages.
func FrameBits(format int) codec.Bits {
	if format == format2.Version {
		return format2.MaxFrameBits
	}
	return codec.MaxFrameBits
}

// KindRoom returns the size of a packet that can carry any one entity of a kind.
func KindRoom(c *schema.Catalog, l *schema.Layout, format int) codec.Bits {
	need := FrameBits(format) + codec.MaxUpdateBits(c, l)
	if format == format2.Version {
		need += max(format2.MaxFarewellBits+1, format2.MaxTiesBits)
	}
	if len(l.Collections) > 0 {
		need += minInline
	}
	return need
}

// MinRoom returns the size of a packet that can carry any one entity, or a fragment
// of any message, and what needs that much.
func MinRoom(c *schema.Catalog, format int) (need codec.Bits, what string) {
	need, what = FrameBits(format), "an empty packet"
	if format == format2.Version {
		need, what = need+1+format2.MaxReportBits+format2.MaxSectionOverhead+reliable.MinRoom, "a fragment of a message"
	}
	for _, l := range c.Kinds {
		if room := KindRoom(c, l, format); room > need {
			need, what = room, "a "+strconv.Quote(l.Name)
		}
	}
	return need, what
}

// AckRoom returns the size of a packet to the server that can carry an input.
func AckRoom(input *schema.Layout, format int) codec.Bits {
	if format == format2.Version {
		return codec.MaxAckBits(input) + format2.MaxAckExtraBits
	}
	return codec.MaxAckBits(input)
}
