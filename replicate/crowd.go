package replicate

import (
	"cmp"
	"time"
)

// CrowdConfig configures the summaries of what lies beyond a viewer's radius.
// Zero fields mean defaults.
type CrowdConfig struct {
	// Include picks the entities that count, among those with a position and no
	// parent. By default all do. It runs inside [Server.Tick].
	Include func(key Key) bool
	// Theta is how coarse the summaries are: a square of the world becomes one when
	// its side is less than Theta times its distance. The default is 1.
	Theta float32
	// Every is the time between refreshes. The default is half a second.
	Every time.Duration
	// Summaries is the most that a viewer is sent, up to [MaxSummaries]. Theta is
	// raised until they fit, and fit half a packet. The default is 48.
	Summaries int
}

// Crowd stands for distant entities, on the ground plane.
type Crowd struct {
	X, Z  float32 // their centre, to a 65,535th of the schema's range
	Count int
}

func (c CrowdConfig) withDefaults() CrowdConfig {
	c.Theta = cmp.Or(c.Theta, 1)
	c.Every = cmp.Or(c.Every, time.Second/2)
	c.Summaries = cmp.Or(c.Summaries, 48)
	return c
}

func (c CrowdConfig) validate() error {
	return cmp.Or(
		within("Crowd.Theta", c.Theta, 0, 100),
		within("Crowd.Every", c.Every, 0, time.Hour),
		within("Crowd.Summaries", c.Summaries, 1, MaxSummaries),
	)
}

// SetCrowds turns summaries of the entities beyond the viewer's radius on or off;
// see [CrowdConfig] and [Replica.Crowds]. They name no entity, but do reveal
// roughly where things are. Vetoed entities are left out, at the price of a tree
// for each viewer at each refresh instead of one for all.
func (v *Viewer) SetCrowds(on bool) {
	if v.server != nil {
		v.sender.View.Crowd.Enable(on)
	}
}

// Crowds returns the latest summaries of what lies beyond the view, if the server
// has called [Viewer.SetCrowds]. The slice is valid until the next [Replica.Apply].
func (p *Replica) Crowds() []Crowd {
	p.crowds = p.crowds[:0]
	summaries, bounds := p.core.Crowd()
	for _, s := range summaries {
		x, z := s.Centre(bounds)
		p.crowds = append(p.crowds, Crowd{x, z, int(s.Count)})
	}
	return p.crowds
}
