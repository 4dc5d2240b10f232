package replicate

import (
	"fmt"
)

// staging is a packet that has been parsed, and not yet applied.
type staging struct {
	header
	visit    uint64
	changes  []change
	states   []uint32
	added    []trackEntry
	fresh    int // changes that need a new track
	status   inputStatus
	synced   bool
	crowds   []Crowd
	hasCrowd bool
}

// change is one entity's part of a packet.
type change struct {
	track  *track // nil if there is none yet
	key    Key
	at     int // where its state starts
	shape  shape
	timing timing
	kind   uint8
	leave  Departure
	notify func(*track)
}

// parse fills p.staging from a packet, and changes nothing else.
func (p *Replica) parse(packet []byte) (err error) {
	if len(packet) > MaxPacket {
		return fmt.Errorf("%w: %d bytes, over the packet limit", ErrMalformed, len(packet))
	}
	var r reader
	r.reset(packet)
	g := &p.staging
	if g.header, err = p.readHeader(&r); err != nil {
		return err
	}
	g.visit++
	g.changes, g.states, g.fresh = g.changes[:0], g.states[:0], 0
	tracks := p.tracks
	if g.restart {
		tracks = nil
	}
	g.status = p.inputs.readStatus(&r)
	p.readDifferences(&r, tracks)
	p.readKeyed(&r, tracks)
	g.synced = r.Bool()
	p.inbox.read(&r, p.catalog, g.restart)
	g.crowds, g.hasCrowd = p.catalog.span.readCrowd(g.crowds[:0], &r)
	if err := r.finish(); err != nil {
		return err
	}
	if g.fresh == 0 || len(tracks)+g.fresh <= p.cfg.EntityLimit {
		return nil
	}
	total := g.fresh
	for _, e := range tracks {
		if !e.track.spent(g.base) || e.track.visit == g.visit {
			total++
		}
	}
	if total > p.cfg.EntityLimit {
		return fmt.Errorf("%w: %d entities on a replica", ErrLimit, p.cfg.EntityLimit)
	}
	return nil
}

// spent reports whether the server knows that the entity has left.
func (t *track) spent(base uint64) bool { return t.entered == 0 && t.at(t.count-1).seq <= base }

func (p *Replica) readDifferences(r *reader, tracks []trackEntry) {
	g := &p.staging
	for n := r.count(countOrder, uint64(len(tracks))); n > 0 && r.ok(); n-- {
		var t *track
		for skip := r.count(0, uint64(len(tracks))) + 1; skip > 0; tracks = tracks[1:] {
			if len(tracks) == 0 {
				r.fail("it updates an entity that is not held")
				return
			}
			if t = tracks[0].track; t.heldAt(g.base) {
				skip--
			}
		}
		newer := t.upTo(g.base, t.count-1)
		c := change{track: t, key: t.key, at: len(g.states), shape: t.at(newer).shape, kind: t.kind}
		base := baselines{newer: t.state(newer)}
		flagged, predicted, m := readMode(r)
		if predicted {
			a := t.at(newer)
			older := t.upTo(a.seq-min(a.seq, olderGap(g.seq-a.seq)), newer)
			if older < 0 || g.tick-t.at(older).tick >= g.history || t.at(older).shape != a.shape {
				r.fail("it predicts from a state that is not held")
				return
			}
			base.older, base.slope = t.state(older), newSlope(g.tick-a.tick, g.tick-t.at(older).tick)
		}
		var state []uint32
		g.states, state = extend(g.states, t.width)
		p.catalog.kinds[t.kind].readDifference(r, state, c.shape, &base, flagged)
		c.timing, t.visit = m, g.visit
		g.changes = append(g.changes, c)
	}
}

func (p *Replica) readKeyed(r *reader, tracks []trackEntry) {
	g := &p.staging
	var last Key
	for n := r.count(0, uint64(r.Remaining())); n > 0 && r.ok(); n-- {
		index := uint64(last.Index()) + r.count(indexOrder, MaxEntities-uint64(last.Index()))
		c := change{key: newKey(uint32(index), uint16(r.count(0, 1<<generationBits-1))), at: len(g.states)}
		if i, found := search(tracks, c.key, entryKey); found {
			c.track = tracks[i].track
		}
		if c.key <= last || c.track != nil && c.track.visit == g.visit {
			r.fail("it names an entity twice or out of order")
		}
		last = c.key
		if r.Bool() {
			if c.leave = OutOfView; r.Bool() {
				c.leave = Destroyed
			}
			if c.track == nil || c.track.entered == 0 {
				continue // it never arrived, or has been told already
			}
		} else {
			p.readWhole(r, &c)
		}
		if c.track == nil {
			g.fresh++
		} else {
			c.track.visit = g.visit
		}
		g.changes = append(g.changes, c)
	}
}

func (p *Replica) readWhole(r *reader, c *change) {
	g, kinds := &p.staging, p.catalog.kinds
	c.kind = uint8(r.Bits(choiceBits(len(kinds))))
	if int(c.kind) >= len(kinds) || c.track != nil && c.track.kind != c.kind {
		r.fail("an entity is of the wrong kind")
		return
	}
	l := kinds[c.kind]
	if c.shape = shapeNear; r.Bool() {
		c.shape = shape(r.Bits(shapeBits + len(l.refs)))
	}
	if c.shape&shapeReasons == 0 {
		r.fail("an entity is in view for no reason")
	}
	c.timing = readTiming(r)
	var state []uint32
	g.states, state = extend(g.states, l.width)
	l.readWhole(r, state, c.shape)
}
