package replica

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Apply takes a packet whole or not at all. With timed, it arrived at the given time.
func (p *Replica) Apply(data []byte, arrived time.Duration, timed bool) error {
	if p.playback != nil {
		return fmt.Errorf("%w: the replica is playing a recording", errs.ErrConfig)
	}
	return p.apply(data, arrived, timed)
}

func (p *Replica) apply(data []byte, arrived time.Duration, timed bool) error {
	if p.applying {
		return fmt.Errorf("%w: Apply was called from a handler", errs.ErrConfig)
	}
	if err := p.parse(data); err != nil {
		return err
	}
	p.applying = true
	defer func() { p.applying = false }()
	if p.Tap != nil {
		p.Tap.Taking(data)
	}
	p.stats.Packets++
	p.stats.Bits += uint64(codec.BitsIn(len(data)))
	g := &p.packet
	g.arrived, g.timed = arrived, timed
	switch {
	case g.restart:
		inTurn(p.endStream, p.beginStream, p.take)
	case g.further:
		p.take()
	default:
		p.inputs.Confirm(g.status)
		p.take()
	}
	if p.session != nil {
		return p.session.Err()
	}
	return nil
}

// take commits the parsed packet and tells the game: its predictor, then of entries
// and changes, of events, of departures, of replies, and of downloads.
func (p *Replica) take() {
	if !p.packet.further {
		p.commit(&p.packet)
	}
	if p.session != nil {
		p.session.Channel().Accept(&p.packet.part)
		p.session.DeliverNotices()
	}
	defer p.sweep()
	inTurn(p.reportSynced, p.reportChanges, p.reportEvents, p.reportDepartures, p.reportReplies)
}

func (p *Replica) sweep() {
	newest, before := p.Newest(), schema.Tick(codec.TickLimit)
	if p.session != nil && len(p.store.entries)-p.cfg.EntityLimit <= p.cfg.EntityLimit {
		before = min(newest.Tick-min(newest.History, newest.Tick), schema.Tick(p.Instant().Tick))
	}
	p.store.sweep(newest.Base, before)
}

// Reset ends the stream and its session, unless it is called from a handler or during a playback.
func (p *Replica) Reset() {
	if p.playback == nil {
		p.reset()
	}
}

func (p *Replica) reset() {
	if !p.applying {
		if p.Tap != nil {
			p.Tap.Taking(nil)
		}
		p.applying = true
		defer func() { p.applying = false }()
		p.packet.session = nil
		p.endStream()
	}
}

// endStream also ends the session, unless that is the parsed packet's.
func (p *Replica) endStream() {
	inTurn(func() { p.events.reach(math.Inf(1)) }, p.leaveAll, p.forget, p.endSession)
}

func (p *Replica) leaveAll() {
	each(len(p.store.entries), func(i int) {
		if t := p.store.entries[i].Track; t.held {
			p.leave(t, Disconnected)
		}
	})
}

func (p *Replica) forget() {
	p.store.clear()
	p.crowd, p.leaving, p.orphans = p.crowd[:0], p.leaving[:0], p.orphans[:0]
	p.stream.Reset()
	p.inbox.Reset()
	p.inputs.Reset()
	p.clock.Reset()
}

func (p *Replica) endSession() {
	if old := p.session; old != nil && old != p.packet.session {
		p.session = nil
		persist(old.Close)
	}
}

func (p *Replica) beginStream() {
	g := &p.packet
	switch {
	case g.session == nil:
		p.use(p.own)
		return
	case g.session != p.session:
		p.use(nil)
	}
	p.session = g.session
	p.uplink.start(&g.Greeting, p.cfg.Budget)
}

// commit stores everything, and calls no handler.
func (p *Replica) commit(g *packet) {
	p.stream.Applied(g.Position)
	p.uplink.arrivedAt, p.uplink.timed = g.arrived, g.timed
	if g.hasCrowd {
		p.crowd = append(p.crowd[:0], g.crowd...)
	}
	entered := p.stats.Entered
	for i := range g.changes {
		if c := &g.changes[i]; c.leave == 0 {
			p.commitState(g, c)
		} else {
			p.commitDeparture(g, c)
		}
	}
	p.store.merge()
	p.adoptOrphans(g)
	if p.stats.Entered != entered {
		p.addReferrers(g)
	}
	p.clock.Observe(&g.Position)
}

func (p *Replica) commitState(g *packet, c *change) {
	if c.track == nil {
		c.track = p.store.add(c.key, c.kind, g.History)
	} else if c.track.entered == 0 {
		c.track.parent = 0
		p.store.lingering--
		p.leaving = slices.DeleteFunc(p.leaving, func(l leaving) bool { return l.track == c.track })
	}
	t, state := c.track, g.stateOf(c)
	if c.whole {
		p.tie(t, c.ties)
	}
	switch own := t.kind.own; {
	case own < 0 || t.parent != 0:
	case !t.held:
		c.notify = p.enter(t)
	case t.differs(c, state):
		t.changed, c.notify = g.visit, p.handlers[own].Change
		p.clock.CountGap(g.Tick-t.Newest().Tick, c.Timing)
	}
	t.entered = cmp.Or(t.entered, g.Seq)
	p.store.memory += t.push(&g.Position, c.Sample, state, c.collections)
	p.stats.Updates++
	if c.Shape.Has(schema.Followed) && t.held {
		p.followed = c.key
	} else if p.followed == c.key {
		p.followed = 0
	}
}

// enter makes an entity held, and returns the handler to call.
func (p *Replica) enter(t *Track) func(*Track) {
	t.held, t.changed = true, p.packet.visit
	p.stats.Entered++
	return p.handlers[t.kind.own].Enter
}

func (p *Replica) tie(t *Track, ties format2.Ties) {
	t.claim = ties.Claim
	if t.held {
		return
	}
	if t.parent == 0 && ties.Parent != 0 {
		p.orphans = append(p.orphans, t)
	}
	t.parent = ties.Parent
}

// maxGenerations is how many levels of a family are let in by one packet, when
// children have lower keys than their parents.
const maxGenerations = 64

// adoptOrphans lets in the entities whose parents have arrived, each after its parent.
func (p *Replica) adoptOrphans(g *packet) {
	for level, adopted := 0, true; adopted && level < maxGenerations; level++ {
		adopted = false
		for _, t := range p.orphans {
			if parent := p.Track(t.parent); t.parent == 0 || parent == nil || parent.parent != 0 || parent.entered == 0 {
				continue
			}
			t.parent, adopted = 0, true
			if t.kind.own >= 0 {
				g.changes = append(g.changes, change{track: t, notify: p.enter(t)})
			}
			if t.held && t.Newest().Shape.Has(schema.Followed) {
				p.followed = t.key
			}
		}
	}
	p.orphans = slices.DeleteFunc(p.orphans, func(t *Track) bool { return t.parent == 0 })
}

func (t *Track) differs(c *change, state []uint32) bool {
	last := t.NewestPose()
	return last.Shape != c.Shape || !slices.Equal(last.State, state) || t.Newest().Behind != c.Behind || !last.Collections.Equal(c.collections)
}

// leaving is a departure that the game has yet to be told of.
type leaving struct {
	track    *Track
	why      Departure
	waitsFor uint64 // reliable events to be handled first
}

// commitDeparture ends a stay with a sample of the entity's last state.
func (p *Replica) commitDeparture(g *packet, c *change) {
	t := c.track
	s, pose := *t.Newest(), t.NewestPose()
	s.Seq, s.Timing, s.Gone = g.Seq, schema.Timing{}, true
	if p.session != nil {
		s.Tick = max(s.Tick, c.Tick)
	}
	if c.Shape != 0 {
		s.Shape, s.Timing, s.Behind = s.Shape&schema.Sighting|c.Shape&^schema.Sighting, c.Timing, c.Behind
		pose.State, pose.Collections = g.stateOf(c), c.collections
	}
	p.store.memory += t.push(&g.Position, s, pose.State, pose.Collections)
	t.entered = 0
	if t.parent != 0 {
		p.orphans = slices.DeleteFunc(p.orphans, func(orphan *Track) bool { return orphan == t })
	}
	p.store.lingering++
	if t.held {
		p.leaving = append(p.leaving, leaving{t, c.leave, c.waitsFor})
	}
}
