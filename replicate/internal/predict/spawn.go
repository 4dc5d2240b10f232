package predict

import (
	"cmp"
	"math"
	"slices"

	"github.com/earshot-go/earshot/delta"
	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/replica"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

const (
	// slowdown is the share of its speed that a spawn gives up while it falls back
	// into the past that the replica draws.
	slowdown = 0.5
	// leastHandover is the fewest ticks over which the server's entity takes over.
	leastHandover = 4
)

// spawn is an entity that the client made ahead of the server. Until the server's
// arrives, a ghost is drawn at the pace of the inputs. That is ahead of the replica's
// instant by a round trip and the render delay. The handover then slows time for it
// until that lead is used up, and meanwhile blends the ghost into the server's entity
// of the same age. So it follows one path, and a bounce or a stop is drawn once.
type spawn[T any] struct {
	key   schema.Key // provisional, and once matched the server's
	input uint64
	claim schema.Claim
	after codec.Seq // the newest packet when it was made

	age      float64 // in ticks, as drawn; it never falls
	moves    int     // that the ghost has made
	from, to T       // the ghost before and after the last of them

	// These are set by match.
	born     float64 // the server's tick at age 0
	lead     float64 // in ticks, at the start of the handover
	progress float64 // of the handover, from 0 to 1
	reached  float64 // the last tick to which it was extrapolated
}

// Spawn numbers a spawn of the present step, and shows it unless set is nil.
func Spawn[T any](scene *Scene, set *Set[T], value T) {
	claim, show := scene.claim()
	if !show || set == nil {
		return
	}
	wire := scene.replica.Match().Kinds.Bindings[set.kind]
	if wire == nil {
		return
	}
	if err := binding.Round(wire, &value); err != nil {
		return // the server will refuse it too
	}
	binding.Detach(set.definition, &value)
	if len(set.spare) == 0 {
		set.spare = append(set.spare, new(spawn[T]))
	}
	sp := set.spare[len(set.spare)-1]
	set.spare = set.spare[:len(set.spare)-1]
	scene.spawned++
	key := delta.NewSlotKey(schema.MaxIndex+1+scene.spawned>>16, uint16(scene.spawned))
	*sp = spawn[T]{key: key, input: scene.input, claim: claim, after: scene.replica.Newest().Seq, from: value, to: value}
	set.waiting = append(set.waiting, sp)
}

func (s *Set[T]) findMatched(key schema.Key) (int, bool) {
	return slices.BinarySearchFunc(s.matched, key, func(sp *spawn[T], key schema.Key) int { return cmp.Compare(sp.key, key) })
}

// match begins the handover, if a track that has just arrived is a waiting spawn.
func (s *Set[T]) match(t *replica.Track, run uint64) {
	p := s.scene.replica
	if t.Claim().Ordinal == 0 || t.Newest().Seq != p.Newest().Seq {
		return
	}
	i := slices.IndexFunc(s.waiting, func(sp *spawn[T]) bool { return sp.claim == t.Claim() && t.Entered() > sp.after })
	at, taken := s.findMatched(t.Key())
	if i < 0 || taken {
		return
	}
	sp := s.waiting[i]
	s.settled = append(s.settled, [2]schema.Key{sp.key, t.Key()})
	// The server runs about one input a tick. The blend takes up what that is out by.
	sp.key, sp.born = t.Key(), float64(p.Newest().Tick)-float64(max(run, sp.input)-sp.input)
	sp.lead = sp.born + sp.age - p.Instant().Tick
	s.waiting, s.matched = slices.Delete(s.waiting, i, i+1), slices.Insert(s.matched, at, sp)
}

// refuseUpTo drops the waiting spawns of the inputs up to the given one.
func (s *Set[T]) refuseUpTo(input uint64) {
	n := 0
	for ; n < len(s.waiting) && s.waiting[n].input <= input; n++ {
		s.settled = append(s.settled, [2]schema.Key{s.waiting[n].key, 0})
	}
	s.spare = append(s.spare, s.waiting[:n]...)
	s.waiting = slices.Delete(s.waiting, 0, n)
}

// report tells the game what has become of its spawns. Its handler may make more.
func (s *Set[T]) report() {
	for s.onSettled != nil && len(s.settled) > 0 {
		keys := s.settled[0]
		s.settled = slices.Delete(s.settled, 0, 1)
		s.onSettled(keys[0], keys[1])
	}
	s.settled = s.settled[:0]
}

func (s *Set[T]) advanceSpawns(ticks float64) {
	for _, sp := range s.waiting {
		inputs := float64(s.scene.latest - sp.input)
		sp.age = min(max(sp.age+ticks, inputs-1), inputs)
	}
	s.matched = slices.DeleteFunc(s.matched, func(sp *spawn[T]) bool {
		sp.progress = min(1, sp.progress+ticks/max(math.Abs(sp.lead)/slowdown, leastHandover))
		over := s.scene.replica.Track(sp.key) == nil
		if over {
			s.spare = append(s.spare, sp)
		}
		return over
	})
}

// moved returns a state one tick later.
func (s *Set[T]) moved(value T) T {
	if s.move == nil {
		return value
	}
	s.scratch = value
	binding.Detach(s.definition, &s.scratch)
	s.move(&s.scratch)
	return s.scratch
}

// ghost returns the client's own idea of a spawn, at an age no less than the last.
func (s *Set[T]) ghost(sp *spawn[T], age float64) T {
	age = min(age, float64(sp.moves+s.scene.cfg.MaxInputs))
	for ; float64(sp.moves) < age; sp.moves++ {
		sp.from, sp.to = sp.to, s.moved(sp.to)
	}
	return s.towards(sp.from, sp.to, float32(age-float64(sp.moves-1)))
}

func (s *Set[T]) drawSpawn(sp *spawn[T], t *replica.Track) (value T, ok bool) {
	p, last := s.scene.replica, t.Newest()
	tick := max(sp.born+sp.age, p.Instant().Tick+float64(sp.lead*(1-sp.progress)))
	sp.age = tick - sp.born
	value, ok = s.sample(t, tick)
	switch beyond := tick - float64(last.Tick); {
	case beyond <= 0:
	case last.Gone: // it may have been drawn past its end already
		return value, false
	case sp.progress < 1 || last.Seq == p.Newest().Seq:
		value, ok, sp.reached = s.extrapolate(newest[T](t), beyond), true, tick
	case sp.reached > float64(last.Tick) && beyond < float64(p.Newest().History):
		// Packets come without it, as when its departure was lost. It waits where it is.
		value = s.extrapolate(newest[T](t), sp.reached-float64(last.Tick))
	}
	if sp.progress == 1 {
		return value, ok
	}
	return s.towards(s.ghost(sp, sp.age), value, float32(sp.progress)), true
}

func (s *Set[T]) extrapolate(value T, ticks float64) T {
	for ticks = min(ticks, float64(s.scene.cfg.MaxInputs)); ticks > 1; ticks-- {
		value = s.moved(value)
	}
	return s.towards(value, s.moved(value), float32(ticks))
}
