package clientutils

import (
	"cmp"
	"math"
	"time"
)

// PlayerConfig configures a [PredictedPlayer]. The zero value snaps to each
// correction and buffers 256 inputs.
type PlayerConfig[S any] struct {
	// Smoothing hides corrections.
	Smoothing Smoothing
	// MaxInputs is the most unacknowledged inputs kept for replay; beyond it the
	// oldest is dropped. The default is 256.
	MaxInputs int
	// Agree reports whether two states are too close to be worth an ease. The
	// default is ==, or the function given to [NewPredictedPlayerFunc]. Set it when the
	// server's states arrive quantised, or every update will look like a misprediction.
	Agree func(a, b S) bool
}

// PlayerStats counts what a [PredictedPlayer] has been through.
type PlayerStats struct {
	Accepted      uint64 // updates applied
	Mispredicted  uint64 // those among them that corrected the prediction
	Stale         uint64 // updates refused as [Stale]
	Impossible    uint64 // updates refused as [Impossible]
	DroppedInputs uint64 // inputs pushed out of a full buffer
}

// PredictedPlayer moves the local player as soon as an input is made, and
// squares that with the server's updates. It is for a server that applies each
// input once; for one that keeps applying the latest, see [HeldInputPredictor].
//
// States are copied by assignment, so they must not share memory that the step
// function changes: it must replace a slice or a map, and never write or append to it.
type PredictedPlayer[S, I any] struct {
	entity     *PredictedEntity[S, I]
	smoother   *ErrorSmoother[S]
	agree      func(a, b S) bool
	serverTime time.Duration // of the last update accepted by ReconcileUpdate
	inactive   bool
	stats      PlayerStats
}

// NewPredictedPlayer returns an active player in the initial state. step applies
// one input, exactly as the server does; let it close over any world that it
// needs. blend returns the state that is the share t of the way from a to b.
// It panics if either is nil or cfg is out of range.
func NewPredictedPlayer[S comparable, I any](initial S, cfg PlayerConfig[S], step func(*S, I), blend func(a, b S, t float32) S) *PredictedPlayer[S, I] {
	return NewPredictedPlayerFunc(initial, cfg, step, blend, func(a, b S) bool { return a == b })
}

// NewPredictedPlayerFunc is [NewPredictedPlayer] for a state that cannot be compared
// with ==, such as one that holds a slice. equal compares two states, and may be nil
// only if [PlayerConfig.Agree] is set.
func NewPredictedPlayerFunc[S, I any](initial S, cfg PlayerConfig[S], step func(*S, I), blend func(a, b S, t float32) S, equal func(a, b S) bool) *PredictedPlayer[S, I] {
	must(cfg.MaxInputs >= 0, "PlayerConfig.MaxInputs is negative")
	must(equal != nil || cfg.Agree != nil, "equal is nil")
	if cfg.Agree == nil {
		cfg.Agree = equal
	}
	return &PredictedPlayer[S, I]{
		entity:     NewPredictedEntity(initial, NewInputBuffer[I](cmp.Or(cfg.MaxInputs, 256)), step),
		smoother:   NewErrorSmoother(cfg.Smoothing, blend),
		agree:      cfg.Agree,
		serverTime: math.MinInt64,
	}
}

// Input applies input at once and returns the number to send with it, counting
// from 1. An inactive player only uses up the number.
func (p *PredictedPlayer[S, I]) Input(input I) uint64 {
	seq := p.entity.latest + 1
	if p.inactive {
		p.entity.latest = seq
	} else {
		p.entity.Apply(seq, input)
	}
	return seq
}

// Reconcile adopts the server's state, which includes the inputs up to ack, and
// replays the later ones; an inactive player drops them instead. If that moves
// the logical state, an ease starts from what was being drawn. If not, none
// starts, and one under way carries on.
//
// An ack below the last is [Stale], and one above the newest input is
// [Impossible]. An equal ack is accepted, since the server may move a player
// who has made no input. If the transport can reorder updates, use
// [PredictedPlayer.ReconcileUpdate], which tells those apart.
func (p *PredictedPlayer[S, I]) Reconcile(state S, ack uint64) (Correction[S], Verdict) {
	c := p.unmoved()
	switch p.entity.Reconcile(state, ack) {
	case Stale:
		p.stats.Stale++
		return c, Stale
	case Impossible:
		p.stats.Impossible++
		return c, Impossible
	}
	p.stats.Accepted++
	if p.inactive {
		p.entity.Teleport(state)
	}
	c.Settled = p.Logical()
	if c.Mispredicted = !p.agree(c.Predicted, c.Settled); c.Mispredicted {
		p.stats.Mispredicted++
		p.smoother.Begin(c.Seen)
	}
	return c, Accepted
}

// ReconcileUpdate is [PredictedPlayer.Reconcile], except that an update with
// the same ack as the last and an earlier time is [Stale] too. A higher ack is
// taken whatever its time, so one wrong stamp cannot block the stream.
func (p *PredictedPlayer[S, I]) ReconcileUpdate(u AuthoritativeUpdate[S]) (Correction[S], Verdict) {
	if u.Ack == p.Acked() && u.Time < p.serverTime {
		p.stats.Stale++
		return p.unmoved(), Stale
	}
	c, verdict := p.Reconcile(u.State, u.Ack)
	if verdict == Accepted {
		p.serverTime = u.Time
	}
	return c, verdict
}

func (p *PredictedPlayer[S, I]) unmoved() Correction[S] {
	return Correction[S]{Seen: p.Render(), Predicted: p.Logical(), Settled: p.Logical()}
}

// Advance moves any ease on by one frame's time.
func (p *PredictedPlayer[S, I]) Advance(dt time.Duration) { p.smoother.Advance(dt) }

// Teleport jumps to state with no ease, as for a respawn, and drops the
// unacknowledged inputs. Numbering carries on.
func (p *PredictedPlayer[S, I]) Teleport(state S) {
	p.entity.Teleport(state)
	p.smoother.Reset()
}

// SetActive turns prediction on or off. Turn it off while the server ignores
// the player's input, as when dead or stunned.
func (p *PredictedPlayer[S, I]) SetActive(active bool) { p.inactive = !active }

// Active reports whether inputs are being predicted.
func (p *PredictedPlayer[S, I]) Active() bool { return !p.inactive }

// Render returns the state to draw. Game rules should read Logical.
func (p *PredictedPlayer[S, I]) Render() S { return p.smoother.Render(p.Logical()) }

// Logical returns the predicted state, with no smoothing.
func (p *PredictedPlayer[S, I]) Logical() S { return p.entity.Logical() }

// Authoritative returns the last state accepted from the server.
func (p *PredictedPlayer[S, I]) Authoritative() S { return p.entity.Authoritative() }

// Acked returns the last input that the server has acknowledged, or 0.
func (p *PredictedPlayer[S, I]) Acked() uint64 { return p.entity.Acked() }

// Unacked returns the number of inputs held for replay.
func (p *PredictedPlayer[S, I]) Unacked() int { return p.entity.inputs.Len() }

// AppendUnacked appends the inputs held for replay to dst, oldest first. Sending
// them all in each packet makes up for lost ones.
func (p *PredictedPlayer[S, I]) AppendUnacked(dst []SequencedInput[I]) []SequencedInput[I] {
	for seq, input := range p.entity.inputs.All() {
		dst = append(dst, SequencedInput[I]{Seq: seq, Input: input})
	}
	return dst
}

// Stats returns the counts since the player was made.
func (p *PredictedPlayer[S, I]) Stats() PlayerStats {
	stats := p.stats
	stats.DroppedInputs = p.entity.inputs.Dropped()
	return stats
}
