package predict

import (
	"cmp"
	"slices"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/replica"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// phase says how a body is drawn.
type phase uint8

const (
	stepped  phase = iota // ahead of the server; only these are in the scene
	released              // easing back to where the replica draws it
	departed              // not at all, though the replica still draws its past
)

// body is an entity that the client follows or controls, or lately did.
type body[T any] struct {
	key     schema.Key
	phase   phase
	entered codec.Seq        // the stay that it belongs to
	binding *binding.Binding // to the server's layout
	shape   schema.Shape     // of the last state taken
	tick    schema.Tick      // likewise

	previous, state T       // before and after the last step
	alpha           float32 // as last drawn
	smoother        *clientutils.ErrorSmoother[T]
	edited          bool   // in this step
	jumpedAt        uint64 // the last input in which a step teleported it, until the server has run that

	// These hold from rewind to judge.
	before, seen T // the prediction, and the picture
	change       change
}

// change is why a synced packet may move a body.
type change uint8

const (
	corrected change = iota // only if the prediction was wrong
	taken                   // it was drawn in the past until now
	placed                  // it has just arrived, or the server has teleported it
)

// predicted reports whether synced packets leave a track exact.
func predicted(t *replica.Track) bool {
	return t.Held() && t.Entered() != 0 && t.Newest().Shape&(schema.Followed|schema.Controlled) != 0
}

func (s *Set[T]) findBody(key schema.Key) (int, bool) {
	return slices.BinarySearchFunc(s.bodies, key, func(b *body[T], key schema.Key) int { return cmp.Compare(b.key, key) })
}

func (s *Set[T]) body(key schema.Key) *body[T] {
	if i, found := s.findBody(key); found {
		return s.bodies[i]
	}
	return nil
}

// Logical returns a body's predicted state.
func (s *Set[T]) Logical(key schema.Key) (value T, ok bool) {
	s.scene.followStream()
	if b := s.body(key); b != nil && b.phase == stepped {
		return s.guard(b.state), true
	}
	return value, false
}

// Edit returns a body's state for the present step to change, or nil.
func (s *Set[T]) Edit(key schema.Key) *T {
	b := s.body(key)
	if b == nil || b.phase != stepped {
		return nil
	}
	if !b.edited {
		b.edited, b.state = true, s.guard(b.state)
		binding.Detach(s.definition, &b.state) // the step may change collections in place
	}
	return &b.state
}

// EditAll yields Edit of every body, in order of key.
func (s *Set[T]) EditAll(yield func(schema.Key, *T) bool) {
	for _, b := range s.bodies {
		if state := s.Edit(b.key); state != nil && !yield(b.key, state) {
			return
		}
	}
}

func (s *Set[T]) beginStep() {
	for _, b := range s.bodies {
		b.previous, b.edited = b.state, false
	}
}

func (s *Set[T]) teleport(key schema.Key) {
	if b := s.body(key); b != nil && b.phase == stepped {
		b.jumpedAt = s.scene.input
	}
}

func (s *Set[T]) endStep() {
	scene := s.scene
	for _, b := range s.bodies {
		if b.edited {
			if err := binding.Round(b.binding, &b.state); err != nil {
				b.state = b.previous // as on the server
			}
		}
		if b.jumpedAt == scene.input {
			b.previous = b.state
			if !scene.replaying {
				b.smoother.Reset()
			}
		}
	}
	if most := uint64(scene.cfg.MaxInputs); scene.latest > most {
		s.refuseUpTo(scene.latest - most)
	}
}

// releaseBodies takes out of the scene the bodies that are no longer the client's.
func (s *Set[T]) releaseBodies() {
	s.bodies = slices.DeleteFunc(s.bodies, func(b *body[T]) bool {
		t := s.scene.replica.Track(b.key)
		switch {
		case t == nil || t.Entered() != 0 && t.Entered() != b.entered:
			return true
		case b.phase != stepped || predicted(t):
		case t.Entered() == 0:
			b.phase = departed
		default:
			b.smoother.Begin(s.ahead(b))
			b.phase = released
			if jumpedSince(t, b.tick) {
				b.smoother.Reset()
			}
		}
		return false
	})
}

func jumpedSince(t *replica.Track, tick schema.Tick) bool {
	last := t.Newest()
	return last.Tick > tick && last.Timing.JumpedWithin(last.Tick-tick)
}

// rewind gives a body the server's state, for the replay to build on.
func (s *Set[T]) rewind(t *replica.Track) {
	b := s.body(t.Key())
	if b != nil && b.phase == stepped {
		b.before, b.seen, b.change = b.state, s.ahead(b), corrected
	} else {
		b = s.take(t)
	}
	if jumpedSince(t, b.tick) {
		b.change = placed
	}
	b.state, b.shape, b.tick = newest[T](t), t.Newest().Shape, t.Newest().Tick
}

// take puts an entity in the scene.
func (s *Set[T]) take(t *replica.Track) *body[T] {
	p := s.scene.replica
	seen, shown := s.draw(t, 1)
	b := &body[T]{
		key: t.Key(), entered: t.Entered(), binding: t.Binding(), tick: schema.Tick(p.Instant().Tick), alpha: 1, seen: seen, change: taken,
		smoother: clientutils.NewErrorSmoother(clientutils.Smoothing{Duration: s.scene.cfg.Smoothing}, s.towards),
	}
	if _, spawned := s.findMatched(b.key); !shown || !spawned && t.Entered() == p.Newest().Seq {
		b.change = placed
	}
	s.matched = slices.DeleteFunc(s.matched, func(sp *spawn[T]) bool { return sp.key == b.key })
	if i, found := s.findBody(b.key); found {
		s.bodies[i] = b
	} else {
		s.bodies = slices.Insert(s.bodies, i, b)
	}
	return b
}

// judge starts to ease whatever the replay has moved, and reports whether it was wrong.
func (s *Set[T]) judge(run uint64) (wrong bool) {
	for _, b := range s.bodies {
		if b.phase != stepped {
			continue
		}
		mayJump := b.jumpedAt != 0 // a correction may then span the jump
		if run >= b.jumpedAt {
			b.jumpedAt = 0
		}
		if b.change == corrected && s.agree(b) {
			continue
		}
		wrong = wrong || b.change == corrected
		if b.change == placed || mayJump {
			b.smoother.Reset()
		} else {
			b.smoother.Begin(b.seen)
		}
		if run >= s.scene.latest {
			b.previous = b.state // nothing was replayed
		}
	}
	return wrong
}

func (s *Set[T]) agree(b *body[T]) bool {
	for i := range s.words {
		s.words[i] = sliceutil.Resized(s.words[i], b.binding.Width)
	}
	return binding.Close(b.binding, &b.before, &b.state, b.shape, s.words)
}

func (s *Set[T]) advanceBodies(dt time.Duration) {
	s.bodies = slices.DeleteFunc(s.bodies, func(b *body[T]) bool {
		b.smoother.Advance(dt)
		return b.phase == released && !b.smoother.Active()
	})
}

// ahead returns the picture of a body that is stepped.
func (s *Set[T]) ahead(b *body[T]) T {
	return b.smoother.Render(s.towards(b.previous, b.state, b.alpha))
}

func (s *Set[T]) drawBody(b *body[T], t *replica.Track) (value T, ok bool) {
	switch b.phase {
	case stepped:
		return s.ahead(b), true
	case released:
		value, ok = s.sample(t, s.scene.replica.Instant().Tick)
		return b.smoother.Render(value), ok
	default:
		return value, false
	}
}
