package pack_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/pack"
)

type sample struct {
	Small uint8
	Delta int8
	Speed float32
	Name  string
	Flags []bool
}

func (s *sample) pack(c *pack.Coder) {
	c.Format(7)
	pack.Uint(c, &s.Small)
	pack.Int(c, &s.Delta)
	c.Float(&s.Speed)
	c.String(&s.Name, 4)
	pack.List(c, &s.Flags, 3, func(flag *bool, c *pack.Coder) { c.Bool(flag) })
}

func write(s sample) []byte {
	var c pack.Coder
	c.Write(nil)
	s.pack(&c)
	return c.W.Bytes()
}

func read(message []byte) (s sample, ok bool) {
	var c pack.Coder
	c.Read(message)
	s.pack(&c)
	return s, c.Done()
}

func TestWhatIsWrittenIsReadUpToItsLimit(t *testing.T) {
	got, ok := read(write(sample{255, -128, 0.1, "abcdef", []bool{true, false, true, true}}))
	require.True(t, ok)
	require.Equal(t, sample{255, -128, 0.1, "abcd", []bool{true, false, true}}, got)
}

func TestWhatDoesNotFitIsRefused(t *testing.T) {
	good := write(sample{Name: "a"})
	bad := [][]byte{
		append(write(sample{}), 0),
		write(sample{Speed: float32(math.NaN())}),
		{8, 0, 0, 0, 0, 0, 0, 0, 0},
		{7, 0x80, 2, 0, 0, 0, 0, 0, 0, 0},
		{7, 0, 0x80, 2, 0, 0, 0, 0, 0, 0},
		{7, 0, 0, 0, 0, 0, 0, 0, 4, 0},
	}
	for n := range good {
		bad = append(bad, good[:n])
	}
	for _, message := range bad {
		_, ok := read(message)
		require.False(t, ok, "%x", message)
	}
	_, ok := read([]byte{7, 0, 0, 0, 0, 0, 0, 0, 0})
	require.True(t, ok)
}
