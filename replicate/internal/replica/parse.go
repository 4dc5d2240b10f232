package replica

import (
	"fmt"
	"slices"
	"time"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/message"
	"github.com/earshot-go/earshot/replicate/internal/motion"
	"github.com/earshot-go/earshot/replicate/internal/reliable"
	"github.com/earshot-go/earshot/replicate/internal/samples"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// packet is one that has been parsed, and not yet applied.
type packet struct {
	conn.Position
	restart bool            // it begins a new stream
	further bool            // it has only messages, and the position of the newest packet
	session *message.Client // in format 2; otherwise nil
	catalog *schema.Catalog
	bounded bool   // in memory, since the catalog is not the game's
	visit   uint64 // counts parses
	arrived time.Duration
	timed   bool // that is known

	status   codec.InputStatus
	changes  []change
	states   []uint32
	fresh    int // changes that need a new track
	synced   bool
	crowd    []codec.Summary
	hasCrowd bool

	events     codec.Events    // in format 1
	unreliable []message.Event // in format 2
	part       reliable.Part   // likewise
}

// change is one entity's part of a packet. A departure has a shape only if it has a state.
type change struct {
	Sample
	track       *Track // nil if there is none yet
	key         schema.Key
	at          int // where its state starts
	collections schema.Collections
	kind        uint8
	whole       bool
	ties        format2.Ties // of a whole state
	leave       Departure
	waitsFor    uint64       // see leaving
	notify      func(*Track) // the handler to call once all is stored, or nil
}

// parse fills p.packet, and changes nothing else.
func (p *Replica) parse(data []byte) error {
	if err := codec.CheckSize(data, codec.MaxPacket); err != nil {
		return err
	}
	var r codec.Reader
	r.Reset(data)
	if p.playback != nil && p.playback.Metered {
		r.Measure(&p.playback.Meter)
	}
	var err error
	if codec.VersionOf(data) == format2.Version {
		err = p.locate2(&r)
	} else {
		err = p.locate(&r)
	}
	if err != nil {
		return err
	}
	g, known := &p.packet, p.store.entries
	if g.restart {
		known = nil
	}
	g.bounded = g.session != nil || p.playback != nil
	g.readBody(&r, known)
	if r.OK() && g.session == nil && p.inbox.Repeats(&g.events, g.restart) {
		r.Fail("an event is repeated")
	}
	if err := r.Finish(); err != nil {
		return err
	}
	if g.exceeds(p.cfg.EntityLimit, known) {
		return fmt.Errorf("%w: %d entities on a replica", errs.ErrLimit, p.cfg.EntityLimit)
	}
	if g.bounded && (!g.restart || g.session == nil) && p.store.memory+r.Spent()+g.freshBytes() > maxMemory {
		return fmt.Errorf("%w: %d bytes of entities on a replica", errs.ErrLimit, maxMemory)
	}
	return nil
}

// locate reads a header of format 1.
func (p *Replica) locate(r *codec.Reader) error {
	header, err := codec.ReadHeader(r)
	if err != nil {
		return err
	}
	if p.session != nil && header.Back != 0 {
		return errs.ErrStale // it is from before the present stream
	}
	g := &p.packet
	g.further, g.session, g.catalog = false, nil, p.own.Catalog
	if g.Position, g.restart, err = p.stream.Locate(&header, p.checksum); err == nil && g.restart {
		if what := g.catalog.BeyondFormat1(); what != "" {
			return fmt.Errorf("%w: the server sends format 1, which cannot carry %s", errs.ErrSchema, what)
		}
	}
	return err
}

func (g *packet) readBody(r *codec.Reader, known []Entry) {
	g.visit++
	clear(g.changes)
	g.changes, g.states, g.unreliable = g.changes[:0], g.states[:0], g.unreliable[:0]
	g.fresh, g.synced, g.hasCrowd = 0, false, false
	g.part.Clear()
	r.Mark(nil, codec.HeaderPart)
	if g.further {
		g.readMessages(r)
		return
	}
	g.status = codec.ReadInputStatus(r)
	if g.status.Present {
		r.Mark(nil, codec.StatusPart)
	}
	g.readRanked(r, known)
	g.readKeyed(r, known)
	g.synced = r.Bool()
	if g.session != nil {
		g.readExtras(r)
		return
	}
	r.Mark(nil, codec.HeaderPart)
	g.events.Read(r, g.catalog)
	g.readCrowd(r)
}

func (g *packet) readCrowd(r *codec.Reader) {
	r.Mark(nil, codec.HeaderPart)
	if g.crowd, g.hasCrowd = codec.ReadCrowd(g.crowd[:0], r); g.hasCrowd {
		r.Mark(nil, codec.CrowdPart)
	}
}

// freshBytes bounds the memory of the packet's new tracks.
func (g *packet) freshBytes() (bytes int64) {
	for i := 0; g.fresh > 0 && i < len(g.changes); i++ {
		if c := &g.changes[i]; c.track == nil {
			bytes += samples.Bytes(g.catalog.Kinds[c.kind], samplesFor(g.History))
		}
	}
	return bytes
}

// exceeds reports whether the packet would leave more than limit entities held, or
// more than twice as many tracks. The second half is for those that have left: their
// tracks are freed only once the server hears that this packet was applied.
func (g *packet) exceeds(limit int, known []Entry) bool {
	return len(known)+g.fresh > limit && (g.heldAfter(known) > limit || g.tracksAfter(known)-limit > limit)
}

func (g *packet) heldAfter(known []Entry) (held int) {
	for _, e := range known {
		if e.Track.entered != 0 && e.Track.visit != g.visit {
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
	n := codec.ReadRankedCount(r, len(known))
	r.Mark(nil, codec.HeaderPart)
	for ; n > 0 && r.OK(); n-- {
		var gap int
		var mode codec.Mode
		if g.session != nil {
			gap, mode = motion.ReadID(r, len(known))
		} else {
			gap, mode = codec.ReadGap(r, len(known)), codec.ReadMode(r)
		}
		var t *Track
		t, known = nextHeld(known, gap, g.Base)
		switch {
		case t == nil:
			r.Fail("it updates an entity that is not held")
		case g.session != nil:
			g.readMotion(r, t, mode)
		default:
			g.readDifference(r, t, mode)
		}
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

func (g *packet) readDifference(r *codec.Reader, t *Track, mode codec.Mode) {
	newer := t.UpTo(g.Base, t.Len()-1)
	a, base := t.At(newer), codec.Baselines{Newer: t.State(newer)}
	if mode.Predicted {
		older := t.UpTo(a.Seq-min(a.Seq, codec.OlderGap(g.Seq-a.Seq)), newer)
		if older < 0 || g.Tick-t.At(older).Tick >= g.History || t.At(older).Gone || t.At(older).Shape != a.Shape {
			r.Fail("it predicts from a state that is not held")
			return
		}
		base.Older, base.Slope = t.State(older), codec.NewSlope(g.Tick-a.Tick, g.Tick-t.At(older).Tick)
	}
	g.add(g.differenceOf(t, newer, mode))
	codec.ReadDifference(r, t.kind.layout, g.newState(r, t.kind.layout), a.Shape, &base, mode)
}

// differenceOf begins a change against one of a track's samples. Its state must be the next.
func (g *packet) differenceOf(t *Track, baseline int, mode codec.Mode) change {
	return change{Sample: Sample{Seq: g.Seq, Tick: g.Tick, Shape: t.At(baseline).Shape, Timing: mode.Timing}, track: t, key: t.key, at: len(g.states), kind: t.kind.number}
}

func (g *packet) readKeyed(r *codec.Reader, known []Entry) {
	var last schema.Key
	n := codec.ReadKeyedCount(r)
	r.Mark(nil, codec.HeaderPart)
	for ; n > 0 && r.OK(); n-- {
		index := codec.ReadIndex(r, last.Index())
		body := codec.ReadKeyed(r, g.catalog)
		c := change{Sample: Sample{Seq: g.Seq, Tick: g.Tick}, key: schema.NewKey(index, body.Generation)}
		c.track = find(known, c.key)
		if c.key <= last || c.track != nil && c.track.visit == g.visit {
			r.Fail("it names an entity twice or out of order")
		}
		last = c.key
		if !body.Leaves {
			g.readWhole(r, &c, &body)
			g.add(c)
			continue
		}
		c.leave = departureFor(body.Destroyed)
		if g.session != nil {
			g.readFarewell(r, &c)
		}
		if c.track != nil {
			r.Mark(c.track.kind.layout, codec.HeadPart)
		}
		r.Mark(nil, codec.HeaderPart)
		if c.track != nil && c.track.entered != 0 { // or else it never arrived, or has left already
			g.add(c)
		}
	}
}

// readWhole reads the state that follows the start of a whole entity.
func (g *packet) readWhole(r *codec.Reader, c *change, body *codec.Keyed) {
	if c.track != nil && c.track.kind.number != body.Kind {
		r.Fail("an entity is of the wrong kind")
	}
	if !r.OK() {
		return
	}
	l := g.catalog.Kinds[body.Kind]
	c.kind, c.Shape, c.Timing, c.at = body.Kind, body.Shape, body.Timing, len(g.states)
	if g.session != nil {
		c.whole, c.ties = true, format2.ReadTies(r, c.Shape)
	}
	if c.ties.Controlled {
		c.Shape |= schema.Controlled
	}
	codec.ReadState(r, l, g.newState(r, l), c.Shape)
	g.readCollections(r, l, c)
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

func (g *packet) stateOf(c *change) []uint32 { return g.states[c.at:][:g.catalog.Kinds[c.kind].Width] }

func (g *packet) newState(r *codec.Reader, l *schema.Layout) (state []uint32) {
	if g.bounded {
		r.Spend(4 * int64(l.Width))
	}
	if cap(g.states)-len(g.states) < l.Width {
		g.states = slices.Grow(g.states, 2*len(g.states)) // amply, since a fuller packet may come at any time
	}
	g.states, state = sliceutil.Extend(g.states, l.Width)
	return state
}
