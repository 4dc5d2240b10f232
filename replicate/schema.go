package replicate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/earshot-go/earshot/delta"
	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Key names an entity on the server and on every replica. It is never reused,
// and the zero Key names nothing. Its index is small, so it can index a slice.
type Key = delta.SlotKey

// Schema lists a game's kinds of entity, its events, its input, and its messages and
// payloads. Define them all before making a server or a replica.
//
// In format 1 the server and the client must define the same ones in the same order.
// In format 2 the server's schema travels, and the client matches its own to it by
// name: what the client lacks is skipped, what the server lacks keeps its
// [Field.Default], and the server's ranges and steps hold. A field that has changed
// its type, or outgrown the client's Go type, is an [ErrSchema] from [Replica.Apply].
// Where the server's range is the narrower, an input is clamped to it, and a message
// outside it is an [ErrRange].
type Schema struct {
	definitions binding.Definitions
	errs        []error
	saved       bool // it has no Go types
}

// NewSchema returns an empty schema.
func NewSchema() *Schema { return &Schema{} }

// report notes a mistake in a definition, for NewServer or NewReplica to return.
func (s *Schema) report(name string, err error) {
	if err != nil {
		s.errs = append(s.errs, fmt.Errorf("%w: %q: %w", ErrSchema, name, err))
	}
}

func bind[T any](s *Schema, name string, fields []Field[T]) *binding.Binding {
	b, err := binding.Bind(name, specsOf(fields))
	s.report(name, err)
	return b
}

func (s *Schema) addKind(b *binding.Binding) int {
	d := &s.definitions
	d.Kinds, d.Catalog.Kinds = append(d.Kinds, b), append(d.Catalog.Kinds, b.Layout)
	return len(d.Kinds) - 1
}

func (s *Schema) addEvent(b *binding.Binding, delivery Delivery) int {
	if delivery != Reliable && delivery != Unreliable {
		s.report(b.Name, errors.New("its delivery is neither Reliable nor Unreliable"))
	}
	d := &s.definitions
	d.Events, d.Catalog.Events = append(d.Events, b), append(d.Catalog.Events, schema.Event{Layout: b.Layout, Reliable: delivery == Reliable})
	return len(d.Events) - 1
}

func (s *Schema) addRequest(b, reply *binding.Binding) int {
	d, request := &s.definitions, schema.Request{Layout: b.Layout}
	if reply != nil {
		request.Reply = reply.Layout
	}
	d.Requests, d.Replies, d.Catalog.Requests = append(d.Requests, b), append(d.Replies, reply), append(d.Catalog.Requests, request)
	return len(d.Requests) - 1
}

func (s *Schema) addPayload(b *binding.Binding, upstream bool, maxBytes int) int {
	d := &s.definitions
	d.Payloads, d.Catalog.Payloads = append(d.Payloads, b), append(d.Catalog.Payloads, schema.Payload{Layout: b.Layout, Upstream: upstream, MaxBytes: maxBytes})
	return len(d.Payloads) - 1
}

// SetVersion numbers the schema, and names the oldest version that a client of a server
// with this schema may have. An older one gets [ErrOutdated] from [Replica.Apply], and
// falls silent. Without this call both are 0. An oldest above 0 needs format 2.
func (s *Schema) SetVersion(version, oldest uint32) {
	if oldest > version {
		s.report("version", fmt.Errorf("the oldest is %d, above %d", oldest, version))
	}
	s.definitions.Catalog.Version, s.definitions.Catalog.Oldest = version, oldest
}

// String lists the schema, with a line for each definition and each field.
func (s *Schema) String() string { return s.definitions.Catalog.String() }

// MarshalBinary saves the schema, in the form in which it travels.
func (s *Schema) MarshalBinary() ([]byte, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	return format2.Describe(&s.definitions.Catalog)
}

// UnmarshalBinary replaces the schema with a saved one, to be listed. That has no Go types.
func (s *Schema) UnmarshalBinary(data []byte) error {
	c, err := format2.ReadDescription(data)
	if err == nil {
		*s = Schema{definitions: binding.Definitions{Catalog: *c}, saved: true}
	}
	return err
}

// check reports every mistake.
func (s *Schema) check() error {
	if s == nil {
		return fmt.Errorf("%w: it is nil", ErrSchema)
	}
	faults := slices.Clone(s.errs)
	if err := s.definitions.Catalog.Check(); err != nil {
		faults = append(faults, fmt.Errorf("%w: %w", ErrSchema, err))
	}
	return errors.Join(faults...)
}

// compile returns the schema as it stands, for one server or replica.
func (s *Schema) compile() (*binding.Definitions, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	if s.saved {
		return nil, fmt.Errorf("%w: a saved schema has no Go types", ErrSchema)
	}
	d := s.definitions
	return &d, nil
}

// checkDefined refuses a handle that is not among a server's or a replica's definitions.
func checkDefined(list []*binding.Binding, index int, b *binding.Binding) error {
	if index < len(list) && list[index] == b {
		return nil
	}
	return fmt.Errorf("%w: %q was not in the schema when this server or replica was made", ErrSchema, b.Name)
}

func errUnknownToServer(b *binding.Binding) error {
	return fmt.Errorf("%w: the server has no %q", ErrSchema, b.Name)
}
