package world

import (
	"math/bits"
	"slices"
)

// slabWords is about how many words one layer of a page holds.
const slabWords = 512

// slab holds several states, its layers, for each of many rows. It grows by pages, in
// which the states of one layer lie side by side.
type slab struct {
	width, layers int
	shift         uint8 // a page has 1<<shift rows
	stride        int   // words in a layer of a page
	pages         [][]uint32
	rows          uint32
}

func newSlab(width, layers int) slab {
	shift := uint8(bits.Len(uint(max(slabWords/max(width, 1), 1))) - 1)
	return slab{width: width, layers: layers, shift: shift, stride: width << shift}
}

func (s *slab) at(row uint32, layer int) []uint32 {
	from := layer*s.stride + int(row&(1<<(s.shift&31)-1))*s.width
	return s.pages[row>>(s.shift&31)][from : from+s.width]
}

// from returns the rest of a row's page, from its state in the first layer.
func (s *slab) from(row uint32) []uint32 {
	return s.pages[row>>(s.shift&31)][int(row&(1<<(s.shift&31)-1))*s.width:]
}

// addRow returns a new row, with no promise of its states.
func (s *slab) addRow() uint32 {
	if int(s.rows>>s.shift) == len(s.pages) {
		s.pages = append(s.pages, make([]uint32, s.layers*s.stride))
	}
	s.rows++
	return s.rows - 1
}

// fill gives every layer of a row the same state.
func (s *slab) fill(row uint32, state []uint32) {
	for layer := range s.layers {
		copy(s.at(row, layer), state)
	}
}

func (s *slab) layer(page []uint32, layer int) []uint32 { return page[layer*s.stride:][:s.stride] }

// insertLayers adds n layers at a place, each a copy of the one given.
func (s *slab) insertLayers(at, n, like int) {
	for i, page := range s.pages {
		s.pages[i] = slices.Insert(page, at*s.stride, slices.Repeat(s.layer(page, like), n)...)
	}
	s.layers += n
}
