package replicate

import (
	"cmp"
	"fmt"

	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// Kind is one kind of entity, whose state is a T. It holds no entities itself:
// each method takes the server, viewer or replica to act on.
type Kind[T any] struct {
	binding *schema.Binding
	index   int
}

// Define adds a kind of entity to the schema. Fields of T that are not listed
// stay on the server.
func Define[T any](schema *Schema, name string, fields ...Field[T]) *Kind[T] {
	b := bind(schema, name, fields)
	return &Kind[T]{b, schema.addKind(b.Layout)}
}

// check refuses a server or replica that was made without the kind.
func (k *Kind[T]) check(c *schema.Catalog) error {
	if !c.HasKind(k.index, k.binding.Layout) {
		return errForeign(k.binding.Name)
	}
	return nil
}

// valueStore is the *values of some kind.
type valueStore interface{ isValueStore() }

// values holds what the game last set for each row of a kind.
type values[T any] struct{ rows []T }

func (*values[T]) isValueStore() {}

// stored returns the place of an entity's value.
func (k *Kind[T]) stored(s *Server, e *world.Entity) *T {
	return &s.values[k.index].(*values[T]).rows[e.Row()]
}

// find returns the living entity of this kind that key names, or nil.
func (k *Kind[T]) find(s *Server, key Key) *world.Entity {
	if e := s.world.Find(key); e != nil && s.catalog.Kinds[e.Kind()] == k.binding.Layout {
		return e
	}
	return nil
}

// Spawn adds an entity, which viewers can see after the next tick.
func (k *Kind[T]) Spawn(s *Server, value T) (Key, error) {
	if err := k.check(s.catalog); err != nil {
		return 0, err
	}
	state, err := quantize(s, k.binding, &value)
	if err != nil {
		return 0, err
	}
	key, err := s.world.Spawn(uint8(k.index), state)
	if err != nil {
		return 0, err
	}
	if s.values[k.index] == nil {
		s.values[k.index] = new(values[T])
	}
	if all, row := s.values[k.index].(*values[T]), s.world.Find(key).Row(); int(row) == len(all.rows) {
		all.rows = append(all.rows, value)
	} else {
		all.rows[row] = value
	}
	return key, nil
}

// Set gives an entity its state for the next tick. Only a change that survives
// quantising is sent, so it is fine to set everything every tick. A value that a
// field cannot hold is an [ErrRange], and leaves the entity as it was.
func (k *Kind[T]) Set(s *Server, key Key, value T) error {
	return k.set(s, key, &value, false)
}

// Teleport is [Kind.Set] for a jump: the entity is neither drawn nor rewound
// between where it was and where it lands.
func (k *Kind[T]) Teleport(s *Server, key Key, value T) error {
	return k.set(s, key, &value, true)
}

func (k *Kind[T]) set(s *Server, key Key, value *T, jumped bool) error {
	e := k.find(s, key)
	if e == nil {
		return cmp.Or(k.check(s.catalog), fmt.Errorf("%w: no %s is %v", ErrNoEntity, k.binding.Name, key))
	}
	stored := k.stored(s, e)
	if !jumped && schema.Identical(stored, value) {
		return nil
	}
	state, err := quantize(s, k.binding, value)
	if err != nil {
		return err
	}
	*stored = *value
	s.world.Stage(key.Index(), state, jumped)
	return nil
}

// Has reports whether key names a living entity of this kind on the server.
func (k *Kind[T]) Has(s *Server, key Key) bool { return k.find(s, key) != nil }

// Value returns what the game last set for an entity, exactly.
func (k *Kind[T]) Value(s *Server, key Key) (value T, ok bool) {
	if e := k.find(s, key); e != nil {
		return *k.stored(s, e), true
	}
	return value, false
}

// Quantize returns value with every listed field rounded as a client would get
// it. A step function that ends with it gives the same result on the server and
// in a [Predictor]. (A rotation whose two largest components all but tie may move
// by a step when rounded again.) On an error it returns value as it was.
func (k *Kind[T]) Quantize(value T) (T, error) {
	err := schema.Round(k.binding, &value)
	return value, err
}

// Blend returns a with its smooth fields moved the fraction t of the way to b,
// and from t = 1 on, b. It suits a history buffer or a snapshot buffer.
func (k *Kind[T]) Blend(a, b T, t float32) T {
	if t >= 1 {
		return b
	}
	schema.Blend(k.binding, &a, &b, t)
	return a
}
