package replicate

import (
	"cmp"
	"fmt"
	"iter"
	"math"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/interest"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// Kind is one kind of entity, whose state is a T. It holds no entities itself:
// each method takes the server, viewer or replica to act on.
type Kind[T any] struct {
	binding *binding.Binding
	index   int
}

// Define adds a kind of entity to the schema. Fields of T that are not listed
// stay on the server.
func Define[T any](schema *Schema, name string, fields ...Field[T]) *Kind[T] {
	b := bind(schema, name, fields)
	return &Kind[T]{b, schema.addKind(b)}
}

// check refuses a server or replica that was made without the kind.
func (k *Kind[T]) check(d *binding.Definitions) error {
	return checkDefined(d.Kinds, k.index, k.binding)
}

// valueStore is the *values of some kind.
type valueStore interface{ forget(row uint32) }

// values holds what the game last set for each row of a kind.
type values[T any] struct{ rows sliceutil.Paged[T] }

func (v *values[T]) forget(row uint32) {
	var none T
	*v.rows.At(row) = none
}

// stored returns the place of an entity's value.
func (k *Kind[T]) stored(s *Server, e *world.Entity) *T {
	return s.values[k.index].(*values[T]).rows.At(e.Row())
}

// find returns the living entity of this kind that key names, or nil.
func (k *Kind[T]) find(s *Server, key Key) *world.Entity {
	if e := s.world.Find(key); e != nil && s.definitions.Kinds[e.Kind()] == k.binding {
		return e
	}
	return nil
}

// Spawn adds an entity, which viewers can see after the next tick.
func (k *Kind[T]) Spawn(s *Server, value T) (Key, error) {
	if err := k.check(s.definitions); err != nil {
		return 0, err
	}
	state, collections, err := k.quantize(&s.setter, &value, nil)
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
	all, e := s.values[k.index].(*values[T]), s.world.Find(key)
	if int(e.Row()) == all.rows.Len() {
		var none T
		all.rows.Append(none)
	}
	k.keep(&s.setter, key, e, k.stored(s, e), &value, collections)
	return key, nil
}

// spawnPredicted spawns an entity that the viewer's client has spawned already. Both ends
// number an input's spawns in order, so one that fails keeps its place.
func (k *Kind[T]) spawnPredicted(v *Viewer, input uint64, value T) error {
	s := v.server
	if s == nil {
		return ErrNoViewer
	}
	if v.spawns.input != input {
		v.spawns = spawnCount{input: input}
	}
	v.spawns.n++
	if v.spawns.n > math.MaxUint8 {
		return fmt.Errorf("%w: 255 entities from one input", ErrLimit)
	}
	key, err := k.Spawn(s, value)
	if err != nil {
		return err
	}
	s.world.SetOwner(key.Index(), v.id)
	s.world.SetClaim(key.Index(), v.id, schema.Claim{Input: uint16(input), Ordinal: uint8(v.spawns.n)})
	return s.world.SetSpace(key, v.sender.View.Interest.NextSpace())
}

// quantize returns a value's state, and its collections, reusing those of before.
func (k *Kind[T]) quantize(by *Setter, value *T, before schema.Collections) (state []uint32, cs schema.Collections, err error) {
	s := by.server
	if err := s.checkIdle(); err != nil {
		return nil, nil, err
	}
	b := s.bindings[k.index]
	if state, err = quantize(&by.encoder, b, value); err == nil && b.HasCollections() {
		cs, err = binding.Gather(b, &by.encoder.workspace, value, before)
	}
	return state, cs, err
}

// keep stores a value that has been quantised, and stages its collections.
func (k *Kind[T]) keep(by *Setter, key Key, e *world.Entity, stored, value *T, cs schema.Collections) {
	if b := by.server.bindings[k.index]; b.HasCollections() {
		binding.Keep(b, &by.encoder.workspace, stored, value)
		by.stager.StageCollections(e, key.Index(), cs)
	} else {
		*stored = *value
	}
}

// Set gives an entity its state for the next tick. Only a change that survives
// quantising is sent, so it is fine to set everything every tick. A value that a
// field cannot hold is an [ErrRange], and leaves the entity as it was.
func (k *Kind[T]) Set(s *Server, key Key, value T) error {
	return k.set(&s.setter, key, &value, false)
}

// Setter lets one goroutine set entities while others do. Keep one for each.
type Setter struct {
	server  *Server
	stager  *world.Stager
	encoder encoder
}

// NewSetter returns a setter, which lasts as long as the server.
func (s *Server) NewSetter() *Setter { return &Setter{server: s, stager: s.world.NewStager()} }

// SetWith is [Kind.Set] for several goroutines at once, each with a setter of its own
// and entities of its own, which it may also read with [Kind.Value]. Nothing else may
// use the server meanwhile. The packets are the same however the work is shared out.
func (k *Kind[T]) SetWith(by *Setter, key Key, value T) error { return k.set(by, key, &value, false) }

// SetFarRate lowers how often entities of this kind are sent with their distance from
// a viewer: on every tick within from, and falling to the given updates a second at the
// edge of its view. What a viewer follows or controls, or an event names, does not wait.
// Zero updates undoes it.
func (k *Kind[T]) SetFarRate(s *Server, from float32, updatesPerSecond float64) error {
	if err := cmp.Or(k.check(s.definitions), s.checkIdle(), atLeast("from", from, 0), atLeast("updatesPerSecond", cmp.Or(updatesPerSecond, 1), 0.1)); err != nil {
		return err
	}
	rate := interest.FarRate{From: from}
	if updatesPerSecond != 0 {
		rate.Every = float32(s.cfg.TickRate / updatesPerSecond)
	}
	s.shared.Views.SetFarRate(k.index, rate)
	return nil
}

// Teleport is [Kind.Set] for a jump: the entity is neither drawn nor rewound
// between where it was and where it lands.
func (k *Kind[T]) Teleport(s *Server, key Key, value T) error {
	return k.set(&s.setter, key, &value, true)
}

func (k *Kind[T]) set(by *Setter, key Key, value *T, jumped bool) error {
	s := by.server
	e := k.find(s, key)
	if e == nil {
		return cmp.Or(k.check(s.definitions), fmt.Errorf("%w: no %s is %v", ErrNoEntity, k.binding.Name, key))
	}
	if err := s.checkIdle(); err != nil {
		return err
	}
	b, stored := s.bindings[k.index], k.stored(s, e)
	if b.HasCollections() {
		return k.setWithCollections(by, key, e, value, jumped)
	}
	if jumped || e.Adrift() || !binding.Alike(b, stored, value) {
		state := by.encoder.room(b)
		if err := binding.Quantize(b, state, value); err != nil {
			return err
		}
		by.stager.Stage(e, key.Index(), state, jumped)
	}
	*stored = *value
	return nil
}

func (k *Kind[T]) setWithCollections(by *Setter, key Key, e *world.Entity, value *T, jumped bool) error {
	state, collections, err := k.quantize(by, value, by.server.world.StagedCollections(e))
	if err == nil {
		k.keep(by, key, e, k.stored(by.server, e), value, collections)
		by.stager.Stage(e, key.Index(), state, jumped)
	}
	return err
}

// Has reports whether key names a living entity of this kind on the server.
func (k *Kind[T]) Has(s *Server, key Key) bool { return k.find(s, key) != nil }

// Value returns what the game last set for an entity, exactly. Its slices and maps
// are the server's copies: they may be changed, and count once they are set again.
func (k *Kind[T]) Value(s *Server, key Key) (value T, ok bool) {
	if e := k.find(s, key); e != nil {
		return *k.stored(s, e), true
	}
	return value, false
}

// Living yields [Kind.Value] of every entity of this kind on the server, in order of
// key. The world may change meanwhile.
func (k *Kind[T]) Living(s *Server) iter.Seq2[Key, T] {
	return func(yield func(Key, T) bool) {
		for index := range uint32(s.world.Slots()) {
			key := s.world.KeyAt(index)
			if value, ok := k.Value(s, key); ok && !yield(key, value) {
				return
			}
		}
	}
}

// Quantize returns value with every listed field rounded as a client would get
// it. A step function that ends with it gives the same result on the server and
// in a [Predictor]. (A rotation whose two largest components all but tie may move
// by a step when rounded again.) A private field that is zero stays so, as on a
// client that may not see it. On an error it returns value as it was.
func (k *Kind[T]) Quantize(value T) (T, error) {
	err := binding.Round(k.binding, &value)
	return value, err
}

// Blend returns a with its smooth fields moved the fraction t of the way to b,
// and from t = 1 on, b. It suits a history buffer or a snapshot buffer.
func (k *Kind[T]) Blend(a, b T, t float32) T {
	if t >= 1 {
		return b
	}
	binding.Blend(k.binding, &a, &b, t)
	return a
}
