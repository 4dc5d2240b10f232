package replicate_test

import (
	"iter"

	"github.com/earshot-go/earshot/replicate"
)

// simKind is a replicate.Kind of any type, whose values are the model's states.
type simKind interface {
	spawn(*replicate.Server, state) (replicate.Key, error)
	set(*replicate.Server, replicate.Key, state) error
	setWith(*replicate.Setter, replicate.Key, state) error
	teleport(*replicate.Server, replicate.Key, state) error
	quantize(state) state
	value(*replicate.Server, replicate.Key) state
	living(*replicate.Server) iter.Seq2[replicate.Key, state]
	SetFarRate(*replicate.Server, float32, float64) error
	rewound(*replicate.Viewer, replicate.Instant) iter.Seq2[replicate.Key, state]
	Stats(*replicate.Viewer) replicate.KindStats

	on(*replicate.Replica, replicate.Handlers[state]) error
	get(*replicate.Replica, replicate.Key) (state, bool)
	at(*replicate.Replica, replicate.Key, replicate.Instant) (state, bool)
	all(*replicate.Replica) iter.Seq2[replicate.Key, state]
	drawn(*replicate.Replica) iter.Seq2[replicate.Key, state]
}

// simKinds has nil for each kind that a schema lacks.
type simKinds [kindIDs]simKind

func (k *simKinds) all() iter.Seq2[kindID, simKind] {
	return func(yield func(kindID, simKind) bool) {
		for id, kind := range k {
			if kind != nil && !yield(kindID(id), kind) {
				return
			}
		}
	}
}

// addGround adds the kinds of the shared game.
func (k *simKinds) addGround(g game) {
	k[unitKind] = typedKind[unit]{g.units, func(s state) unit { return s.unit }, func(u unit) state { return state{kind: unitKind, unit: u} }}
	k[crateKind] = typedKind[crate]{g.crates, func(s state) crate { return s.crate }, func(c crate) state { return state{kind: crateKind, crate: c} }}
	if g.scores != nil {
		k[scoreKind] = typedKind[score]{g.scores, func(s state) score { return s.score }, func(c score) state { return state{kind: scoreKind, score: c} }}
	}
}

func (k *simKinds) addLockers(kind *replicate.Kind[locker]) {
	k[lockerKind] = lockers{typedKind[locker]{
		kind, func(s state) locker { return locker{s.front, *s.stock} }, func(l locker) state { return state{kind: lockerKind, front: l.front, stock: &l.stock} },
	}}
}

type lockers struct{ typedKind[locker] }

// quantize leaves out the collections, and takes only the position from the library.
func (k lockers) quantize(st state) state {
	exact, rounded := st.front.clamped(), must(k.Quantize(locker{front: front{X: st.front.X, Z: st.front.Z}}))
	exact.X, exact.Z = rounded.X, rounded.Z
	return state{kind: lockerKind, front: exact}
}

// addFlying makes a schema 3D. The two kinds differ in precision, and have
// only public fields, so that they can take every short cut.
func (k *simKinds) addFlying(schema *replicate.Schema) {
	define := func(id kindID, name string, step float64, yawBits int) simKind {
		kind := replicate.Define(schema, name,
			replicate.Float("x", func(f *flyer) *float32 { return &f.X }, -1000, 1000, step).Axis(replicate.X),
			replicate.Float("y", func(f *flyer) *float32 { return &f.Y }, -100, 100, step).Axis(replicate.Y),
			replicate.Float("z", func(f *flyer) *float32 { return &f.Z }, -1000, 1000, step).Axis(replicate.Z),
			replicate.Angle("yaw", func(f *flyer) *float32 { return &f.Yaw }, yawBits),
			replicate.Bool("lit", func(f *flyer) *bool { return &f.Lit }))
		return typedKind[flyer]{kind, func(s state) flyer { return s.flyer }, func(f flyer) state { return state{kind: id, flyer: f} }}
	}
	k[birdKind], k[droneKind] = define(birdKind, "bird", 0.01, 8), define(droneKind, "drone", 0.02, 10)
}

type typedKind[T any] struct {
	*replicate.Kind[T]
	typed func(state) T
	state func(T) state
}

func (k typedKind[T]) spawn(s *replicate.Server, st state) (replicate.Key, error) {
	return k.Spawn(s, k.typed(st))
}

func (k typedKind[T]) set(s *replicate.Server, key replicate.Key, st state) error {
	return k.Set(s, key, k.typed(st))
}

func (k typedKind[T]) setWith(by *replicate.Setter, key replicate.Key, st state) error {
	return k.SetWith(by, key, k.typed(st))
}

func (k typedKind[T]) value(s *replicate.Server, key replicate.Key) state {
	value, _ := k.Value(s, key)
	return k.state(value)
}

func (k typedKind[T]) living(s *replicate.Server) iter.Seq2[replicate.Key, state] {
	return k.states(k.Living(s))
}

func (k typedKind[T]) get(p *replicate.Replica, key replicate.Key) (state, bool) {
	value, ok := k.Get(p, key)
	return k.state(value), ok
}

func (k typedKind[T]) at(p *replicate.Replica, key replicate.Key, at replicate.Instant) (state, bool) {
	value, ok := k.At(p, key, at)
	return k.state(value), ok
}

func (k typedKind[T]) teleport(s *replicate.Server, key replicate.Key, st state) error {
	return k.Teleport(s, key, k.typed(st))
}

func (k typedKind[T]) quantize(st state) state { return k.state(must(k.Quantize(k.typed(st)))) }

func (k typedKind[T]) rewound(v *replicate.Viewer, at replicate.Instant) iter.Seq2[replicate.Key, state] {
	return k.states(k.Rewound(v, at))
}

func (k typedKind[T]) on(p *replicate.Replica, h replicate.Handlers[state]) error {
	return k.On(p, replicate.Handlers[T]{
		Enter:  func(key replicate.Key, value T) { h.Enter(key, k.state(value)) },
		Change: func(key replicate.Key, value T) { h.Change(key, k.state(value)) },
		Leave:  func(key replicate.Key, value T, why replicate.Departure) { h.Leave(key, k.state(value), why) },
	})
}

func (k typedKind[T]) all(p *replicate.Replica) iter.Seq2[replicate.Key, state] {
	return k.states(k.All(p))
}

func (k typedKind[T]) drawn(p *replicate.Replica) iter.Seq2[replicate.Key, state] {
	return k.states(k.Drawn(p))
}

func (k typedKind[T]) states(values iter.Seq2[replicate.Key, T]) iter.Seq2[replicate.Key, state] {
	return func(yield func(replicate.Key, state) bool) {
		for key, value := range values {
			if !yield(key, k.state(value)) {
				return
			}
		}
	}
}
