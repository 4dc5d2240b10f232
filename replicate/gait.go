package replicate

import (
	"math"
	"math/bits"

	"github.com/earshot-go/earshot/wire"
)

// gait says whether an entry can take a short cut past its record. Most of a view
// is either still or changing on every tick, and both short cuts give the same
// bits as examining the entity would.
type gait uint8

const (
	walking gait = iota // examined on every tick
	idle                // acknowledged, and in none of the last window of packets
	// running is in every packet since entry.start. Its record is not kept up
	// meanwhile, so it loses the mentions that leave the window.
	running
)

// plain reports whether the viewer sees just the entity's public fields, and will
// until the entity is reassigned or its reason changes.
func (n *entry) plain(e *entity) bool { return n.shape <= shapeReasons && e.flags&isFickle == 0 }

// walk ends any short cut, and returns the entry's record, up to date.
func (v *Viewer) walk(n *entry) *record {
	r := &v.records[n.record]
	n.catchUp(r, &v.stream)
	n.gait = walking
	return r
}

// catchUp writes the packets of a run into a record.
func (n *entry) catchUp(r *record, st *stream) {
	if n.gait == running {
		length := uint16(st.seq) - n.start + 1
		r.sent |= bits.RotateLeft64(^(math.MaxUint64 >> length), int((st.seq+1)%window))
	}
}

// startRunning does so if it may, for an entry that is going into the next packet.
// It may not after a long gap, where a rewind would need the mention before it.
func (n *entry) startRunning(r *record, st *stream) {
	mentions := st.byAge(r.sent)
	length := bits.LeadingZeros64(^mentions)
	for _, shift := range [...]int{1, 2, 4} {
		mentions |= mentions >> shift // closes gaps of up to seven packets
	}
	unbroken := ^mentions&(^mentions+1) == 0
	if unbroken && length > 0 && r.gone == 0 && st.tickAt(length-1) >= r.since {
		n.gait, n.start = running, uint16(st.seq)-uint16(length-1)
	}
}

// pace describes the baselines of an entity that has been in every packet.
type pace struct {
	ages  ages // zero if there are to be no runs
	line  slope
	sheet []memo // or nil
	older uint16 // the low bits of the older one's packet
}

func (v *Viewer) pace(runs bool) pace {
	s, st := v.server, &v.stream
	everywhere := record{sent: math.MaxUint64}
	age := everywhere.olderAge(st)
	if !runs || age >= window-1 || s.tick-st.tickAt(age) >= uint64(s.cfg.History) {
		return pace{}
	}
	a := newAges(s.tick-st.ticks[st.base%window], s.tick-st.tickAt(age))
	return pace{a, a.slope(), s.sheets.sheet(a), uint16(st.seq) - uint16(age)}
}

// skipIdle returns how many of the first entries are idle, and have had nothing
// happen to them since the given tick.
func skipIdle(entries []entry, entities []entity, tick uint64) int {
	for i := range entries {
		if n := &entries[i]; n.gait != idle || entities[n.index].stirred > tick {
			return i
		}
	}
	return len(entries)
}

// encodeRun makes one update of as many of the first entries as are of one kind
// and keep running, and returns how many those are.
func (s *Server) encodeRun(b *bench, entries []entry, p *pace, u update) int {
	memos := b.run[:p.gather(&b.run, entries, u.kind)]
	if p.sheet == nil {
		for i, index := range memos {
			if memos[i] = s.steadyDifference(&s.entities[index], p.ages, p.line); memos[i] == 0 {
				break
			}
		}
	}
	from := b.arena.Len()
	count := writeRun(&b.arena, memos)
	if count > 0 {
		u.count = uint8(count)
		u.take(&b.arena, from+1, formRun) // the first gap is written with the update
		b.updates = append(b.updates, u)
		b.usage.add(p.ages, count)
	}
	return count
}

const maxRun = 64

// gather finds the first entries that are running, and puts their memos in run,
// or if there is no sheet, their indices. A run that began after the older baseline
// does not count, nor, harmlessly, one of 32,768 packets, so its length fits 16 bits.
func (p *pace) gather(run *[maxRun]memo, entries []entry, kind uint8) int {
	entries = entries[:min(len(entries), maxRun)]
	sheet, older := p.sheet, p.older
	for i := range entries {
		n := &entries[i]
		if n.gait != running || n.kind != kind || int16(older-n.start) < 0 {
			return i
		}
		m := memo(n.index)
		if int(n.index) < len(sheet) {
			m = sheet[n.index]
		}
		run[i%maxRun] = m
	}
	return len(entries)
}

// writeRun writes memos up to the first zero, each after the code for no gap, and
// returns how many.
func writeRun(w *wire.Writer, memos []memo) int {
	var pending uint64
	var size uint32
	for i, m := range memos {
		if m == 0 {
			memos = memos[:i]
			break
		}
		if size+m.size() >= 64 {
			w.Bits(pending, int(size))
			pending, size = 0, 0
		}
		pending |= (m.body()<<1 | 1) << (size & 63)
		size += m.size() + 1
	}
	w.Bits(pending, int(size))
	return len(memos)
}
