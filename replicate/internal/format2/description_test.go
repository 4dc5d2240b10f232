package format2

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

func TestADescriptionThatBreaksARuleIsRefused(t *testing.T) {
	kind := func(fields ...schema.Field) *schema.Catalog {
		return &schema.Catalog{Kinds: []*schema.Layout{{Name: "kind", Fields: fields}}}
	}
	list := func(most uint32, f schema.Field) schema.Field {
		return schema.Field{Type: schema.List, Max: most, Elem: &schema.Layout{Fields: []schema.Field{f}}}
	}
	flag, empty := schema.NewBool("flag"), &schema.Layout{Name: "twin"}
	for want, c := range map[string]*schema.Catalog{
		"the name is taken":    kind(flag, flag),
		"type 15 is unknown":   kind(schema.Field{Type: 15}),
		"range 0 to 0 by 0":    kind(schema.Field{Type: schema.Float}),
		"25 bits":              kind(schema.Field{Type: schema.Angle, Bits: 25}),
		"that axis or default": kind(schema.Field{Type: schema.Bool, Axis: schema.X}),
		"malformed packet":     kind(list(1, list(1, list(1, list(1, list(1, flag)))))),
		"bytes of memory":      kind(list(schema.MaxLength, list(schema.MaxLength, flag))),
		"at most 1048576":      kind(list(schema.MaxLength, schema.Field{Type: schema.Int64})),
		"private field or Ref": kind(list(1, schema.NewRef("ref"))),
		"a map's key":          kind(schema.Field{Type: schema.Map, Max: 1, Elem: empty}),
		`"twin": the name`:     {Kinds: []*schema.Layout{empty, empty}},
		"no collections":       {Input: layoutOf("input", listOf("list", 1, flag))},
		"a payload has 1 to":   {Payloads: []schema.Payload{{Layout: empty}}},
		"out of range":         {Payloads: []schema.Payload{{Layout: empty, MaxBytes: schema.MaxPayload + 1}}},
	} {
		_, err := ReadDescription(describe(c))
		assert.ErrorIs(t, err, errs.ErrMalformed, want)
		assert.ErrorContains(t, err, want)
	}
	_, err := Describe(&schema.Catalog{Kinds: []*schema.Layout{layoutOf(strings.Repeat("n", MaxName+1))}})
	assert.ErrorIs(t, err, errs.ErrSchema)
}

// FuzzReadDescription requires that whatever is accepted can be listed, sized and described again.
func FuzzReadDescription(f *testing.F) {
	f.Add(valid(os.ReadFile("../../testdata/schemas/settlers.bin")))
	f.Add(valid(Describe(&schema.Catalog{Kinds: []*schema.Layout{chestLayout()}})))
	f.Add(valid(Describe(&schema.Catalog{})))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := ReadDescription(data)
		if err != nil {
			require.Nil(t, c)
			return
		}
		again := valid(Describe(c))
		require.Equal(t, data, again)
		require.Equal(t, c.String(), valid(ReadDescription(again)).String())
		down, up := StreamLimits(c)
		for id := range Streams {
			require.LessOrEqual(t, max(down[id], up[id]), schema.MaxPayload+MaxValueBytes+maxMessageOverhead)
		}
	})
}
