package replicate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/earshot-go/earshot/field"
)

// layout is the quantised form of a struct. A state is a slice of width words,
// and every field takes one or more lanes of it.
type layout struct {
	name    string
	fields  []spec
	lanes   []lane
	public  []lane // those that every viewer sees
	width   int
	refs    []lane   // the index lane of each reference; its generation follows
	texts   []lane   // the lane of each string
	axes    [3]*spec // X, Y and Z, or nil
	private shape    // the access that some field needs
	classes []shape  // every distinct need, the public one first
	maxBits int      // of a whole state
}

// lane is one code in a state. A string's lane holds its length, and the words
// after it hold its bytes, four to a word, padded with zeros.
type lane struct {
	word   uint32
	max    uint32
	need   shape
	span   uint16 // words
	bits   uint8
	smooth bool
	class  uint8 // the place of need in the layout's classes
}

func (l *lane) isText() bool { return l.span > 1 }

func (l *lane) of(state []uint32) []uint32 { return state[l.word:][:l.span] }

func newLayout[T any](name string, fields []Field[T]) (*layout, error) {
	l := &layout{name: name, classes: []shape{0}, fields: make([]spec, len(fields))}
	if len(fields) > MaxFields {
		return l, fmt.Errorf("%d fields, at most %d", len(fields), MaxFields)
	}
	for i := range fields {
		l.fields[i] = fields[i].spec
		if err := l.add(&l.fields[i], l.fields[:i]); err != nil {
			return l, fmt.Errorf("field %q: %w", l.fields[i].name, err)
		}
	}
	if l.axes != [3]*spec{} && (l.axes[0] == nil || l.axes[2] == nil) {
		return l, errors.New("a position needs the axes X and Z (Y is height, which a 2D game leaves out)")
	}
	return l, nil
}

func (l *layout) add(f *spec, earlier []spec) error {
	switch {
	case f.err != nil:
		return f.err
	case f.typ == 0:
		return errors.New("the zero Field describes nothing")
	case slices.ContainsFunc(earlier, func(e spec) bool { return e.name == f.name }):
		return errors.New("the name is taken")
	case slices.ContainsFunc(earlier, func(e spec) bool { return e.offset < f.offset+f.size && f.offset < e.offset+e.size }):
		return errors.New("it shares its address with an earlier field")
	case f.typ == typeRef && len(l.refs) == MaxRefs:
		return fmt.Errorf("more than %d references", MaxRefs)
	case f.axis != 0 && f.need != 0:
		return errors.New("a position cannot be private: hide the entity with Config.Veto")
	case f.axis != 0 && l.axes[f.axis-X] != nil:
		return errors.New("the axis is taken")
	case f.axis != 0:
		l.axes[f.axis-X] = f
	}
	f.word = l.width
	l.private |= f.need
	code := lane{max: f.max, need: f.need, span: 1, bits: uint8(f.bits), smooth: f.smooth()}
	switch f.typ {
	case typeRotation:
		l.addLane(lane{max: 3, need: f.need, span: 1, bits: 2})
		l.addLane(code)
		l.addLane(code)
		l.addLane(code)
	case typeString:
		code.span += uint16((f.max + 3) / 4)
		l.texts = append(l.texts, l.addLane(code))
		l.maxBits += 8 * int(f.max)
	case typeRef:
		f.need |= shapeRef << len(l.refs)
		l.refs = append(l.refs, l.addLane(lane{max: MaxEntities, need: f.need, span: 1, bits: indexBits}))
		l.addLane(lane{max: 1<<generationBits - 1, need: f.need, span: 1, bits: generationBits})
	default:
		l.addLane(code)
	}
	return nil
}

func (l *layout) addLane(n lane) lane {
	if !slices.Contains(l.classes, n.need) {
		l.classes = append(l.classes, n.need)
	}
	n.word, n.class = uint32(l.width), uint8(slices.Index(l.classes, n.need))
	l.lanes = append(l.lanes, n)
	if n.need == 0 {
		l.public = append(l.public, n)
	}
	l.width += int(n.span)
	l.maxBits += int(n.bits)
	return n
}

func (l *layout) placed() bool { return l.axes[0] != nil }

// position decodes the position in a state of a placed kind.
func (l *layout) position(state []uint32) (p field.Point) {
	x, y, z := l.axes[0], l.axes[1], l.axes[2]
	p.X, p.Z = x.scale.Decode(state[x.word]), z.scale.Decode(state[z.word])
	if y != nil {
		p.Y = y.scale.Decode(state[y.word])
	}
	return p
}

// target returns the entity that a state's i'th reference names.
func (l *layout) target(state []uint32, i int) Key {
	word := l.refs[i].word
	return newKey(state[word], uint16(state[word+1]))
}
