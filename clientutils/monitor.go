package clientutils

import (
	"cmp"
	"math"
)

// CorrectionConfig configures a [CorrectionMonitor].
type CorrectionConfig struct {
	// Alpha is the weight of each new sample, from 0 to 1. The default is 0.03.
	Alpha float64
	// Sigma is how many standard deviations above the mean are normal. The
	// default is 4.
	Sigma float32
	// Floor is the least margin above the mean that is normal. Set it if most
	// corrections are zero: with no spread to learn from, every other one is
	// flagged.
	Floor float32
	// WarmUp is the number of samples to learn from before flagging any. The
	// default is 32; a negative number means none.
	WarmUp int
}

// CorrectionStats is what a [CorrectionMonitor] has learnt.
type CorrectionStats struct {
	Mean      float32 // the usual size of a correction
	Threshold float32 // the size above which one is flagged
	Peak      float32 // the largest seen
	Samples   uint64
	Outliers  uint64 // samples flagged
	WarmedUp  bool
}

// CorrectionMonitor learns the usual size of a correction and flags the unusual
// ones, so that no threshold has to be tuned to the game or the link.
type CorrectionMonitor struct {
	cfg               CorrectionConfig
	mean, variance    float64
	peak              float32
	samples, outliers uint64
}

// NewCorrectionMonitor returns a monitor with no samples. It panics if cfg is
// out of range.
func NewCorrectionMonitor(cfg CorrectionConfig) *CorrectionMonitor {
	must(isShare(cfg.Alpha), "CorrectionConfig.Alpha is not from 0 to 1")
	must(isSize(cfg.Sigma), "CorrectionConfig.Sigma is negative or not finite")
	must(isSize(cfg.Floor), "CorrectionConfig.Floor is negative or not finite")
	cfg.Alpha = cmp.Or(cfg.Alpha, 0.03)
	cfg.Sigma = cmp.Or(cfg.Sigma, 4)
	cfg.WarmUp = max(cmp.Or(cfg.WarmUp, 32), 0)
	return &CorrectionMonitor{cfg: cfg}
}

// Observe takes the size of one correction and reports whether it is strictly
// above the threshold. A flagged size is learnt as if it were the threshold, so
// one spike does not hide the next. A negative size counts as zero; NaN and the
// infinities are ignored.
func (m *CorrectionMonitor) Observe(size float32) (outlier bool) {
	sample := float64(size)
	if math.IsNaN(sample) || math.IsInf(sample, 0) {
		return false
	}
	sample, m.peak = max(sample, 0), max(m.peak, size)

	rate := m.cfg.Alpha
	if !m.warmedUp() {
		rate = max(rate, 1/float64(m.samples+1))
	} else if limit := m.threshold(); size > limit {
		outlier, sample = true, float64(limit)
		m.outliers++
	}
	m.samples++
	d := sample - m.mean
	m.mean = toward(m.mean, sample, rate)
	m.variance = toward(m.variance, float64(d*d), rate)
	return outlier
}

func (m *CorrectionMonitor) warmedUp() bool { return m.samples >= uint64(m.cfg.WarmUp) }

func (m *CorrectionMonitor) threshold() float32 {
	band := max(float64(float64(m.cfg.Sigma)*math.Sqrt(m.variance)), float64(m.cfg.Floor))
	return float32(min(m.mean+band, math.MaxFloat32))
}

// Stats returns the present estimates and counts.
func (m *CorrectionMonitor) Stats() CorrectionStats {
	return CorrectionStats{
		Mean:      float32(m.mean),
		Threshold: m.threshold(),
		Peak:      m.peak,
		Samples:   m.samples,
		Outliers:  m.outliers,
		WarmedUp:  m.warmedUp(),
	}
}

// Reset forgets every sample.
func (m *CorrectionMonitor) Reset() { *m = CorrectionMonitor{cfg: m.cfg} }
