package clientutils

import (
	"cmp"
	"time"
)

// DecayConfig configures an [AdaptiveDecay]. Sizes are in the game's own units.
type DecayConfig struct {
	// An error of at most Small keeps the share SmallRetain in each 60th of a
	// second. The defaults are 0.25 and 0.95.
	Small, SmallRetain float32
	// An error of at least Large keeps LargeRetain. The defaults are 1 and 0.85.
	Large, LargeRetain float32
}

// AdaptiveDecay shrinks a drawing offset at a rate that depends on its size: a
// small error fades too slowly to notice, and a large one is soon gone. It
// holds no state.
type AdaptiveDecay struct {
	cfg DecayConfig
}

// NewAdaptiveDecay returns the decay that cfg describes. It panics unless Small
// is from 0 to below Large, and both shares are from 0 to 1.
func NewAdaptiveDecay(cfg DecayConfig) *AdaptiveDecay {
	cfg.Small, cfg.SmallRetain = cmp.Or(cfg.Small, 0.25), cmp.Or(cfg.SmallRetain, 0.95)
	cfg.Large, cfg.LargeRetain = cmp.Or(cfg.Large, 1), cmp.Or(cfg.LargeRetain, 0.85)
	must(cfg.Small >= 0 && cfg.Small < cfg.Large && isSize(cfg.Large), "DecayConfig.Small is not from 0 to below a finite Large")
	must(isShare(cfg.SmallRetain), "DecayConfig.SmallRetain is not from 0 to 1")
	must(isShare(cfg.LargeRetain), "DecayConfig.LargeRetain is not from 0 to 1")
	return &AdaptiveDecay{cfg: cfg}
}

// Retain returns the factor by which to multiply an error of the given size
// after dt. Between Small and Large the rate changes linearly. The size's sign
// is ignored, NaN counts as large, and a negative dt counts as zero.
func (d *AdaptiveDecay) Retain(size float32, dt time.Duration) float32 {
	c := d.cfg
	share := (max(size, -size) - c.Small) / (c.Large - c.Small)
	switch {
	case share <= 0:
		return kept(c.SmallRetain, dt)
	case share < 1:
		return kept(float32(toward(float64(c.SmallRetain), float64(c.LargeRetain), float64(share))), dt)
	}
	return kept(c.LargeRetain, dt)
}
