package schema

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/earshot-go/earshot/field"
)

// Layout is the quantised form of a struct. A state is a slice of Width words,
// and every field takes one or more lanes of it. A layout never changes once made.
type Layout struct {
	Name     string
	Fields   []Field
	Lanes    []Lane
	Public   []Lane // those that every viewer sees
	Refs     []Lane // the index lane of each reference; its generation follows
	Texts    []Lane // the lane of each string
	Width    int
	Axes     [3]*Field // X, Y and Z, or nil
	Private  Shape     // the access that some field needs
	Classes  []Shape   // every distinct need, the public one first
	Defaults []uint32  // a state

	Collections []*Field
	Depth       int   // how deep they lie within each other; 0 without any
	Footprint   int64 // the most bytes that a state and its collections take
}

// Lane is one code in a state. A string's lane holds its length, and the words
// after it hold its bytes, four to a word, padded with zeros.
type Lane struct {
	Word    uint32
	Max     uint32
	Need    Shape
	Span    uint16 // words
	Bits    uint8
	Smooth  bool
	Angular bool  // its codes are shares of a turn
	Class   uint8 // the place of Need in the layout's Classes
}

// IsText reports whether the lane is a string's.
func (n *Lane) IsText() bool { return n.Span > 1 }

// Of returns the lane's words in a state.
func (n *Lane) Of(state []uint32) []uint32 { return state[n.Word:][:n.Span] }

// Differs reports whether the lane differs between two states.
func (n *Lane) Differs(a, b []uint32) bool {
	if n.IsText() {
		return !slices.Equal(n.Of(a), n.Of(b))
	}
	return a[n.Word] != b[n.Word]
}

// Distance returns code less from, the short way round the lane's width.
func (n *Lane) Distance(code, from uint32) int64 { return SignExtend(uint64(code-from), n.Bits) }

// SignExtend reads the low bits of v as two's complement.
func SignExtend(v uint64, bits uint8) int64 {
	shift := (64 - bits) & 63
	return int64(v<<shift) >> shift
}

// NewLayout lays out fields in order. On an error the layout has only its name.
func NewLayout(name string, fields []Field) (*Layout, error) {
	l := &Layout{Name: name, Classes: []Shape{0}, Fields: slices.Clone(fields)}
	if err := l.addFields(); err != nil {
		return &Layout{Name: name}, err
	}
	return l, nil
}

func (l *Layout) addFields() error {
	if len(l.Fields) > MaxFields {
		return fmt.Errorf("%d fields, at most %d", len(l.Fields), MaxFields)
	}
	for i := range l.Fields {
		f := &l.Fields[i]
		if err := l.check(f, l.Fields[:i]); err != nil {
			return fmt.Errorf("field %q: %w", f.Name, err)
		}
		l.add(f)
	}
	if l.Footprint > MaxFootprint {
		return fmt.Errorf("at its largest it takes %d bytes of memory, at most %d", l.Footprint, MaxFootprint)
	}
	if l.Axes != [3]*Field{} && (l.Axes[0] == nil || l.Axes[2] == nil) {
		return errors.New("a position needs the axes X and Z (Y is height, which a 2D game leaves out)")
	}
	return nil
}

func (l *Layout) check(f *Field, earlier []Field) error {
	switch {
	case f.Type == 0:
		return errors.New("the zero Field describes nothing")
	case slices.ContainsFunc(earlier, func(e Field) bool { return e.Name == f.Name }):
		return errors.New("the name is taken")
	case f.Type == Ref && len(l.Refs) == MaxRefs:
		return fmt.Errorf("more than %d references", MaxRefs)
	case f.Axis != 0 && f.Need != 0:
		return errors.New("a position cannot be private: hide the entity with Config.Veto")
	case f.Axis != 0 && l.Axes[f.Axis-X] != nil:
		return errors.New("the axis is taken")
	}
	return nil
}

func (l *Layout) add(f *Field) {
	if f.Axis != 0 {
		l.Axes[f.Axis-X] = f
	}
	f.Need &= Access
	l.Private |= f.Need
	if f.Type.IsCollection() {
		l.addCollection(f)
		return
	}
	f.Word = l.Width
	l.Defaults = f.appendDefault(l.Defaults)
	l.Footprint += 4 * int64(f.Span())
	code := Lane{Max: f.Max, Need: f.Need, Span: 1, Bits: uint8(f.Bits), Smooth: f.Smooth(), Angular: f.Type == Angle || f.Type == Rotation}
	switch f.Type {
	case Rotation:
		l.addLane(Lane{Max: 3, Need: f.Need, Span: 1, Bits: 2})
		l.addLane(code)
		l.addLane(code)
		l.addLane(code)
	case String:
		code.Span = uint16(f.Span())
		l.Texts = append(l.Texts, l.addLane(code))
	case Ref:
		f.Need |= FirstRef << len(l.Refs)
		l.Refs = append(l.Refs, l.addLane(Lane{Max: MaxIndex, Need: f.Need, Span: 1, Bits: IndexBits}))
		l.addLane(Lane{Max: MaxGeneration, Need: f.Need, Span: 1, Bits: GenerationBits})
	case Int64, Uint64, Float64: // the low half first
		l.addLane(Lane{Max: math.MaxUint32, Need: f.Need, Span: 1, Bits: 32})
		l.addLane(Lane{Max: math.MaxUint32, Need: f.Need, Span: 1, Bits: 32})
	default:
		l.addLane(code)
	}
}

func (l *Layout) addCollection(f *Field) {
	f.Word = len(l.Collections)
	l.Collections = append(l.Collections, f)
	l.class(f.Need)
	each, depth := int64(1), 1
	if f.Elem != nil {
		each, depth = max(f.Elem.Footprint, 1), f.Elem.Depth+1
	}
	l.Footprint, l.Depth = l.Footprint+collectionBytes+int64(f.Max)*each, max(l.Depth, depth)
}

// class returns the place of a need in Classes, which it adds to.
func (l *Layout) class(need Shape) uint8 {
	if !slices.Contains(l.Classes, need) {
		l.Classes = append(l.Classes, need)
	}
	return uint8(slices.Index(l.Classes, need))
}

func (l *Layout) addLane(n Lane) Lane {
	n.Word, n.Class = uint32(l.Width), l.class(n.Need)
	l.Lanes = append(l.Lanes, n)
	if n.Need == 0 {
		l.Public = append(l.Public, n)
	}
	l.Width += int(n.Span)
	return n
}

// Placed reports whether the layout has a position.
func (l *Layout) Placed() bool { return l.Axes[0] != nil }

// Position decodes the position in a state of a placed layout.
func (l *Layout) Position(state []uint32) (p field.Point) {
	x, y, z := l.Axes[0], l.Axes[1], l.Axes[2]
	p.X, p.Z = x.Scale.Decode(state[x.Word]), z.Scale.Decode(state[z.Word])
	if y != nil {
		p.Y = y.Scale.Decode(state[y.Word])
	}
	return p
}

// Target returns the entity that a state's i'th reference names.
func (l *Layout) Target(state []uint32, i int) Key {
	word := l.Refs[i].Word
	return NewKey(state[word], uint16(state[word+1]))
}

// SetTarget makes a state's i'th reference name an entity.
func (l *Layout) SetTarget(state []uint32, i int, key Key) {
	word := l.Refs[i].Word
	state[word], state[word+1] = key.Index(), uint32(key.Generation())
}

// Spilled returns the layout with every string of more than a few bytes kept as a
// collection, so that it takes only the room of its present length.
func (l *Layout) Spilled() *Layout {
	const short = 32
	fields := slices.Clone(l.Fields)
	for i := range fields {
		if f := &fields[i]; f.Type == String && f.Max > short {
			*f = Field{Name: f.Name, Type: LongString, Need: f.Need, Max: f.Max}
		}
	}
	spilled, err := NewLayout(l.Name, fields)
	if err != nil {
		return l // it was on the edge of MaxFootprint
	}
	return spilled
}

// ShowsCollections reports whether sh shows any of the layout's collections.
func (l *Layout) ShowsCollections(sh Shape) bool {
	return slices.ContainsFunc(l.Collections, func(f *Field) bool { return sh.Has(f.Need) })
}
