package schema

import (
	"errors"
	"fmt"
	"slices"

	"github.com/earshot-go/earshot/field"
)

// Layout is the quantised form of a struct. A state is a slice of Width words,
// and every field takes one or more lanes of it. A layout never changes once made.
type Layout struct {
	Name    string
	Fields  []Field
	Lanes   []Lane
	Public  []Lane // those that every viewer sees
	Refs    []Lane // the index lane of each reference; its generation follows
	Texts   []Lane // the lane of each string
	Width   int
	Axes    [3]*Field // X, Y and Z, or nil
	Private Shape     // the access that some field needs
	Classes []Shape   // every distinct need, the public one first
}

// Lane is one code in a state. A string's lane holds its length, and the words
// after it hold its bytes, four to a word, padded with zeros.
type Lane struct {
	Word   uint32
	Max    uint32
	Need   Shape
	Span   uint16 // words
	Bits   uint8
	Smooth bool
	Class  uint8 // the place of Need in the layout's Classes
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
func (n *Lane) Distance(code, from uint32) int64 { return signExtend(uint64(code-from), n.Bits) }

func signExtend(v uint64, bits uint8) int64 {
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
	f.Word = l.Width
	l.Private |= f.Need
	code := Lane{Max: f.Max, Need: f.Need, Span: 1, Bits: uint8(f.Bits), Smooth: f.Smooth()}
	switch f.Type {
	case Rotation:
		l.addLane(Lane{Max: 3, Need: f.Need, Span: 1, Bits: 2})
		l.addLane(code)
		l.addLane(code)
		l.addLane(code)
	case String:
		code.Span += uint16((f.Max + 3) / 4)
		l.Texts = append(l.Texts, l.addLane(code))
	case Ref:
		f.Need |= FirstRef << len(l.Refs)
		l.Refs = append(l.Refs, l.addLane(Lane{Max: MaxIndex, Need: f.Need, Span: 1, Bits: IndexBits}))
		l.addLane(Lane{Max: MaxGeneration, Need: f.Need, Span: 1, Bits: GenerationBits})
	default:
		l.addLane(code)
	}
}

func (l *Layout) addLane(n Lane) Lane {
	if !slices.Contains(l.Classes, n.Need) {
		l.Classes = append(l.Classes, n.Need)
	}
	n.Word, n.Class = uint32(l.Width), uint8(slices.Index(l.Classes, n.Need))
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

// Close reports whether two states' smooth lanes are within a step of each other.
func (l *Layout) Close(a, b []uint32) bool {
	return !slices.ContainsFunc(l.Lanes, func(n Lane) bool {
		d := n.Distance(a[n.Word], b[n.Word])
		return n.Smooth && (d < -1 || d > 1)
	})
}
