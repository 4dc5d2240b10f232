package replicate_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
)

// hamper is whatever a schema at one of its limits needs.
type hamper struct {
	Hampers []hamper
	Bytes   [4][]byte
}

func hamperBytes(i, maxBytes int) replicate.Field[hamper] {
	return replicate.Bytes(string(rune('a'+i)), func(c *hamper) *[]byte { return &c.Bytes[i] }, maxBytes)
}

func nestedHampers(depth int) replicate.Field[hamper] {
	if depth == 1 {
		return hamperBytes(0, 1)
	}
	return replicate.List("hampers", func(c *hamper) *[]hamper { return &c.Hampers }, 1, nestedHampers(depth-1))
}

func TestASchemaIsRefusedJustPastItsStatedLimits(t *testing.T) {
	for name, c := range map[string]struct {
		define     func(s *replicate.Schema, n int)
		most, over int
	}{
		"length": {func(s *replicate.Schema, n int) { replicate.Define(s, "hamper", hamperBytes(0, n)) }, 262_144, 262_145},
		"depth":  {func(s *replicate.Schema, n int) { replicate.Define(s, "hamper", nestedHampers(n)) }, 4, 5},
		"bytes sent": {func(s *replicate.Schema, n int) {
			replicate.Define(s, "hamper", hamperBytes(0, n/4), hamperBytes(1, n/4), hamperBytes(2, n/4), hamperBytes(3, n/4))
		}, 1<<20 - 1024, 1 << 20},
		"payload": {func(s *replicate.Schema, n int) { replicate.DefineDownload[hamper](s, "hamper", n) }, 64 << 20, 64<<20 + 1},
	} {
		t.Run(name, func(t *testing.T) {
			try := func(n int) error {
				s := replicate.NewSchema()
				c.define(s, n)
				_, err := replicate.NewServer(s, replicate.Config{Format: 2})
				return err
			}
			assert.NoError(t, try(c.most))
			assert.ErrorIs(t, try(c.over), replicate.ErrSchema)
		})
	}
}

func TestOneInputSpawnsAtMost255(t *testing.T) {
	r := newRoad(t)
	c := r.direct()
	volley := func(seq uint64, bolts int) error {
		return replicate.Command[reins]{Seq: seq}.Run(c.Viewer, func(s *replicate.Scene, _ reins) {
			for range bolts {
				r.bolts.SpawnIn(s, bolt{})
			}
		})
	}
	require.ErrorIs(t, volley(1, 256), replicate.ErrLimit)
	require.NoError(t, volley(2, 255))
	assert.Len(t, maps.Collect(r.bolts.Living(r.server)), 2*255)
}
