package replica

import (
	"fmt"
	"slices"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// packet is one that has been parsed, and not yet applied.
type packet struct {
	conn.Position
	restart  bool   // it begins a new stream
	visit    uint64 // counts parses
	status   codec.InputStatus
	changes  []change
	states   []uint32
	fresh    int // changes that need a new track
	synced   bool
	events   codec.Events
	crowd    []codec.Summary
	hasCrowd bool
}

// change is one entity's part of a packet.
type change struct {
	track  *Track // nil if there is none yet
	key    schema.Key
	at     int // where its state starts
	shape  schema.Shape
	timing schema.Timing
	kind   uint8
	leave  Departure
	notify func(*Track) // the handler to call once all is stored, or nil
}

// parse fills p.packet, and changes nothing else.
func (p *Replica) parse(data []byte) error {
	if err := codec.CheckSize(data, codec.MaxPacket); err != nil {
		return err
	}
	var r codec.Reader
	r.Reset(data)
	header, err := codec.ReadHeader(&r)
	if err != nil {
		return err
	}
	g := &p.packet
	if g.Position, g.restart, err = p.stream.Locate(&header, p.checksum); err != nil {
		return err
	}
	known := p.store.entries
	if g.restart {
		known = nil
	}
	g.readBody(&r, p.catalog, known)
	if r.OK() && p.inbox.Repeats(&g.events, g.restart) {
		r.Fail("an event is repeated")
	}
	if err := r.Finish(); err != nil {
		return err
	}
	if g.exceeds(p.limit, known) {
		return fmt.Errorf("%w: %d entities on a replica", errs.ErrLimit, p.limit)
	}
	return nil
}

func (g *packet) readBody(r *codec.Reader, c *schema.Catalog, known []Entry) {
	g.visit++
	g.changes, g.states, g.fresh = g.changes[:0], g.states[:0], 0
	g.status = codec.ReadInputStatus(r)
	g.readRanked(r, known)
	g.readKeyed(r, c, known)
	g.synced = r.Bool()
	g.events.Read(r, c)
	g.crowd, g.hasCrowd = codec.ReadCrowd(g.crowd[:0], r)
}

// exceeds reports whether the packet would leave more than limit entities held, or
// more than twice as many tracks. The second half is for those that have left: their
// tracks are freed only once the server hears that this packet was applied.
func (g *packet) exceeds(limit int, known []Entry) bool {
	return len(known)+g.fresh > limit && (g.heldAfter(known) > limit || g.tracksAfter(known)-limit > limit)
}

func (g *packet) heldAfter(known []Entry) (held int) {
	for _, e := range known {
		if e.Track.Held() && e.Track.visit != g.visit {
			held++
		}
	}
	for i := range g.changes {
		if g.changes[i].leave == 0 {
			held++
		}
	}
	return held
}

func (g *packet) tracksAfter(known []Entry) int {
	total := g.fresh
	for _, e := range known {
		if !e.Track.spent(g.Base) || e.Track.visit == g.visit {
			total++
		}
	}
	return total
}

func (g *packet) readRanked(r *codec.Reader, known []Entry) {
	for n := codec.ReadRankedCount(r, len(known)); n > 0 && r.OK(); n-- {
		var t *Track
		t, known = nextHeld(known, codec.ReadGap(r, len(known)), g.Base)
		if t == nil {
			r.Fail("it updates an entity that is not held")
			return
		}
		g.readDifference(r, t)
	}
}

// nextHeld passes over gap entities that were held at the base, and returns the
// next one, or nil, and the entries after it.
func nextHeld(entries []Entry, gap int, base codec.Seq) (*Track, []Entry) {
	for i, e := range entries {
		if e.Track.heldAt(base) {
			if gap == 0 {
				return e.Track, entries[i+1:]
			}
			gap--
		}
	}
	return nil, nil
}

func (g *packet) readDifference(r *codec.Reader, t *Track) {
	newer := t.upTo(g.Base, t.count-1)
	a, mode := t.at(newer), codec.ReadMode(r)
	base := codec.Baselines{Newer: t.state(newer)}
	if mode.Predicted {
		older := t.upTo(a.Seq-min(a.Seq, codec.OlderGap(g.Seq-a.Seq)), newer)
		if older < 0 || g.Tick-t.at(older).Tick >= g.History || t.at(older).Shape != a.Shape {
			r.Fail("it predicts from a state that is not held")
			return
		}
		base.Older, base.Slope = t.state(older), codec.NewSlope(g.Tick-a.Tick, g.Tick-t.at(older).Tick)
	}
	g.add(change{track: t, key: t.key, at: len(g.states), shape: a.Shape, timing: mode.Timing, kind: t.kind})
	codec.ReadDifference(r, t.layout, g.newState(t.layout), a.Shape, &base, mode)
}

func (g *packet) readKeyed(r *codec.Reader, catalog *schema.Catalog, known []Entry) {
	var last schema.Key
	for n := codec.ReadKeyedCount(r); n > 0 && r.OK(); n-- {
		index := codec.ReadIndex(r, last.Index())
		body := codec.ReadKeyed(r, catalog)
		c := change{key: schema.NewKey(index, body.Generation), at: len(g.states), shape: body.Shape, timing: body.Timing, kind: body.Kind}
		c.track = find(known, c.key)
		switch t := c.track; {
		case !r.OK():
		case c.key <= last || t != nil && t.visit == g.visit:
			r.Fail("it names an entity twice or out of order")
		case body.Leaves && (t == nil || !t.Held()): // it never arrived, or has been told already
		case body.Leaves:
			c.leave = departureFor(body.Destroyed)
			g.add(c)
		case t != nil && t.kind != c.kind:
			r.Fail("an entity is of the wrong kind")
		default:
			g.add(c)
			l := catalog.Kinds[c.kind]
			codec.ReadState(r, l, g.newState(l), c.shape)
		}
		last = c.key
	}
}

func departureFor(destroyed bool) Departure {
	if destroyed {
		return Destroyed
	}
	return OutOfView
}

func (g *packet) add(c change) {
	if c.track == nil {
		g.fresh++
	} else {
		c.track.visit = g.visit
	}
	g.changes = append(g.changes, c)
}

func (g *packet) newState(l *schema.Layout) (state []uint32) {
	if cap(g.states)-len(g.states) < l.Width {
		g.states = slices.Grow(g.states, 2*len(g.states)) // amply, since a fuller packet may come at any time
	}
	g.states, state = sliceutil.Extend(g.states, l.Width)
	return state
}
