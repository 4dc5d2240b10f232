package replicate

import (
	"cmp"
	"slices"
	"time"

	"github.com/earshot-go/earshot/aggregate"
	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/wire"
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

const (
	crowdAxisBits  = 16
	crowdAxisMax   = 1<<crowdAxisBits - 1
	crowdCountBits = 8
)

// summary is a Crowd on the wire.
type summary struct {
	x, z  uint16
	count uint32
}

// crowd is the server's snapshot of everything that counts.
type crowd struct {
	viewers int // that have opted in
	tick    uint64
	keys    []Key
	points  []aggregate.Point
	tree    *aggregate.Tree
}

// crowdView is what one viewer is told of the crowd.
type crowdView struct {
	on        bool
	tick      uint64 // of the snapshot that it came from
	summaries []summary
	bits      int
	delivery  delivery
}

func (c *crowdView) reset() {
	*c = crowdView{on: c.on, summaries: c.summaries[:0], delivery: delivery{done: true}}
}

// SetCrowds turns summaries of the entities beyond the viewer's radius on or off;
// see [CrowdConfig] and [Replica.Crowds]. They name no entity, but do reveal
// roughly where things are. Vetoed entities are left out, at the price of a tree
// for each viewer at each refresh instead of one for all.
func (v *Viewer) SetCrowds(on bool) {
	if v.server == nil || v.crowd.on == on {
		return
	}
	v.crowd.on, v.crowd.tick = on, 0
	if on {
		v.server.crowd.viewers++
	} else {
		v.server.crowd.viewers--
		v.crowd.set(nil)
	}
}

func (s *Server) refreshCrowd() {
	c, cfg := &s.crowd, &s.cfg.Crowd
	if c.viewers == 0 {
		c.tick = 0
	}
	if c.viewers == 0 || c.tick != 0 && s.tick-c.tick < s.cfg.ticks(cfg.Every) {
		return
	}
	c.tick, c.keys, c.points = s.tick, c.keys[:0], c.points[:0]
	for i := range s.entities {
		e, key := &s.entities[i], s.keyAt(uint32(i))
		if e.flags&isIndexed != 0 && (cfg.Include == nil || cfg.Include(key)) {
			c.keys = append(c.keys, key)
			c.points = append(c.points, aggregate.Point{X: s.positions[i].X, Z: s.positions[i].Z, Weight: 1})
		}
	}
	if s.cfg.Veto == nil {
		c.tree = s.plant(c.tree, c.points)
	}
}

func (s *Server) plant(tree *aggregate.Tree, points []aggregate.Point) *aggregate.Tree {
	if tree == nil {
		tree = aggregate.New(aggregate.Config{})
	}
	tree.RebuildIn(points, s.catalog.span.square())
	return tree
}

// lookAtCrowd summarises a snapshot that the viewer has not yet seen.
func (v *Viewer) lookAtCrowd(b *bench) {
	s, c := v.server, &v.server.crowd
	if !v.crowd.on || !v.hasEye || c.tick == 0 || v.crowd.tick == c.tick {
		return
	}
	v.crowd.tick = c.tick
	tree := c.tree
	if s.cfg.Veto != nil {
		b.points = b.points[:0]
		for i, key := range c.keys {
			if s.live(key) != nil && !v.vetoes(key) {
				b.points = append(b.points, c.points[i])
			}
		}
		b.tree = s.plant(b.tree, b.points)
		tree = b.tree
	}
	const maxSummaryBits = 2*crowdAxisBits + 2*indexBits + 1
	most := min(s.cfg.Crowd.Summaries, max((v.maxPacketBits()-maxFrameBits)/2-crowdCountBits, 0)/maxSummaryBits)
	for theta, tries := s.cfg.Crowd.Theta, 16; ; theta, tries = theta*1.5, tries-1 {
		b.summaries = slices.DeleteFunc(tree.AppendSummaries(b.summaries[:0], v.eye.X, v.eye.Z, theta), func(m aggregate.Summary) bool {
			return s.distanceSquared(v.eye, field.Point{X: m.X, Y: v.eye.Y, Z: m.Z}) <= v.radius*v.radius
		})
		if len(b.summaries) <= most || tries == 0 {
			break
		}
	}
	b.coded = b.coded[:0]
	for _, m := range b.summaries[:min(len(b.summaries), most)] {
		b.coded = append(b.coded, summary{s.catalog.span.encode(0, m.X), s.catalog.span.encode(1, m.Z), uint32(m.Count)})
	}
	v.crowd.set(b.coded)
}

func (c *crowdView) set(summaries []summary) {
	if slices.Equal(summaries, c.summaries) {
		return
	}
	c.summaries, c.delivery = append(c.summaries[:0], summaries...), delivery{}
	c.bits = crowdCountBits
	for _, m := range summaries {
		c.bits += 2*crowdAxisBits + wire.GolombLen(uint64(m.count-1), 0)
	}
}

func (v *Viewer) writeCrowd(w *wire.Writer) {
	c := &v.crowd
	w.Bits(uint64(len(c.summaries)), crowdCountBits)
	for _, m := range c.summaries {
		w.Bits(uint64(m.x), crowdAxisBits)
		w.Bits(uint64(m.z), crowdAxisBits)
		w.Golomb(uint64(m.count-1), 0)
	}
	c.delivery.sentIn = v.stream.seq + 1
}

// readCrowd appends a packet's summaries, and reports whether it had that part.
func (g *ground) readCrowd(dst []Crowd, r *reader) ([]Crowd, bool) {
	if !r.Bool() {
		return dst, false
	}
	for range r.Bits(crowdCountBits) {
		x, z := g.decode(0, r.Bits(crowdAxisBits)), g.decode(1, r.Bits(crowdAxisBits))
		dst = append(dst, Crowd{x, z, int(r.count(0, MaxEntities)) + 1})
	}
	return dst, true
}

// Crowds returns the latest summaries of what lies beyond the view, if the server
// has called [Viewer.SetCrowds]. The slice is valid until the next [Replica.Apply].
func (p *Replica) Crowds() []Crowd { return p.crowds }
