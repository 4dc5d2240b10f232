package schema

import "slices"

// Collection is the value of a list, a map or a byte string. It never changes once
// made, so versions of an entity, and viewers' ledgers, share it by pointer. The
// empty one is nil. A map is a list of entries, in order of key.
type Collection struct {
	Len    int
	Words  []uint32      // a state for each element
	Nested []*Collection // the collections of each element
	Text   string        // or else the bytes

	// Decoded is its form in Go, once a replica has handed that out. Package binding owns it.
	Decoded any
}

// collectionBytes is about what a collection takes, less its content.
const collectionBytes = 128

// Length returns how many elements or bytes there are.
func (c *Collection) Length() int {
	if c == nil {
		return 0
	}
	return c.Len
}

// Element returns the i'th element, whose layout is elem.
func (c *Collection) Element(elem *Layout, i int) ([]uint32, Collections) {
	nested := len(elem.Collections)
	return c.Words[i*elem.Width:][:elem.Width], c.Nested[i*nested:][:nested]
}

// Equal reports whether two collections of one field have the same content.
func (c *Collection) Equal(other *Collection) bool {
	if c == other || c == nil || other == nil {
		return c == other
	}
	return c.Len == other.Len && c.Text == other.Text && slices.Equal(c.Words, other.Words) && Collections(c.Nested).Equal(other.Nested)
}

// Footprint returns about how many bytes the collection takes.
func (c *Collection) Footprint() int64 {
	if c == nil {
		return 0
	}
	content := len(c.Text)
	if content == 0 {
		content = 4 * max(len(c.Words), c.Len) // an element with no fields still takes room in Go
	}
	return collectionBytes + int64(content) + Collections(c.Nested).Footprint()
}

// Collections are those of one state, in the order of its layout's. The slice
// never changes either, and may be nil if all are empty.
type Collections []*Collection

// At returns the i'th collection.
func (cs Collections) At(i int) *Collection {
	if cs == nil {
		return nil
	}
	return cs[i]
}

// Equal reports whether the collections of two states have the same content.
func (cs Collections) Equal(other Collections) bool {
	for i := range max(len(cs), len(other)) {
		if !cs.At(i).Equal(other.At(i)) {
			return false
		}
	}
	return true
}

// Footprint returns about how many bytes the collections take.
func (cs Collections) Footprint() int64 {
	size := 8 * int64(len(cs))
	for _, c := range cs {
		size += c.Footprint()
	}
	return size
}

// Shown returns the collections with those that sh hides empty. It allocates only
// if one of those is not empty already.
func (cs Collections) Shown(l *Layout, sh Shape) Collections {
	shown, copied := cs, false
	for i, c := range cs {
		if c == nil || sh.Has(l.Collections[i].Need) {
			continue
		}
		if !copied {
			shown, copied = slices.Clone(cs), true
		}
		shown[i] = nil
	}
	return shown
}

// SameShown reports whether two states have the very same collections, so far as
// sh shows them.
func (cs Collections) SameShown(other Collections, l *Layout, sh Shape) bool {
	for i, f := range l.Collections {
		if cs.At(i) != other.At(i) && sh.Has(f.Need) {
			return false
		}
	}
	return true
}
