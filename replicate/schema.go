package replicate

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"github.com/earshot-go/earshot/delta"
)

// Key names an entity on the server and on every replica. It is never reused,
// and the zero Key names nothing. Its index is small, so it can index a slice.
type Key = delta.SlotKey

func newKey(index uint32, generation uint16) Key { return delta.NewSlotKey(index, generation) }

// Schema lists a game's kinds of entity, its events and its input. The server
// and the client must define the same ones in the same order, which they check
// on connecting. Define them all before making a server or a replica.
type Schema struct {
	catalog catalog
	errs    []error
}

// catalog is a schema as one server or replica uses it.
type catalog struct {
	kinds  []*layout
	events []eventLayout
	input  *layout // or nil
	hash   uint32
	span   ground
}

type eventLayout struct {
	*layout
	reliable bool
}

// NewSchema returns an empty schema.
func NewSchema() *Schema { return &Schema{} }

// report notes a mistake in a definition, for NewServer or NewReplica to return.
func (s *Schema) report(l *layout, err error) {
	if err != nil {
		s.errs = append(s.errs, fmt.Errorf("%w: %q: %w", ErrSchema, l.name, err))
	}
}

// defineMessage lays out an event or an input, which has no position or private part.
func defineMessage[T any](s *Schema, name string, fields []Field[T]) *layout {
	l, err := newLayout(name, fields)
	if err == nil && (l.private != 0 || l.placed()) {
		err = errors.New("only an entity has axes and private fields")
	}
	s.report(l, err)
	return l
}

func (s *Schema) compile() (*catalog, error) {
	switch {
	case s == nil:
		return nil, fmt.Errorf("%w: it is nil", ErrSchema)
	case len(s.errs) > 0:
		return nil, errors.Join(s.errs...)
	case len(s.catalog.kinds) > MaxKinds || len(s.catalog.events) > MaxKinds:
		return nil, fmt.Errorf("%w: more than %d kinds of entity or of event", ErrSchema, MaxKinds)
	}
	c := s.catalog
	c.hash, c.span = crc32.ChecksumIEEE(c.describe()), c.ground()
	return &c, nil
}

// describe returns the bytes whose checksum stands for the schema on the wire.
func (c *catalog) describe() []byte {
	var b []byte
	for _, l := range c.kinds {
		b = l.describe(append(b, 'K'))
	}
	for _, e := range c.events {
		tag := byte('U')
		if e.reliable {
			tag = 'R'
		}
		b = e.describe(append(b, tag))
	}
	if c.input != nil {
		b = c.input.describe(append(b, 'I'))
	}
	return b
}

func (l *layout) describe(b []byte) []byte {
	b = append(append(b, l.name...), 0)
	for i := range l.fields {
		f := &l.fields[i]
		flags := byte(f.axis) | byte(f.need&(shapeOwner|shapeGroup))
		if f.smooth() {
			flags |= 1 << 2
		}
		b = append(append(append(b, byte(f.typ)), f.name...), 0, flags)
		b = binary.LittleEndian.AppendUint32(b, f.max)
		switch f.typ {
		case typeInt:
			b = binary.LittleEndian.AppendUint64(b, uint64(f.lo))
		case typeFloat:
			for _, v := range f.bounds {
				b = binary.LittleEndian.AppendUint64(b, math.Float64bits(v))
			}
		}
	}
	return b
}

func (c *catalog) hasKind(index int, l *layout) bool {
	return index < len(c.kinds) && c.kinds[index] == l
}

func (c *catalog) hasEvent(index int, l *layout) bool {
	return index < len(c.events) && c.events[index].layout == l
}

// hasHeight reports whether distances are measured in three dimensions.
func (c *catalog) hasHeight() bool {
	return slices.ContainsFunc(c.kinds, func(l *layout) bool { return l.axes[Y-X] != nil })
}

// choiceBits returns how many bits pick one of n things.
func choiceBits(n int) int { return bits.Len(uint(max(n, 1) - 1)) }

func errForeign(l *layout) error {
	return fmt.Errorf("%w: %q was not in the schema when this server or replica was made", ErrSchema, l.name)
}
