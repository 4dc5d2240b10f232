package replica

import (
	"cmp"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/message"
	"github.com/earshot-go/earshot/replicate/internal/motion"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// This file parses what format 2 does otherwise than format 1.

// maxMemory bounds, in format 2, the bytes that a server's entities take on a replica.
const maxMemory = 1 << 30

// noCatalog is a server's schema before it has arrived.
var noCatalog = new(schema.Catalog)

// locate2 reads a header, and picks the session that the packet belongs to.
func (p *Replica) locate2(r *codec.Reader) (err error) {
	g, newest := &p.packet, p.Newest()
	seq := newest.Seq
	if p.session == nil {
		seq = 0 // no stream in this format
	}
	header, further, err := format2.ReadHeader(r, newest.Epoch, seq)
	if err != nil {
		return err
	}
	g.Position, g.restart, g.further, g.session = *newest, false, further, p.session
	if !further {
		if g.Position, g.restart, err = p.stream.Locate(&header, 0); err != nil {
			return err
		}
	}
	if g.restart && (p.session == nil || g.Session != newest.Session) {
		g.session = p.newSession()
	}
	g.catalog = cmp.Or(g.session.Catalog(), noCatalog)
	return g.session.Err()
}

func (g *packet) readExtras(r *codec.Reader) {
	if present := r.Bool(); !present {
		return
	}
	r.Mark(nil, codec.HeaderPart)
	for more := r.Bool(); more && r.OK(); more = r.Bool() {
		g.readUnreliable(r)
	}
	g.readCrowd(r)
	g.readMessages(r)
}

func (g *packet) readMessages(r *codec.Reader) {
	g.session.Channel().ReadOptional(r, &g.part)
	format2.SkipExtensions(r)
}

func (g *packet) readUnreliable(r *codec.Reader) {
	head := format2.ReadHead(r, len(g.catalog.Events))
	if r.OK() && (g.catalog.Events[head.Kind].Reliable || head.Number >= uint64(g.Tick) || len(g.unreliable) == format2.MaxUnreliable) {
		r.Fail("an unreliable event is out of place")
	}
	if r.OK() {
		l := g.catalog.Events[head.Kind].Layout
		e := message.Event{Kind: head.Kind, Tick: g.Tick - schema.Tick(head.Number), Value: format2.Value{State: g.newState(r, l)}}
		e.Read(r, l)
		g.unreliable = append(g.unreliable, e)
	}
}

// readMotion reads a difference, after its id.
func (g *packet) readMotion(r *codec.Reader, t *Track, mode codec.Mode) {
	a := t.UpTo(g.Base, t.Len()-1)
	age := g.Tick - t.At(a).Tick
	b, c := -1, -1
	if mode.Predicted {
		b = g.baseline(t, a, motion.GapToB(age))
	}
	if b >= 0 {
		c = g.baseline(t, b, motion.GapToC)
	}
	if mode.Predicted && b < 0 || age > motion.MaxAge {
		r.Fail("it predicts from a state that is not held")
		return
	}
	from, ages := motion.Baselines{A: t.State(a)}, [2]schema.Tick{}
	if b >= 0 {
		from.B, from.C, ages[0] = t.State(b), t.State(b), g.Tick-t.At(b).Tick
	}
	if c >= 0 {
		from.C, ages[1] = t.State(c), g.Tick-t.At(c).Tick
	}
	weights := motion.NewAges(age, ages[0], ages[1])
	from.Ages = &weights
	change := g.differenceOf(t, a, mode)
	motion.Read(r, t.kind.layout, g.newState(r, t.kind.layout), change.Shape, &from, mode)
	g.readCollections(r, t.kind.layout, &change)
	g.add(change)
}

// baseline returns the last sample at least gap ticks before the one numbered from,
// or -1 if that is too old, or a departure or another shape comes first.
func (g *packet) baseline(t *Track, from int, gap schema.Tick) int {
	for i := from - 1; i >= 0; i-- {
		switch s := t.At(i); {
		case s.Gone || s.Shape != t.At(from).Shape || g.Tick-s.Tick >= g.History || g.Seq-s.Seq >= codec.Window:
			return -1
		case s.Tick+gap <= t.At(from).Tick:
			return i
		}
	}
	return -1
}

// readFarewell reads what follows a departure's flags.
func (g *packet) readFarewell(r *codec.Reader, c *change) {
	f := format2.ReadFarewell(r)
	c.Tick = g.Tick - min(f.Age, g.Tick)
	if handled := g.session.Events(); f.Waits {
		c.waitsFor = handled + uint64(max(f.Events.From(handled), 0))
	}
	if f.Final {
		var body codec.Keyed
		body.ReadWhole(r, g.catalog)
		g.readWhole(r, c, &body)
	}
}

// readCollections reads the end of an update, whose state has been read.
func (g *packet) readCollections(r *codec.Reader, l *schema.Layout, c *change) {
	if !l.ShowsCollections(c.Shape) {
		return
	}
	var base, newest schema.Collections
	if t := c.track; t != nil {
		if t.heldAt(g.Base) {
			base = t.Collections(t.UpTo(g.Base, t.Len()-1))
		}
		if t.entered != 0 {
			newest = t.Collections(t.Len() - 1)
		}
	}
	source := format2.ReadSource(r)
	r.Mark(l, codec.HeadPart)
	if source.Transferred && r.OK() {
		var err error
		if base, err = format2.ReadTransfer(g.session.Slot(source.Slot), l, c.Shape, base, g.session.TransferMeter(source.Slot)); err != nil {
			r.Fail("it names a transfer that does not fit")
		}
		r.Spend(base.Footprint())
	} else if source.Behind {
		base = newest
	}
	c.collections, c.Behind = base.Shown(l, c.Shape), source.Behind
	if source.Edited {
		c.collections = format2.ReadCollections(r, l, c.Shape, base)
	}
	if c.collections.Equal(newest) {
		c.collections = newest // a repeat: keep sharing what the game has been handed
	}
}
