package interest

import (
	"cmp"
	"slices"
	"sort"

	"github.com/earshot-go/earshot/aggregate"
	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// CrowdConfig configures the summaries of what lies beyond a viewer's radius.
type CrowdConfig struct {
	Include   func(schema.Key) bool // or nil for all
	Theta     float32
	Every     schema.Tick
	Summaries int
	Vetoed    bool // viewers have vetoes, so each needs a tree of its own
}

// Snapshot is everything that counts, as of one tick.
type Snapshot struct {
	cfg     CrowdConfig
	bounds  schema.Bounds
	viewers int         // that have crowds enabled
	tick    schema.Tick // 0 while there is no snapshot
	members []member    // in order of space
	points  []aggregate.Point
	tree    *aggregate.Tree // of space 0, unless cfg.Vetoed
}

type member struct {
	key   schema.Key
	space world.Space
	point aggregate.Point
}

// CrowdScratch is the workspace of [Crowd.Update].
type CrowdScratch struct {
	tree      *aggregate.Tree
	points    []aggregate.Point
	summaries []aggregate.Summary
	coded     []codec.Summary
}

// NewSnapshot returns an empty snapshot.
func NewSnapshot(cfg CrowdConfig, bounds schema.Bounds) Snapshot {
	return Snapshot{cfg: cfg, bounds: bounds}
}

// NewCrowd returns a viewer's crowd, which is off.
func (c *Snapshot) NewCrowd() Crowd { return Crowd{snapshot: c} }

// Refresh takes a new snapshot if one is due.
func (c *Snapshot) Refresh(w *world.World) {
	if c.viewers == 0 {
		c.tick = 0
		return
	}
	if c.tick != 0 && w.Tick()-c.tick < c.cfg.Every {
		return
	}
	c.tick, c.members, c.points = w.Tick(), c.members[:0], c.points[:0]
	for i := range uint32(w.Slots()) {
		if at, placed := w.Position(i); placed && !w.Withheld(i, 0) && (c.cfg.Include == nil || c.cfg.Include(w.KeyAt(i))) {
			c.members = append(c.members, member{w.KeyAt(i), w.Space(i), aggregate.Point{X: at.X, Z: at.Z, Weight: 1}})
		}
	}
	slices.SortFunc(c.members, func(a, b member) int { return cmp.Or(cmp.Compare(a.space, b.space), cmp.Compare(a.key, b.key)) })
	if !c.cfg.Vetoed {
		for _, m := range c.membersOf(0) {
			c.points = append(c.points, m.point)
		}
		c.tree = c.build(c.tree, c.points)
	}
}

func (c *Snapshot) membersOf(space world.Space) []member {
	from := sort.Search(len(c.members), func(i int) bool { return c.members[i].space >= space })
	to := sort.Search(len(c.members), func(i int) bool { return c.members[i].space > space })
	return c.members[from:to]
}

func (c *Snapshot) build(tree *aggregate.Tree, points []aggregate.Point) *aggregate.Tree {
	if tree == nil {
		tree = aggregate.New(aggregate.Config{})
	}
	tree.RebuildIn(points, c.bounds.Square())
	return tree
}

// treeFor returns a tree of what one viewer may know of.
func (c *Snapshot) treeFor(in *Interest, s *CrowdScratch) *aggregate.Tree {
	if !c.cfg.Vetoed && in.space == 0 {
		return c.tree
	}
	s.points = s.points[:0]
	for _, m := range c.membersOf(in.space) {
		if !c.cfg.Vetoed || in.world.Live(m.key) && !in.vetoes(m.key) {
			s.points = append(s.points, m.point)
		}
	}
	s.tree = c.build(s.tree, s.points)
	return s.tree
}

// summarise returns no more than most summaries of what is beyond a viewer's radius.
func (c *Snapshot) summarise(in *Interest, s *CrowdScratch, most int) []codec.Summary {
	tree := c.treeFor(in, s)
	near := func(m aggregate.Summary) bool {
		return in.within(in.eye, field.Point{X: m.X, Y: in.eye.Y, Z: m.Z}, in.radius)
	}
	for theta, tries := c.cfg.Theta, 16; ; theta, tries = theta*1.5, tries-1 {
		s.summaries = slices.DeleteFunc(tree.AppendSummaries(s.summaries[:0], in.eye.X, in.eye.Z, theta), near)
		if len(s.summaries) <= most || tries == 0 {
			break
		}
	}
	s.coded = s.coded[:0]
	for _, m := range s.summaries[:min(len(s.summaries), most)] {
		s.coded = append(s.coded, codec.NewSummary(&c.bounds, m.X, m.Z, uint32(m.Count)))
	}
	return s.coded
}

// Crowd is what one viewer is told of the crowd.
type Crowd struct {
	Delivery conn.Delivery // of the summaries

	snapshot  *Snapshot
	enabled   bool
	tick      schema.Tick // of the snapshot that the summaries came from
	space     world.Space // that they are of
	summaries []codec.Summary
	size      codec.Bits // of the summaries; 0 until they first change
}

// Summaries returns the summaries, for reading.
func (c *Crowd) Summaries() []codec.Summary { return c.summaries }

// Bits returns what they add to a packet.
func (c *Crowd) Bits() codec.Bits { return c.size }

// Enable turns the summaries on or off.
func (c *Crowd) Enable(on bool) {
	if c.enabled == on {
		return
	}
	c.enabled, c.tick = on, 0
	if on {
		c.snapshot.viewers++
	} else {
		c.snapshot.viewers--
		c.set(nil)
	}
}

// Update summarises a snapshot that the viewer has not yet seen, within room.
func (c *Crowd) Update(in *Interest, s *CrowdScratch, room codec.Bits) {
	if all := c.snapshot; c.enabled && in.hasEye && all.tick != 0 && (c.tick != all.tick || c.space != in.space) {
		c.tick, c.space = all.tick, in.space
		c.set(all.summarise(in, s, min(all.cfg.Summaries, codec.SummariesWithin(room))))
	}
}

func (c *Crowd) set(summaries []codec.Summary) {
	if !slices.Equal(summaries, c.summaries) {
		c.summaries, c.size, c.Delivery = append(c.summaries[:0], summaries...), codec.CrowdBits(summaries), conn.Delivery{}
	}
}

// Reset forgets what the client has, for a new stream.
func (c *Crowd) Reset() {
	*c = Crowd{snapshot: c.snapshot, enabled: c.enabled, summaries: c.summaries[:0]}
	c.Delivery.Finish()
}
