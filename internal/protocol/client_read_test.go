package protocol

import (
	"math"
	"slices"
)

type settings struct{ epoch, interval, history, limit int64 }

// packet is what has been read, before any of it is applied.
type packet struct {
	settings
	seq, base, tick   int64
	starts, synced    bool
	status            *status
	updates           []update
	events            []event
	crowds            []string
	replacesTheCrowds bool
}

type status struct{ low, backlog, lead int64 }

type update struct {
	key  key
	kind *record
	sample
	leaves string // why, if it does
}

type event struct {
	*record
	id    int64
	state []code
}

// reading is one packet being read against a stream, which it does not change.
type reading struct {
	source
	packet
	schema *schema
	stream *stream
	met    []string // the parts of the format that it has used
}

func (r *reading) note(part string, occurs bool) bool {
	if occurs {
		r.met = append(r.met, part)
	}
	return occurs
}

func (r *reading) read() (ok bool) {
	defer func() {
		if p := recover(); p != nil && p != (refusal{}) {
			panic(p)
		}
	}()
	need(len(r.data) <= 65535 && r.u(4) == 1 && r.u(1) == 0)
	if epoch, seq := r.u(16), r.u(16); r.flag() {
		r.readGreeting(epoch, seq)
	} else {
		r.readBase(epoch, seq)
	}
	if r.note("input status", r.flag()) {
		r.status = &status{r.u(16), r.upTo(2, 255), r.upTo(2, 16379)}
		r.note("backlog", r.status.backlog > 0)
		r.note("lead", r.status.lead > 0)
	}
	r.readDifferences()
	r.readKeyed()
	r.synced = r.note("synced", r.flag())
	r.readEvents()
	r.readCrowds()
	r.end()
	r.note("probe", r.seq-r.base == 63)
	return true
}

func (r *reading) readGreeting(epoch, seq int64) {
	newest := r.stream.newest
	epoch += r.u(16) << 16
	need(r.u(32) == r.schema.checksum)
	r.settings = settings{epoch, r.u(30), r.u(6) + 1, r.u(16)}
	r.seq, r.tick = seq, r.u(40)
	need(r.interval >= 1e6 && r.interval <= 1e9 && r.tick >= 1 && seq >= 1 && seq <= 63)
	if r.starts = r.note("first stream", newest.seq == 0) || r.note("later stream", signed(epoch-newest.epoch, 32) > 0); r.starts {
		r.stream = newStream()
		return
	}
	need(r.note("further greeting", r.settings == newest.settings && seq > newest.seq && r.tick > newest.tick && newest.base == 0))
}

func (r *reading) readBase(epoch, seq int64) {
	newest := r.stream.newest
	back, skipped := r.upTo(2, 62)+1, r.upTo(0, 1<<40)
	r.settings, r.seq = newest.settings, newest.seq+signed(seq-newest.seq, 16)
	if r.schema.mistake == seqNeverWraps {
		r.seq = seq
	}
	r.base = r.seq - back
	baseTick, applied := r.stream.ticks[r.base]
	r.tick = baseTick + back + skipped
	need(newest.seq != 0 && epoch == newest.epoch&0xFFFF && r.seq > newest.seq)
	need(applied && r.base >= newest.base && r.tick > newest.tick && r.tick < 1<<40)
	r.note("skipped ticks", skipped > 0)
}

func (r *reading) readDifferences() {
	held := r.stream.heldAt(r.base)
	for n := r.g(4); n > 0; n-- {
		gap := r.g(0)
		need(gap < uint64(len(held)))
		r.note("gap", gap > 0)
		r.readDifference(held[gap])
		held = held[gap+1:]
	}
}

func (r *reading) readDifference(e *entity) {
	a := e.upTo(r.base)
	u := update{key: e.key, kind: e.kind, sample: sample{shape: a.shape, state: slices.Clone(a.state)}}
	flagged := !r.note("mode 0", !r.flag())
	var b sample
	if flagged && r.note("mode 1 1", r.flag()) {
		u.timing = r.readTiming()
	} else {
		r.note("mode 1 0", flagged)
		b = e.upTo(a.seq - max(1, (r.seq-a.seq)/2))
		if r.schema.mistake == departureIsNoBaseline && b.shape == 0 {
			b = e.upTo(b.seq - 1)
		}
		need(b.shape == a.shape && r.tick-b.tick < r.history)
		r.note("distant second baseline", b.seq < e.upTo(a.seq-1).seq)
	}
	for i, l := range e.kind.lanes {
		c := &u.state[i]
		switch {
		case r.note("hidden lane", !l.shown(a.shape)):
		case l.smooth && b.state != nil && b.state[i] != *c:
			age := r.tick - a.tick
			ratio := age * 65536 / (a.tick - b.tick)
			step := signed(c.n-b.state[i].n, l.width())
			r.note("fractional ratio", ratio%65536 != 0)
			r.note("falling lane", step < 0)
			r.note("wrapping lane", step != c.n-b.state[i].n)
			scaled := step*ratio + 32768
			if r.schema.mistake == guessOverflows {
				scaled = signed(scaled, 32)
			}
			c.n += scaled>>16 + toSigned(r.g(length(age)-1))
		case !flagged || !r.flag():
		case r.note("changed string", l.text) || l.width() <= 4:
			r.note("changed 4-bit lane", !l.text && l.width() == 4)
			*c = l.read(&r.source)
		default:
			r.note("changed 5-bit lane", l.width() == 5)
			r.note("changed 32-bit lane", l.width() == 32)
			r.note("changed reference", l.ref)
			c.n += toSigned(r.g(l.width()/4) + 1)
		}
		c.n &= 1<<l.width() - 1
		need(c.n <= l.max)
	}
	r.updates = append(r.updates, u)
}

func (r *reading) readTiming() (m timing) {
	if r.flag() {
		m = timing{r.upTo(0, 64), r.upTo(0, 64)}
	}
	r.note("hold", m.hold > 0)
	r.note("jump", m.jump > 0)
	return m
}

func (r *reading) readKeyed() {
	var last key
	for n := r.g(0); n > 0; n-- {
		u := update{key: key{last.index + r.upTo(4, 1<<24-1-last.index), r.upTo(0, 65535)}}
		need(u.key.order() > last.order() && !slices.ContainsFunc(r.updates, func(o update) bool { return o.key == u.key }))
		r.note("later generation", u.key.generation > 0)
		last = u.key
		known := r.stream.entities[u.key]
		held := known != nil && known.newest().shape != 0
		if r.flag() {
			u.leaves = []string{"out of view", "destroyed"}[r.u(1)]
			r.note(u.leaves, held)
			if r.note("ignored departure", !held) {
				continue
			}
		} else {
			u.kind, u.shape = r.pick(r.schema.kinds), bitNear
			need(known == nil || known.kind == u.kind)
			if !r.note("plain shape", !r.flag()) {
				u.shape = r.u(5 + u.kind.refs)
			}
			need(u.shape&(bitNear|bitSubscribed) != 0)
			for bit, name := range []string{"near", "subscribed", "followed", "owned", "grouped", "first reference", "second reference"} {
				r.note(name, u.shape>>bit&1 == 1)
			}
			r.note("whole again", held)
			u.timing = r.readTiming()
			u.state = u.kind.read(&r.source, u.shape)
		}
		r.updates = append(r.updates, u)
	}
}

func (r *reading) pick(records []*record) *record {
	need(len(records) > 0)
	i := r.u(length(int64(len(records) - 1)))
	need(i < int64(len(records)))
	return records[i]
}

func (r *reading) readEvents() {
	for r.flag() {
		need(len(r.events) < 512)
		e := event{record: r.pick(r.schema.events), id: -1}
		if !r.note("unreliable event", !e.reliable) {
			e.id = r.u(8)
			_, waiting := r.stream.waiting[e.id]
			need(!waiting && !slices.ContainsFunc(r.events, func(o event) bool { return o.id == e.id }))
		}
		e.state = e.read(&r.source, 0)
		for _, f := range e.fields {
			if f.ref && !r.note("event naming nothing", !r.flag()) {
				r.note("event naming an entity", true)
				e.state[f.first].n, e.state[f.first+1].n = r.u(24), r.u(16)
			}
		}
		r.events = append(r.events, e)
	}
}

func (r *reading) readCrowds() {
	if r.replacesTheCrowds = r.flag(); !r.replacesTheCrowds {
		return
	}
	for range r.u(8) {
		r.crowds = append(r.crowds, formatCrowd(r.coordinate(1), r.coordinate(3), int(r.upTo(0, 1<<24-1))+1))
	}
	r.note("crowds", len(r.crowds) > 0)
	r.note("crowds cleared", len(r.crowds) == 0)
}

func (r *reading) coordinate(axis int) float32 {
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, k := range r.schema.kinds {
		for _, f := range k.fields {
			if f.axis == axis {
				lo, hi = min(lo, f.args[0]), max(hi, f.args[1])
			}
		}
	}
	if lo > hi {
		lo, hi = 0, 0
	}
	return float32(lo + (hi-lo)*float64(r.u(16))/65535)
}
