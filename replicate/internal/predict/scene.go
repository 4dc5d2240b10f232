// Package predict runs a client's inputs ahead of the server, on the entities that it
// follows or controls and on those that it spawns.
//
// A [Scene] holds a [Set] for each kind that is predicted. A set's bodies are all taken
// from one synced packet, and the inputs that the server had yet to run are replayed on
// them together. A spawn is made once, when its input first runs, and from then on moves
// by itself.
package predict

import (
	"math"
	"time"

	"github.com/earshot-go/earshot/replicate/internal/replica"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Config configures a scene.
type Config struct {
	Smoothing time.Duration
	MaxInputs int
	// Replay must call [Scene.Step] for each input after run, in order.
	Replay func(run uint64)
}

// Stats counts the synced packets, and those that moved a body.
type Stats struct{ Reconciled, Corrections uint64 }

// anySet is a *Set of some kind.
type anySet interface {
	beginStep()
	endStep()
	teleport(key schema.Key)
	observe(run uint64, synced bool)
	judge(run uint64) (corrected bool)
	advance(dt time.Duration)
	forget()
	report()
}

// Scene is all that one client predicts.
type Scene struct {
	replica *replica.Replica
	cfg     Config
	sets    []anySet // by the game's kinds; any may be nil
	stats   Stats

	epoch    uint32     // of the stream that the sets belong to
	followed schema.Key // at the last synced packet

	// input <= latest. They are equal outside a replay.
	input, latest uint64
	replaying     bool
	ordinal       int    // of the last spawn in this step
	spawned       uint32 // provisional keys given out
}

// NewScene returns a scene with no kinds.
func NewScene(p *replica.Replica, cfg Config) *Scene {
	return &Scene{replica: p, cfg: cfg, sets: make([]anySet, len(p.Definitions().Kinds))}
}

func (s *Scene) each(f func(anySet)) {
	for _, set := range s.sets {
		if set != nil {
			f(set)
		}
	}
}

// Stats counts the scene's work.
func (s *Scene) Stats() Stats { return s.stats }

// Followed returns the entity that was followed at the tick that steps build on, or zero.
func (s *Scene) Followed() schema.Key { return s.followed }

// Step brackets one run of the game's step, for the input with the given number.
func (s *Scene) Step(input uint64, step func()) {
	s.followStream()
	s.input, s.latest, s.ordinal = input, max(s.latest, input), 0
	s.each(anySet.beginStep)
	step()
	s.each(anySet.endStep)
}

// Teleport says that the present step makes a body jump.
func (s *Scene) Teleport(key schema.Key) { s.each(func(set anySet) { set.teleport(key) }) }

// Applied takes in the replica's newest packet, whose world has had the inputs up to run.
func (s *Scene) Applied(run uint64, synced bool) {
	s.followStream()
	s.each(func(set anySet) { set.observe(run, synced) })
	if synced {
		s.followed = s.replica.Followed()
		s.replay(run)
		corrected := false
		s.each(func(set anySet) { corrected = set.judge(run) || corrected })
		s.stats.Reconciled++
		if corrected {
			s.stats.Corrections++
		}
	}
	s.each(anySet.report)
}

func (s *Scene) replay(run uint64) {
	s.replaying = true
	defer func() { s.replaying, s.input = false, s.latest }()
	s.cfg.Replay(run)
}

// Advance moves eases and spawns on by one frame.
func (s *Scene) Advance(dt time.Duration) {
	s.followStream()
	if dt > 0 && s.replica.Connected() {
		s.each(func(set anySet) { set.advance(dt) })
	}
	s.each(anySet.report)
}

// followStream drops whatever was predicted for a stream that has ended.
func (s *Scene) followStream() {
	if epoch := s.replica.Newest().Epoch; epoch != s.epoch || !s.replica.Connected() {
		s.epoch, s.followed = epoch, 0
		s.each(anySet.forget)
	}
}

// claim numbers a spawn as the server will. It reports false if none is to be shown.
func (s *Scene) claim() (schema.Claim, bool) {
	s.ordinal++
	return schema.Claim{Input: uint16(s.input), Ordinal: uint8(s.ordinal)}, !s.replaying && s.ordinal <= math.MaxUint8
}
