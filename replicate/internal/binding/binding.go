// Package binding moves a game's Go structs to and from the states and collections
// of a layout, blends them, and matches a game's definitions to a server's catalog by
// name. It is the only user of unsafe.
package binding

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Spec is a field as a game defines it: how it travels and where it lies. Err is
// the first mistake in it.
type Spec struct {
	schema.Field
	Place
	Clamp bool // a value out of range becomes the nearest in range
	Err   error

	container *container // for a slice or a map
}

// Binding ties a layout to one Go struct. Every call must be given that struct:
// the typed handles of replicate see to it.
type Binding struct {
	*schema.Layout
	fields         []boundField // the plain ones that both have
	collections    []boundField // and the others, in order of offset
	hasCollections bool
	lossy          bool // rounding may change something

	// After Rebind, the layout may have fields that the struct lacks, and the struct
	// may have fields that the layout lacks, which take their part of absentState.
	partial     bool
	absent      []boundField
	absentState []uint32
}

type boundField struct {
	schema.Field
	Place
	clamp     bool
	text      int // a string's place among the layout's
	container *container
}

// Bind lays out the fields of a struct. On an error the binding has only its name.
func Bind(name string, specs []Spec) (*Binding, error) {
	fields := make([]schema.Field, len(specs))
	for i, s := range specs {
		err := s.Err
		if err == nil && slices.ContainsFunc(specs[:i], func(e Spec) bool { return e.Name != s.Name && e.overlaps(s.Place) }) {
			err = errors.New("it shares its address with an earlier field")
		}
		if err != nil {
			return &Binding{Layout: &schema.Layout{Name: name}}, fmt.Errorf("field %q: %w", s.Name, err)
		}
		fields[i] = s.Field
	}
	l, err := schema.NewLayout(name, fields)
	b := &Binding{Layout: l}
	for i, f := range l.Fields {
		b.add(boundField{Field: f, Place: specs[i].Place, clamp: specs[i].Clamp, container: specs[i].container})
	}
	return b, err
}

func (b *Binding) add(f boundField) {
	b.lossy = b.lossy || f.Type <= schema.Rotation || f.clamp || f.Elem != nil && f.container.elem.lossy
	if !f.Type.IsCollection() {
		f.text = slices.IndexFunc(b.Texts, func(n schema.Lane) bool { return int(n.Word) == f.Word })
		b.fields = append(b.fields, f)
		return
	}
	b.collections, b.hasCollections = append(b.collections, f), true
	slices.SortFunc(b.collections, func(x, y boundField) int { return cmp.Compare(x.offset, y.offset) })
}

// HasCollections reports whether the struct has any that travel.
func (b *Binding) HasCollections() bool { return b.hasCollections }

// Rebind ties the struct of a binding that Bind made to another layout, matching
// fields by name.
func (b *Binding) Rebind(l *schema.Layout) (*Binding, error) {
	to := &Binding{Layout: l, absentState: b.Defaults}
	for _, own := range slices.Concat(b.fields, b.collections) {
		i := slices.IndexFunc(l.Fields, func(f schema.Field) bool { return f.Name == own.Name })
		if i < 0 {
			if !own.Type.IsCollection() {
				to.absent = append(to.absent, own)
			}
			continue
		}
		f, err := own.rebind(&l.Fields[i])
		if err != nil {
			return b, fmt.Errorf("field %q: %w", own.Name, err)
		}
		to.add(f)
	}
	to.partial = len(to.fields)+len(to.collections) < len(l.Fields)
	return to, nil
}

func (f boundField) rebind(theirs *schema.Field) (boundField, error) {
	if family(f.Type) != family(theirs.Type) {
		return f, fmt.Errorf("it is a %v here, and a %v on the server", f.Type, theirs.Type)
	}
	if lo, hi := intRange(theirs); family(f.Type) == schema.Int && !f.holds(lo, hi) {
		return f, fmt.Errorf("its type here cannot hold the server's range, %d to %d", lo, hi)
	}
	if theirs.Elem != nil {
		elem, err := f.container.elem.Rebind(theirs.Elem)
		if err != nil {
			return f, err
		}
		rebound := *f.container
		rebound.elem, f.container = elem, &rebound
	}
	f.Field = *theirs
	return f, nil
}

// clampNarrowed makes the plain fields clamp whose range is narrower than in the
// layout that the struct was first bound to.
func (b *Binding) clampNarrowed(own *schema.Layout) {
	for i := range b.fields {
		f := &b.fields[i]
		was := slices.IndexFunc(own.Fields, func(o schema.Field) bool { return o.Name == f.Name })
		f.clamp = f.clamp || narrower(&f.Field, &own.Fields[was])
	}
}

// family returns one type for all those that can stand for each other.
func family(t schema.Type) schema.Type {
	switch t {
	case schema.Int64, schema.Uint64:
		return schema.Int
	case schema.LongString:
		return schema.String
	}
	return t
}

// intRange returns the least value of an integer field, and its greatest or zero.
func intRange(f *schema.Field) (lo int64, hi uint64) {
	switch f.Type {
	case schema.Int64:
		return math.MinInt64, math.MaxInt64
	case schema.Uint64:
		return 0, math.MaxUint64
	}
	return f.Lo, uint64(max(f.Lo+int64(f.Max), 0))
}

func narrower(f, other *schema.Field) bool {
	switch family(f.Type) {
	case schema.Float:
		return f.Bounds[0] > other.Bounds[0] || f.Bounds[1] < other.Bounds[1]
	case schema.Int:
		lo, hi := intRange(f)
		otherLo, otherHi := intRange(other)
		return lo > otherLo || hi < otherHi
	case schema.String:
		return f.Max < other.Max
	}
	return false
}

// DefaultFrom returns the words of a plain field, as *value has it.
func DefaultFrom[T any](s Spec, value *T) (*[]uint32, error) {
	if s.Type.IsCollection() || s.Type == schema.Ref {
		return nil, errors.New("a collection or a Ref has no default but the empty one")
	}
	s.Word = 0
	words := make([]uint32, s.Span())
	err := quantize(s.Name, []boundField{{Field: s.Field, Place: s.Place}}, words, unsafe.Pointer(value))
	return &words, err
}
