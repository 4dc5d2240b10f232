package replicate

import (
	"errors"
	"fmt"
	"slices"
)

// Kind is one kind of entity, whose state is a T. It holds no entities itself:
// each method takes the server, viewer or replica to act on.
type Kind[T any] struct {
	layout *layout
	index  int
}

// Define adds a kind of entity to the schema. Fields of T that are not listed
// stay on the server.
func Define[T any](schema *Schema, name string, fields ...Field[T]) *Kind[T] {
	l, err := newLayout(name, fields)
	if slices.ContainsFunc(schema.catalog.kinds, func(other *layout) bool { return other.name == name }) {
		err = errors.New("the name is taken")
	}
	schema.report(l, err)
	schema.catalog.kinds = append(schema.catalog.kinds, l)
	return &Kind[T]{l, len(schema.catalog.kinds) - 1}
}

// Spawn adds an entity, which viewers can see after the next tick.
func (k *Kind[T]) Spawn(s *Server, value T) (Key, error) {
	if !s.catalog.hasKind(k.index, k.layout) {
		return 0, errForeign(k.layout)
	}
	t := s.tables[k.index]
	if err := quantize(k.layout, t.scratch, &value); err != nil {
		return 0, err
	}
	key, e, err := s.spawn(k.index)
	if err != nil {
		return 0, err
	}
	if t.values == nil {
		t.values = new([]T)
	}
	if values := t.values.(*[]T); int(e.row) == len(*values) {
		*values = append(*values, value)
	} else {
		(*values)[e.row] = value
	}
	copy(t.stateIn(t.staged, e.row), t.scratch)
	return key, nil
}

// Set gives an entity its state for the next tick. Only a change that survives
// quantising is sent, so it is fine to set everything every tick. A value that a
// field cannot hold is an [ErrRange], and leaves the entity as it was.
func (k *Kind[T]) Set(s *Server, key Key, value T) error {
	return k.set(s, key, &value, 0)
}

// Teleport is [Kind.Set] for a jump: the entity is neither drawn nor rewound
// between where it was and where it lands.
func (k *Kind[T]) Teleport(s *Server, key Key, value T) error {
	return k.set(s, key, &value, hasJumped)
}

func (k *Kind[T]) set(s *Server, key Key, value *T, flags entityFlags) error {
	if !k.Has(s, key) {
		if !s.catalog.hasKind(k.index, k.layout) {
			return errForeign(k.layout)
		}
		return fmt.Errorf("%w: no %s is %v", ErrNoEntity, k.layout.name, key)
	}
	t, row := s.tables[k.index], s.entities[key.Index()].row
	stored := &(*t.values.(*[]T))[row]
	if flags == 0 && identical(stored, value) {
		return nil
	}
	if err := quantize(k.layout, t.scratch, value); err != nil {
		return err
	}
	*stored = *value
	if t.stage(row) || flags != 0 {
		s.touch(key.Index(), flags)
	}
	return nil
}

// Has reports whether key names a living entity of this kind on the server.
func (k *Kind[T]) Has(s *Server, key Key) bool {
	return s.Alive(key) && s.tables[s.entities[key.Index()].kind].layout == k.layout
}

// Value returns what the game last set for an entity, exactly.
func (k *Kind[T]) Value(s *Server, key Key) (value T, ok bool) {
	if !k.Has(s, key) {
		return value, false
	}
	return (*s.tables[k.index].values.(*[]T))[s.entities[key.Index()].row], true
}

// Quantize returns value with every listed field rounded as a client would get
// it. A step function that ends with it gives the same result on the server and
// in a [Predictor]. (A rotation whose two largest components all but tie may move
// by a step when rounded again.) On an error it returns value as it was.
func (k *Kind[T]) Quantize(value T) (T, error) { return rounded(k.layout, value) }

func rounded[T any](l *layout, value T) (T, error) {
	var room [64]uint32
	state := resized(room[:0], l.width)
	if err := quantize(l, state, &value); err != nil {
		return value, err
	}
	restore(l, &value, state, shapeAll, nil)
	return value, nil
}

// Blend returns a with its smooth fields moved the fraction t of the way to b,
// and from t = 1 on, b. It suits a history buffer or a snapshot buffer.
func (k *Kind[T]) Blend(a, b T, t float32) T {
	if t >= 1 {
		return b
	}
	blend(k.layout, &a, &b, t)
	return a
}
