package replicate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/earshot-go/earshot/delta"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Key names an entity on the server and on every replica. It is never reused,
// and the zero Key names nothing. Its index is small, so it can index a slice.
type Key = delta.SlotKey

// Schema lists a game's kinds of entity, its events and its input. The server
// and the client must define the same ones in the same order, which they check
// on connecting. Define them all before making a server or a replica.
type Schema struct {
	catalog schema.Catalog
	errs    []error
}

// NewSchema returns an empty schema.
func NewSchema() *Schema { return &Schema{} }

// report notes a mistake in a definition, for NewServer or NewReplica to return.
func (s *Schema) report(name string, err error) {
	if err != nil {
		s.errs = append(s.errs, fmt.Errorf("%w: %q: %w", ErrSchema, name, err))
	}
}

func bind[T any](s *Schema, name string, fields []Field[T]) *schema.Binding {
	specs := make([]schema.Spec, len(fields))
	for i, f := range fields {
		specs[i] = f.spec
	}
	b, err := schema.Bind(name, specs)
	s.report(name, err)
	return b
}

// bindMessage binds an event or an input, which has no position or private part.
func bindMessage[T any](s *Schema, name string, fields []Field[T]) *schema.Binding {
	b := bind(s, name, fields)
	if b.Private != 0 || b.Placed() {
		s.report(name, errors.New("only an entity has axes and private fields"))
	}
	return b
}

func (s *Schema) addKind(l *schema.Layout) int {
	if slices.ContainsFunc(s.catalog.Kinds, func(other *schema.Layout) bool { return other.Name == l.Name }) {
		s.report(l.Name, errors.New("the name is taken"))
	}
	s.catalog.Kinds = append(s.catalog.Kinds, l)
	return len(s.catalog.Kinds) - 1
}

func (s *Schema) addEvent(l *schema.Layout, delivery Delivery) int {
	if delivery != Reliable && delivery != Unreliable {
		s.report(l.Name, errors.New("its delivery is neither Reliable nor Unreliable"))
	}
	if slices.ContainsFunc(s.catalog.Events, func(other schema.Event) bool { return other.Name == l.Name }) {
		s.report(l.Name, errors.New("the name is taken"))
	}
	s.catalog.Events = append(s.catalog.Events, schema.Event{Layout: l, Reliable: delivery == Reliable})
	return len(s.catalog.Events) - 1
}

// compile returns the schema as it stands, for one server or replica.
func (s *Schema) compile() (*schema.Catalog, error) {
	switch {
	case s == nil:
		return nil, fmt.Errorf("%w: it is nil", ErrSchema)
	case len(s.errs) > 0:
		return nil, errors.Join(s.errs...)
	case len(s.catalog.Kinds) > MaxKinds || len(s.catalog.Events) > MaxKinds:
		return nil, fmt.Errorf("%w: more than %d kinds of entity or of event", ErrSchema, MaxKinds)
	}
	c := s.catalog
	return &c, nil
}

func errForeign(name string) error {
	return fmt.Errorf("%w: %q was not in the schema when this server or replica was made", ErrSchema, name)
}
