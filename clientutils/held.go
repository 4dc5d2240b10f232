package clientutils

import (
	"cmp"
	"time"
)

// HeldInputConfig configures a [HeldInputPredictor].
type HeldInputConfig[S any] struct {
	// Pull is the share of the error that each update removes, from 0 to 1. The
	// default is 0.25; for none, use [HeldInputPredictor.SetPull].
	Pull float32
	// Distance measures an error. If it is set, an error strictly greater than
	// TeleportDistance is removed whole.
	Distance         func(a, b S) float32
	TeleportDistance float32
}

// HeldInputPredictor predicts the local player for a server that holds the
// latest input and integrates it on every tick. Replaying inputs against such a
// server would count them twice, so this integrates too, and leans towards each
// update. Corrections are gradual, so the logical state is the one to draw.
//
// States are copied by assignment, so integrate must replace a slice or a map in
// one, and never write or append to it.
type HeldInputPredictor[S, I any] struct {
	cfg                    HeldInputConfig[S]
	integrate              func(*S, I, time.Duration)
	blend                  func(a, b S, t float32) S
	equal                  func(a, b S) bool
	logical, authoritative S
	held                   I
	inactive               bool
}

// NewHeldInputPredictor returns an active predictor in the initial state,
// holding the zero input. integrate moves a state on by dt under an input, as
// the server does. blend returns the state that is the share t of the way from
// a to b. It panics if either is nil or cfg is out of range.
func NewHeldInputPredictor[S comparable, I any](initial S, cfg HeldInputConfig[S], integrate func(state *S, input I, dt time.Duration), blend func(a, b S, t float32) S) *HeldInputPredictor[S, I] {
	return NewHeldInputPredictorFunc(initial, cfg, integrate, blend, func(a, b S) bool { return a == b })
}

// NewHeldInputPredictorFunc is [NewHeldInputPredictor] for a state that cannot be
// compared with ==, such as one that holds a slice. equal compares two states, and
// must not be nil.
func NewHeldInputPredictorFunc[S, I any](initial S, cfg HeldInputConfig[S], integrate func(state *S, input I, dt time.Duration), blend func(a, b S, t float32) S, equal func(a, b S) bool) *HeldInputPredictor[S, I] {
	must(equal != nil, "equal is nil")
	must(integrate != nil, "integrate is nil")
	must(blend != nil, "blend is nil")
	must(cfg.TeleportDistance >= 0, "HeldInputConfig.TeleportDistance is negative or NaN")
	must(cfg.TeleportDistance == 0 || cfg.Distance != nil, "HeldInputConfig.TeleportDistance needs Distance")
	p := &HeldInputPredictor[S, I]{cfg: cfg, integrate: integrate, blend: blend, equal: equal, logical: initial, authoritative: initial}
	p.SetPull(cmp.Or(cfg.Pull, 0.25))
	return p
}

// SetPull changes the share of the error that each update removes. It panics
// unless pull is from 0 to 1.
func (p *HeldInputPredictor[S, I]) SetPull(pull float32) {
	must(isShare(pull), "Pull is not from 0 to 1")
	p.cfg.Pull = pull
}

// Hold replaces the held input.
func (p *HeldInputPredictor[S, I]) Hold(input I) { p.held = input }

// Held returns the held input.
func (p *HeldInputPredictor[S, I]) Held() I { return p.held }

// Advance integrates the held input for dt, unless the predictor is inactive.
// A negative dt counts as zero.
func (p *HeldInputPredictor[S, I]) Advance(dt time.Duration) {
	if !p.inactive && dt > 0 {
		p.integrate(&p.logical, p.held, dt)
	}
}

// Reconcile projects the server's state forward by its age, in one step under
// the held input, and moves the prediction towards the result. An inactive
// predictor adopts the state as it is. Updates carry no number, so the caller
// must drop those that arrive out of order.
func (p *HeldInputPredictor[S, I]) Reconcile(state S, age time.Duration) Correction[S] {
	before := p.logical
	p.Teleport(state)
	p.Advance(age)
	wrong := !p.equal(before, p.logical)
	snap := p.inactive || p.cfg.Distance != nil && p.cfg.Distance(before, p.logical) > p.cfg.TeleportDistance
	if wrong && !snap {
		p.logical = p.blend(before, p.logical, p.cfg.Pull)
	}
	return Correction[S]{Seen: before, Predicted: before, Settled: p.logical, Mispredicted: wrong}
}

// Teleport jumps to state, as for a respawn. The held input stays.
func (p *HeldInputPredictor[S, I]) Teleport(state S) { p.logical, p.authoritative = state, state }

// SetActive turns prediction on or off. Turn it off while the server ignores
// the player's input, as when dead or stunned.
func (p *HeldInputPredictor[S, I]) SetActive(active bool) { p.inactive = !active }

// Active reports whether the held input is being integrated.
func (p *HeldInputPredictor[S, I]) Active() bool { return !p.inactive }

// Render returns the state to draw, which is the logical state.
func (p *HeldInputPredictor[S, I]) Render() S { return p.logical }

// Logical returns the predicted state.
func (p *HeldInputPredictor[S, I]) Logical() S { return p.logical }

// Authoritative returns the last state from the server, not projected.
func (p *HeldInputPredictor[S, I]) Authoritative() S { return p.authoritative }
