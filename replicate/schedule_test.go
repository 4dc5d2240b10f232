package replicate_test

// The random schedule of the simulation: what the game and the links do next.

import (
	"errors"
	"slices"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/wire"
)

const simExtent = 40

func (s *sim) chance(p float64) bool { return s.rng.Float64() < p }

func (s *sim) between(lo, hi float32) float32 { return lo + float32((hi-lo)*s.rng.Float32()) }

func pick[T any](s *sim, options ...T) T { return options[s.rng.IntN(len(options))] }

func (s *sim) randomLink() clientutils.LinkConfig {
	if s.chance(0.1) {
		return must(clientutils.LinkPreset(pick(s, clientutils.LinkPresetNames()...)))
	}
	link := clientutils.LinkConfig{
		Latency:          pick(s, 0, 20*time.Millisecond, 100*time.Millisecond, 400*time.Millisecond, 700*time.Millisecond),
		Jitter:           pick(s, 0, 30*time.Millisecond, 200*time.Millisecond),
		Reorder:          true,
		LossPercent:      pick(s, 0.0, 5, 25, 50),
		DuplicatePercent: pick(s, 0.0, 5, 30),
	}
	if s.chance(0.15) {
		link.LossPercent = 0
		return link
	}
	if s.chance(0.3) {
		link.BurstPercent, link.BurstLength = 10, 8
	}
	if s.chance(0.3) {
		link.BitsPerSecond, link.OverheadBytes = pick(s, 16_000, 64_000, 256_000), s.cfg.Overhead
		link.QueueBytes = pick(s, s.cfg.PacketLimit, link.BitsPerSecond/8) // one full packet, or a second's worth
	}
	if s.chance(0.2) {
		link.StallEvery, link.StallLength = 3*time.Second, pick(s, 100*time.Millisecond, time.Second)
	}
	if s.chance(0.2) {
		link.OutageEvery, link.OutageLength = 3*time.Second, pick(s, 100*time.Millisecond, time.Second)
	}
	return link
}

func (s *sim) randomBudget() int { return pick(s, 0, 4000, 16000, 64000) }

func (s *sim) randomGroup() replicate.Group { return replicate.Group(1 + s.rng.IntN(3)) }

func (s *sim) randomPoint() field.Point {
	height := s.profile.height
	return field.Point{X: s.between(-simExtent, simExtent), Y: s.between(-height, height), Z: s.between(-simExtent, simExtent)}
}

// chooseTransport gives a new watcher its seat's link, or else a random one.
func (s *sim) chooseTransport(w *watcher) {
	if seat := s.profile.seats[w.seat]; seat.link != nil {
		w.link, w.reliable = *seat.link, seat.reliable
		return
	}
	w.link, w.reliable, w.budget = s.randomLink(), s.chance(0.15), s.randomBudget()
	w.sendRate = pick(s, 0.0, 0, 0, 4, 8)
	if l := w.link; w.reliable {
		w.link = clientutils.LinkConfig{Latency: l.Latency, Jitter: l.Jitter, StallEvery: l.StallEvery, StallLength: l.StallLength}
	}
}

// play makes one tick's changes.
func (s *sim) play() {
	for _, t := range s.things {
		s.move(t)
	}
	for s.chance(s.profile.thingChance) {
		s.disturbThing()
	}
	if s.chance(s.profile.watcherChance) {
		s.disturbWatcher()
	}
	if s.chance(s.profile.serverChance) {
		s.disturbServer()
	}
	if s.chance(s.profile.eventChance) {
		s.sendEvent()
	}
	if s.chance(s.profile.pauseChance) {
		s.pauseThing()
	}
	if s.chance(s.profile.editChance) {
		s.editStillThing()
	}
	if s.defined.ask != nil {
		s.playFormat2()
	}
	if s.insider != nil {
		s.changeSecrets()
	}
}

func (s *sim) playFormat2() {
	w := pick(s, s.watchers...)
	for more := s.chance(s.profile.callChance); more; more = s.chance(0.3) {
		s.sendCall(w)
	}
	if s.chance(s.profile.payloadChance) {
		s.sendPayload(w)
	}
	if s.chance(s.profile.payloadChance) {
		s.cancelPayload(w)
	}
	for s.chance(s.profile.lockerChance) {
		if t := pick(s, s.things...); t.raw.kind == lockerKind {
			s.edit(t, t)
		}
	}
	if s.chance(s.profile.restartChance) {
		pick(s, s.restart, s.resume, s.reconnect)(w)
	}
}

// pauseThing stops an entity for a moment, or until about when its last update
// leaves the window of 64 packets.
func (s *sim) pauseThing() {
	pick(s, s.things...).pausedUntil = s.lastTick() + pick[uint64](s, 1, 5, 10, 50, 54, 58, 62, 66)
}

// editStillThing makes a change that no later one covers up, if it is missed.
func (s *sim) editStillThing() {
	still := slices.DeleteFunc(slices.Clone(s.things), func(t *thing) bool { return t.velocity != field.Point{} })
	if len(still) > 0 {
		s.edit(pick(s, still...), pick(s, s.things...))
	}
}

func (s *sim) spawn() {
	t := &thing{raw: blank(pick(s, s.profile.kinds...)), born: s.lastTick() + 1, secret: s.insider != nil && s.chance(0.4)}
	s.place(t)
	t.key = must(s.kinds[t.raw.kind].spawn(s.server, t.raw))
	if t.raw.stock != nil {
		s.noteStock(t)
	}
	if t.secret {
		s.ok(s.server.SetOwner(t.key, s.insider.Viewer))
	}
	s.saw["reused slot"] += min(int(t.key.Generation()), 1)
	s.store(t)
	s.things, s.byKey[t.key] = append(s.things, t), t
}

func (s *sim) place(t *thing) {
	t.raw.moveTo(s.randomPoint())
	s.steer(t)
}

func (s *sim) steer(t *thing) {
	speed := pick(s, s.profile.speeds...)
	climb := min(speed, s.profile.height)
	t.velocity = field.Point{X: s.between(-speed, speed), Y: s.between(-climb, climb), Z: s.between(-speed, speed)}
}

func (s *sim) store(t *thing) {
	if t.adrift {
		t.jumps++
	}
	t.adrift = false
	kind := s.kinds[t.raw.kind]
	if s.sets++; len(s.setters) > 0 {
		s.ok(kind.setWith(s.setters[s.sets%len(s.setters)], t.key, t.raw))
	} else {
		s.ok(kind.set(s.server, t.key, t.raw))
	}
	t.exact = kind.quantize(t.raw)
}

func (s *sim) teleport(t *thing) {
	kind := s.kinds[t.raw.kind]
	s.place(t)
	t.adrift = false
	t.jumps++
	s.ok(kind.teleport(s.server, t.key, t.raw))
	t.exact = kind.quantize(t.raw)
}

func (s *sim) move(t *thing) {
	at, placed := t.raw.position()
	if !placed || t.velocity == (field.Point{}) || s.lastTick() < t.pausedUntil {
		return
	}
	at.X, t.velocity.X = bounce(at.X, t.velocity.X, simExtent)
	at.Y, t.velocity.Y = bounce(at.Y, t.velocity.Y, s.profile.height)
	at.Z, t.velocity.Z = bounce(at.Z, t.velocity.Z, simExtent)
	t.raw.moveTo(at)
	switch t.raw.kind {
	case unitKind:
		t.raw.unit.Yaw += t.velocity.X
	case crateKind:
		t.raw.crate.Spin = wire.Quat{X: at.X, Y: 9, Z: at.Z, W: -5}
	case birdKind, droneKind:
		t.raw.flyer.Yaw += t.velocity.X
	}
	s.store(t)
}

// bounce takes one step along an axis, or turns round at a wall.
func bounce(at, speed, wall float32) (newAt, newSpeed float32) {
	if next := at + speed; max(next, -next) <= wall {
		return next, speed
	}
	return at, -speed
}

// disturbThing does one random thing to one random entity.
func (s *sim) disturbThing() {
	if len(s.things) < 2 || len(s.things) < s.population && s.chance(0.5) {
		s.spawn()
		return
	}
	t, other := pick(s, s.things...), pick(s, s.things...)
	switch s.rng.IntN(15) {
	case 12:
		s.moveToSpace(t)
	case 13:
		s.passControl(t)
	case 14:
		t.ownerOnly = s.chance(0.2)
		s.ok(s.server.SetOwnerOnly(t.key, t.ownerOnly))
	case 0:
		s.despawn(t)
	case 1:
		s.teleport(t)
	case 2:
		s.steer(t)
	case 3:
		if t.secret {
			return
		}
		t.owner = pick(s, s.watchers...)
		viewer := t.owner.Viewer
		if s.chance(0.3) {
			t.owner, viewer = nil, nil
		}
		s.ok(s.server.SetOwner(t.key, viewer))
	case 4:
		if t.secret {
			return
		}
		t.group = replicate.Group(s.rng.IntN(4))
		s.ok(s.server.SetGroup(t.key, t.group))
	case 5:
		t.always = s.chance(0.2)
		s.ok(s.server.SetAlwaysRelevant(t.key, t.always))
	case 6:
		if s.cfg.Veto != nil {
			t.hiddenFrom = uint8(s.rng.Uint32() & s.rng.Uint32() & s.rng.Uint32())
			s.ok(s.server.SetTag(t.key, uint64(t.hiddenFrom)))
		}
	case 7:
		s.adopt(t, other)
	default:
		s.edit(t, other)
	}
}

func (s *sim) despawn(t *thing) {
	s.ok(s.server.Despawn(t.key))
	delete(s.byKey, t.key)
	t.parent, t.died = nil, s.lastTick()+1
	s.things = slices.DeleteFunc(s.things, func(u *thing) bool {
		if u.parent == t {
			u.detach(u.lastParent == t)
		}
		return u == t
	})
	for _, w := range s.watchers {
		w.picked = slices.DeleteFunc(w.picked, func(u *thing) bool { return u == t })
	}
}

func (s *sim) adopt(child, parent *thing) {
	if s.chance(0.6) {
		child.detach(child.lastParent != nil)
		s.ok(s.server.SetParent(child.key, 0))
	} else if err := s.server.SetParent(child.key, parent.key); !errors.Is(err, replicate.ErrConfig) {
		s.ok(err)
		child.parent = parent
	}
}

// edit draws from few values, so that fields often return to an earlier one.
func (s *sim) edit(t, other *thing) {
	switch u := &t.raw.unit; {
	case t.raw.kind == lockerKind:
		s.editLocker(t)
	case t.raw.kind == crateKind:
		t.raw.crate.Open = !t.raw.crate.Open
	case t.raw.kind == birdKind || t.raw.kind == droneKind:
		t.raw.flyer.Lit = !t.raw.flyer.Lit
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
	s.store(t)
}

// disturbWatcher does one random thing to one random client, unless it is a calm one.
func (s *sim) disturbWatcher() {
	w, group := pick(s, s.watchers...), s.randomGroup()
	if s.profile.seats[w.seat].calm {
		return
	}
	switch s.rng.IntN(17) {
	case 16:
		w.space = s.randomSpace()
		w.SetSpace(w.space)
	case 14:
		s.hitch(w)
	case 15:
		s.stall(w)
	case 12, 13:
		w.skippedUntil = s.lastTick() + pick[uint64](s, 2, 6, 20)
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
		w.eye, w.follows = s.randomPoint(), nil
		s.ok(w.SetEye(w.eye))
	case 3, 4:
		w.follows = pick(s, s.things...)
		s.ok(w.Follow(w.follows.key))
	case 5:
		s.toggleMembership(w, group)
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
			w.session.over = true
			w.Close()
			s.watchers[w.seat] = s.newWatcher(w.seat)
		}
	case 10:
		if s.chance(0.5) {
			pick(s, s.restart, s.resume, s.reconnect)(w)
		}
	case 11:
		w.setCrowds(s.chance(0.5))
	}
}

func (s *sim) blackOut(w *watcher) {
	for range 2 {
		link := pick(s, w.down, w.up)
		dark := w.link
		if link == w.up {
			dark = w.upLink()
		}
		dark.LossPercent = 100
		s.ok(link.SetConfig(dark))
	}
	w.darkUntil = s.lastTick() + pick[uint64](s, 5, 40, 150)
}

// stall holds one direction's packets, unless some are waiting already.
func (s *sim) stall(w *watcher) {
	if link := pick(s, w.down, w.up); link.QueueDelay(s.now) == 0 {
		length := pick(s, 200*time.Millisecond, 1100*time.Millisecond)
		link.Stall(length, s.now)
		w.troubledUntil = max(w.troubledUntil, s.now+length)
		s.saw["stall"]++
	}
}

func (s *sim) toggleMembership(w *watcher, group replicate.Group) {
	w.joined[group] = !w.joined[group]
	if w.joined[group] {
		s.ok(w.Join(group))
	} else {
		w.Leave(group)
	}
}
