package clientutils

import "time"

// Smoothing says how a correction is hidden. The zero value snaps. Set Duration
// for an ease of fixed length or Retain for an exponential one, but not both.
type Smoothing struct {
	// Duration is the length of the ease. Keep it below the interval between
	// server updates, or one correction will interrupt another; 100 ms suits a
	// slow stream.
	Duration time.Duration
	// Easing shapes an ease of fixed length. The default is [Linear].
	Easing Easing
	// Retain is the share of the error left after each 60th of a second, from 0
	// to 1; anything above 0.999 acts as 0.999. The ease ends when less than a
	// thousandth is left.
	Retain float32
}

// ErrorSmoother hides a jump in a state by drawing a blend from where it was
// last seen to where it now is. The state itself stays with the caller, and may
// keep moving during the ease.
type ErrorSmoother[S any] struct {
	cfg     Smoothing
	blend   func(a, b S, t float32) S
	from    S
	elapsed time.Duration
	easing  bool
}

// NewErrorSmoother returns a smoother at rest. blend returns the state that is
// the share t of the way from a to b. It panics if blend is nil or cfg is out
// of range.
func NewErrorSmoother[S any](cfg Smoothing, blend func(a, b S, t float32) S) *ErrorSmoother[S] {
	must(blend != nil, "blend is nil")
	must(cfg.Duration >= 0, "Smoothing.Duration is negative")
	must(isShare(cfg.Retain), "Smoothing.Retain is not from 0 to 1")
	must(cfg.Duration == 0 || cfg.Retain == 0, "Smoothing has both Duration and Retain")
	cfg.Retain = min(cfg.Retain, 0.999)
	if cfg.Easing == nil {
		cfg.Easing = Linear
	}
	return &ErrorSmoother[S]{cfg: cfg, blend: blend}
}

// Begin starts an ease from the state last drawn, in place of any under way.
func (s *ErrorSmoother[S]) Begin(seen S) {
	s.from, s.elapsed = seen, 0
	s.easing = s.cfg.Duration > 0 || s.cfg.Retain > 0
}

// Advance moves the ease on by dt. A negative dt counts as zero.
func (s *ErrorSmoother[S]) Advance(dt time.Duration) {
	if !s.easing || dt <= 0 {
		return
	}
	s.elapsed += dt
	switch {
	case s.elapsed < 0: // overflowed
		s.easing = false
	case s.cfg.Retain > 0:
		s.easing = kept(s.cfg.Retain, s.elapsed) >= 0.001
	default:
		s.easing = s.elapsed < s.cfg.Duration
	}
}

// Render returns what to draw for the live state: that state itself, unless an
// ease is under way.
func (s *ErrorSmoother[S]) Render(logical S) S {
	switch {
	case !s.easing:
		return logical
	case s.cfg.Retain > 0:
		return s.blend(s.from, logical, 1-kept(s.cfg.Retain, s.elapsed))
	}
	return s.blend(s.from, logical, s.cfg.Easing(float32(float64(s.elapsed)/float64(s.cfg.Duration))))
}

// Active reports whether an ease is under way.
func (s *ErrorSmoother[S]) Active() bool { return s.easing }

// Reset ends any ease at once.
func (s *ErrorSmoother[S]) Reset() { s.easing = false }
