package inspect

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"

	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// maxText is about the most bytes in which one value is shown.
const maxText = 2000

// appendValue appends a field as JSON: a number for a float or an angle, or else the text to show.
func appendValue(dst []byte, f *schema.Field, pose schema.Pose) []byte {
	if f.Type == schema.Float || f.Type == schema.Angle {
		return appendText(dst, f, pose.State, nil)
	}
	text := appendText(nil, f, pose.State, pose.Collections)
	if len(text) > maxText {
		text = append(text[:maxText], "…"...)
	}
	return appendString(dst, string(text))
}

func appendString(dst []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // which cannot fail
	return append(dst, quoted...)
}

// appendText spells a value out. It may stop once dst is longer than maxText.
func appendText(dst []byte, f *schema.Field, state []uint32, cs schema.Collections) []byte {
	if f.Type.IsCollection() {
		return appendCollection(dst, f, cs.At(f.Word))
	}
	words := state[f.Word:][:f.Span()]
	switch f.Type {
	case schema.Float:
		return strconv.AppendFloat(dst, float64(f.Scale.Decode(words[0])), 'g', -1, 32)
	case schema.Angle:
		return strconv.AppendFloat(dst, float64(wire.DecodeAngle(words[0], f.Bits)), 'g', -1, 32)
	case schema.Rotation:
		q := wire.DecodeRotation([4]uint32(words), f.Bits)
		return fmt.Appendf(dst, "(%v, %v, %v, %v)", q.X, q.Y, q.Z, q.W)
	case schema.Int:
		return strconv.AppendInt(dst, f.Lo+int64(words[0]), 10)
	case schema.Bool:
		return strconv.AppendBool(dst, words[0] != 0)
	case schema.String:
		return strconv.AppendQuote(dst, schema.Text(words, ""))
	case schema.Ref:
		return fmt.Appendf(dst, "%d:%d", words[0], words[1])
	}
	wide := uint64(words[1])<<32 | uint64(words[0])
	switch f.Type {
	case schema.Int64:
		return strconv.AppendInt(dst, int64(wide), 10)
	case schema.Uint64:
		return strconv.AppendUint(dst, wide, 10)
	}
	return strconv.AppendFloat(dst, math.Float64frombits(wide), 'g', -1, 64)
}

func appendCollection(dst []byte, f *schema.Field, c *schema.Collection) []byte {
	if c == nil {
		c = new(schema.Collection)
	}
	switch text := c.Text[:min(len(c.Text), maxText)]; f.Type {
	case schema.LongString:
		return strconv.AppendQuote(dst, text)
	case schema.Bytes:
		return fmt.Appendf(dst, "%d bytes: %x", c.Len, text)
	}
	dst = fmt.Appendf(dst, "%d × [", c.Len)
	for i := 0; i < c.Len && len(dst) <= maxText; i++ {
		state, nested := c.Element(f.Elem, i)
		dst = append(dst, '{')
		for n := 0; n < len(f.Elem.Fields) && len(dst) <= maxText; n++ {
			if n > 0 {
				dst = append(dst, ", "...)
			}
			e := &f.Elem.Fields[n]
			dst = appendText(fmt.Appendf(dst, "%s: ", e.Name), e, state, nested)
		}
		dst = append(dst, '}')
		if i < c.Len-1 {
			dst = append(dst, ' ')
		}
	}
	return append(dst, ']')
}
