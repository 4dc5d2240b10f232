package relevance

import (
	"math/bits"
	"slices"

	"github.com/earshot-go/earshot/internal/simd"
)

// A strip is an aligned run of stripCells cells in one row. Hashing strips
// instead of cells leaves a query one or two look-ups for each row.
const (
	stripShift = 4
	stripCells = 1 << stripShift
)

// stripKey orders strips row by row. It is never zero.
type stripKey uint64

func stripOf(x, z int32) stripKey {
	return stripKey(uint32(z+MaxCell+1))<<32 | stripKey(uint32(x+MaxCell)>>stripShift)
}

// first returns the strip's leftmost cell.
func (k stripKey) first() Cell {
	return Cell{int32(k)<<stripShift - MaxCell, int32(k>>32) - MaxCell - 1}
}

// home returns where the search for a key starts, in 2^(64-shift) entries.
func (k stripKey) home(shift uint8) int {
	h := uint64(k) * 0x9e3779b97f4a7c15
	return int((h ^ h>>32) * 0xbf58476d1ce4e5b9 >> (shift & 63))
}

// stripTable numbers strips in ascending order of key. It holds all the occupied
// ones, and never more strips than there are points.
type stripTable struct {
	keys    []stripKey   // by number
	entries []stripEntry // open addressing, at most a quarter full
	shift   uint8
	renamed []uint32
}

type stripEntry struct {
	key    stripKey // zero if vacant
	number uint32
}

// entry returns where key is, or else where it would go.
func (t *stripTable) entry(key stripKey) *stripEntry {
	for i := key.home(t.shift); ; i = (i + 1) & (len(t.entries) - 1) {
		if e := &t.entries[i]; e.key == key || e.key == 0 {
			return e
		}
	}
}

// rehash rebuilds the entries from keys, with room for n strips.
func (t *stripTable) rehash(n int) {
	width := bits.Len(uint(4*n + 1024))
	t.entries, t.shift = resize(t.entries, 1<<width), uint8(64-width)
	clear(t.entries)
	for number, key := range t.keys {
		*t.entry(key) = stripEntry{key, uint32(number)}
	}
}

// reuse writes each cell's slot, or fails at one whose strip is not in the table.
func (t *stripTable) reuse(slots []uint32, cells []simd.Cell) bool {
	entries, shift, slots := t.entries, t.shift, slots[:len(cells)]
	for i, c := range cells {
		key := stripOf(c.X, c.Z)
		at := key.home(shift)
		for entries[at].key != key {
			if entries[at].key == 0 {
				return false
			}
			at = (at + 1) & (len(entries) - 1)
		}
		slots[i] = entries[at].number<<stripShift | uint32(c.X)%stripCells
	}
	return true
}

// assign writes each cell's slot, and rebuilds the table if it lacks a strip.
func (t *stripTable) assign(slots []uint32, cells []simd.Cell) {
	if len(t.keys) > 0 && len(t.keys) <= len(cells) && t.reuse(slots, cells) {
		return
	}
	expected := min(len(t.keys), len(cells))
	t.keys = t.keys[:0]
	t.rehash(expected)
	slots = slots[:len(cells)]
	for i, c := range cells {
		key := stripOf(c.X, c.Z)
		e := t.entry(key)
		if e.key == 0 {
			e = t.add(e, key)
		}
		slots[i] = e.number<<stripShift | uint32(c.X)%stripCells
	}

	// Strips were numbered as they were met. Renumber them by key.
	slices.Sort(t.keys)
	t.renamed = resize(t.renamed, len(t.keys))
	renamed := t.renamed
	for number, key := range t.keys {
		e := t.entry(key)
		renamed[e.number], e.number = uint32(number)<<stripShift, uint32(number)
	}
	for i, s := range slots {
		slots[i] = renamed[s>>stripShift] | s%stripCells
	}
}

func (t *stripTable) add(vacant *stripEntry, key stripKey) *stripEntry {
	*vacant = stripEntry{key, uint32(len(t.keys))}
	t.keys = append(t.keys, key)
	if 4*len(t.keys) > len(t.entries) {
		t.rehash(len(t.keys))
	}
	return t.entry(key)
}

// slotFrom returns the first slot whose cell is at or after (x, z), row by row.
func (t *stripTable) slotFrom(x, z int32) uint32 {
	key := stripOf(x, z)
	if e := t.entry(key); e.key != 0 {
		return e.number<<stripShift | uint32(x)%stripCells
	}
	number, _ := slices.BinarySearch(t.keys, key)
	return uint32(number) << stripShift
}

// cell returns the cell of a slot.
func (t *stripTable) cell(slot uint32) Cell {
	c := t.keys[slot>>stripShift].first()
	c.X += int32(slot % stripCells)
	return c
}
