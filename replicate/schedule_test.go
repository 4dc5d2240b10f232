package replicate_test

// The random schedule of the simulation: what the game and the links do next.

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/wire"
)

const simExtent = 40

func (s *sim) chance(p float64) bool { return s.rng.Float64() < p }

func (s *sim) between(lo, hi float32) float32 { return lo + (hi-lo)*s.rng.Float32() }

func pick[T any](s *sim, options ...T) T { return options[s.rng.IntN(len(options))] }

func (s *sim) randomLink() clientutils.LinkConfig {
	link := clientutils.LinkConfig{
		Latency:          pick(s, 0, 20*time.Millisecond, 100*time.Millisecond, 400*time.Millisecond, 700*time.Millisecond),
		Jitter:           pick(s, 0, 30*time.Millisecond, 200*time.Millisecond),
		Reorder:          true,
		LossPercent:      pick(s, 0.0, 5, 25, 50),
		DuplicatePercent: pick(s, 0.0, 5, 30),
	}
	if s.chance(0.3) {
		link.BurstPercent, link.BurstLength = 10, 8
	}
	return link
}

func (s *sim) randomBudget() int { return pick(s, 0, 4000, 16000, 64000) }

func (s *sim) spawn() {
	t := &thing{raw: state{kind: pick(s, unitKind, unitKind, unitKind, crateKind, crateKind, scoreKind)}}
	s.place(t)
	switch t.raw.kind {
	case unitKind:
		t.key = s.unit(t.raw.unit)
	case crateKind:
		t.key = must(s.crates.Spawn(s.server, t.raw.crate))
	default:
		t.key = must(s.scores.Spawn(s.server, t.raw.score))
	}
	s.saw["reused slot"] += min(int(t.key.Generation()), 1)
	s.store(t, false)
	s.things, s.byKey[t.key] = append(s.things, t), t
}

func (s *sim) place(t *thing) {
	if t.raw.kind != scoreKind {
		x, z := t.raw.position()
		*x, *z = s.between(-simExtent, simExtent), s.between(-simExtent, simExtent)
		s.steer(t)
	}
}

func (s *sim) steer(t *thing) {
	speed := pick[float32](s, 0, 0, 0.004, 0.3, 2)
	t.vx, t.vz = s.between(-speed, speed), s.between(-speed, speed)
}

func (s *sim) store(t *thing, jump bool) {
	t.exact = t.raw
	switch t.raw.kind {
	case unitKind:
		t.exact.unit = storeAs(s, s.units, t.key, t.raw.unit, jump)
	case crateKind:
		t.exact.crate = storeAs(s, s.crates, t.key, t.raw.crate, jump)
	default:
		t.exact.score = storeAs(s, s.scores, t.key, t.raw.score, jump)
	}
}

func storeAs[T any](s *sim, kind *replicate.Kind[T], key replicate.Key, value T, jump bool) T {
	if jump {
		s.ok(kind.Teleport(s.server, key, value))
	} else {
		s.ok(kind.Set(s.server, key, value))
	}
	return must(kind.Quantize(value))
}

func (s *sim) move() {
	for _, t := range s.things {
		if t.vx == 0 && t.vz == 0 || t.raw.kind == scoreKind {
			continue
		}
		x, z := t.raw.position()
		*x, *z = *x+t.vx, *z+t.vz
		if max(*x, -*x, *z, -*z) > simExtent {
			t.vx, t.vz = -t.vx, -t.vz
			*x, *z = *x+t.vx, *z+t.vz
		}
		if t.raw.kind == unitKind {
			t.raw.unit.Yaw += t.vx
		} else {
			t.raw.crate.Spin = wire.Quat{X: *x, Y: 9, Z: *z, W: -5}
		}
		s.store(t, false)
	}
}

// disturbThing does one random thing to one random entity.
func (s *sim) disturbThing() {
	if len(s.things) < 2 || len(s.things) < s.population && s.chance(0.5) {
		s.spawn()
		return
	}
	t, other := pick(s, s.things...), pick(s, s.things...)
	switch s.rng.IntN(12) {
	case 0:
		s.despawn(t)
	case 1:
		s.place(t)
		s.store(t, true)
	case 2:
		s.steer(t)
	case 3:
		t.owner = pick(s, s.watchers...)
		viewer := t.owner.Viewer
		if s.chance(0.3) {
			t.owner, viewer = nil, nil
		}
		s.ok(s.server.SetOwner(t.key, viewer))
	case 4:
		t.group = replicate.Group(s.rng.IntN(4))
		s.ok(s.server.SetGroup(t.key, t.group))
	case 5:
		t.always = s.chance(0.2)
		s.ok(s.server.SetAlwaysRelevant(t.key, t.always))
	case 6:
		t.hiddenFrom = uint8(s.rng.Uint32() & s.rng.Uint32() & s.rng.Uint32())
	case 7:
		s.adopt(t, other)
	default:
		s.edit(t, other)
	}
}

func (s *sim) despawn(t *thing) {
	s.ok(s.server.Despawn(t.key))
	delete(s.byKey, t.key)
	t.parent = nil
	s.things = slices.DeleteFunc(s.things, func(u *thing) bool {
		if u.parent == t {
			u.parent = nil
		}
		return u == t
	})
	for _, w := range s.watchers {
		w.picked = slices.DeleteFunc(w.picked, func(u *thing) bool { return u == t })
	}
}

func (s *sim) adopt(child, parent *thing) {
	if s.chance(0.6) {
		child.parent = nil
		s.ok(s.server.SetParent(child.key, 0))
	} else if err := s.server.SetParent(child.key, parent.key); !errors.Is(err, replicate.ErrConfig) {
		s.ok(err)
		child.parent = parent
	}
}

// edit draws from few values, so that fields often return to an earlier one.
func (s *sim) edit(t, other *thing) {
	switch u := &t.raw.unit; {
	case t.raw.kind == crateKind:
		t.raw.crate.Open = !t.raw.crate.Open
	case t.raw.kind == scoreKind:
		t.raw.score.Points = pick[int64](s, -1<<31, 0, 1, 1<<31-1)
	case s.chance(0.3):
		u.Ammo, u.Plan = pick[uint16](s, 0, 30, 999), pick[int8](s, u.Plan, -50, 50)
	case s.chance(0.3):
		u.Target = pick(s, other.key, other.key, 0)
	case s.chance(0.3):
		u.Name = pick(s, "", "ab", "abcde", "twelve bytes")
	default:
		u.Health, u.Stance = pick(s, 0, 80, 100), pick[stance](s, u.Stance, 0, 2)
	}
	s.store(t, false)
}

// disturbWatcher does one random thing to one random client.
func (s *sim) disturbWatcher() {
	i := s.rng.IntN(len(s.watchers))
	w, group := s.watchers[i], replicate.Group(1+s.rng.IntN(3))
	switch s.rng.IntN(14) {
	case 12, 13:
		w.skippedUntil = s.server.Stats().Tick + pick[uint64](s, 2, 6, 20)
	case 0:
		w.radius = pick[float32](s, 0, 10, 25, 200)
		s.ok(w.SetRadius(w.radius))
	case 1:
		if budget := s.randomBudget(); w.SetBudget(budget) == nil {
			if budget != 0 && (budget < w.budget || w.budget == 0) {
				w.spent = nil // earlier seconds answer to the earlier budget
			}
			w.budget = budget
		}
	case 2:
		w.eye, w.follows = field.Point{X: s.between(-simExtent, simExtent), Z: s.between(-simExtent, simExtent)}, nil
		s.ok(w.SetEye(w.eye))
	case 3, 4:
		w.follows = pick(s, s.things...)
		s.ok(w.Follow(w.follows.key))
	case 5:
		if w.joined[group] = !w.joined[group]; w.joined[group] {
			s.ok(w.Join(group))
		} else {
			w.Leave(group)
		}
	case 6:
		if w.subscribed[group] = s.chance(0.3); w.subscribed[group] {
			s.ok(w.SubscribeGroup(group))
		} else {
			w.UnsubscribeGroup(group)
		}
	case 7:
		if t := pick(s, s.things...); !slices.Contains(w.picked, t) {
			w.picked = append(w.picked, t)
			s.ok(w.Subscribe(t.key))
		}
		if len(w.picked) > 3 {
			w.Unsubscribe(w.picked[0].key)
			w.picked = slices.Delete(w.picked, 0, 1)
		}
	case 8:
		if !w.reliable && s.chance(0.5) {
			s.blackOut(w)
		}
	case 9:
		if s.chance(0.3) {
			w.Close()
			s.watchers[i] = s.newWatcher()
		}
	case 10:
		if s.chance(0.3) {
			s.restart(w)
		}
	case 11:
		w.SetCrowds(s.chance(0.3))
	}
}

func (s *sim) blackOut(w *watcher) {
	dark := w.link
	dark.LossPercent = 100
	s.ok(pick(s, w.down, w.up).SetConfig(dark))
	s.ok(pick(s, w.down, w.up).SetConfig(dark))
	w.darkUntil = s.server.Stats().Tick + pick[uint64](s, 5, 40, 150)
}

func (s *sim) sendEvent() {
	w := pick(s, s.watchers...)
	n := note{N: (w.notesSent + 1) % (1 << 20), Text: strings.Repeat("x", pick(s, 0, 0, 5, 300)), About: pick(s, s.things...).key}
	event := pick(s, s.notes, s.notes, s.sparks)
	err := event.Send(s.server, replicate.ToViewer(w.Viewer), n)
	switch {
	case errors.Is(err, replicate.ErrTooLarge) || errors.Is(err, replicate.ErrQueueFull):
	case event == s.notes:
		w.notesSent++
		fallthrough
	default:
		s.ok(err)
	}
}
