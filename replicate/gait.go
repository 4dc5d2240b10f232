package replicate

import (
	"math"
	"math/bits"
	"sync/atomic"
)

// gait says whether an entry can take a short cut past its record. Most of a view
// is either still or changing on every tick, and both short cuts give the same
// bits as examining the entity would.
type gait uint8

const (
	walking gait = iota // examined on every tick
	idle                // acknowledged, and in none of the last window of packets
	// running is in every packet since entry.start and in no earlier one that the
	// window remembers. Its record's masks are not kept up meanwhile.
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
		r.sent = bits.RotateLeft64(^(math.MaxUint64 >> length), int((st.seq+1)%window))
	}
}

// startRunning does so if it may, for an entry that is going into the next packet.
func (n *entry) startRunning(r *record, st *stream) {
	others := ^st.byAge(r.sent)
	length := bits.LeadingZeros64(others)
	if others == math.MaxUint64>>length && length > 0 && r.gone == 0 && st.tickAt(length-1) >= r.since {
		n.gait, n.start = running, uint16(st.seq)-uint16(length-1)
	}
}

// pace describes the baselines of an entity that has been in every packet.
type pace struct {
	memo  memo // their key; zero if there are to be no runs
	line  slope
	older uint16 // the low bits of the older one's packet
}

func (v *Viewer) pace(runs bool) pace {
	s, st := v.server, &v.stream
	everywhere := record{sent: math.MaxUint64}
	age := everywhere.olderAge(st)
	if !runs || age >= window-1 || s.tick-st.tickAt(age) >= uint64(s.cfg.History) {
		return pace{}
	}
	newer, older := s.tick-st.ticks[st.base%window], s.tick-st.tickAt(age)
	return pace{memoKey(newer, older), newSlope(newer, older), uint16(st.seq) - uint16(age)}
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
	entries = entries[:min(len(entries), math.MaxUint8)]
	from, count := b.arena.Len(), 0
	for ; count < len(entries); count++ {
		count += p.copyMemos(b, entries[count:], s.memos, u.kind)
		if count == len(entries) || !p.keptBy(&entries[count], u.kind) {
			break
		}
		m := s.steadyDifference(entries[count].index, p.memo, p.line, true)
		if m.size() == 0 {
			break
		}
		b.arena.Bits(m.body()<<1|1, int(m.size())+1)
	}
	if count > 0 {
		u.count = uint8(count)
		u.take(&b.arena, from+1, formRun) // the first gap is written with the update
		b.updates = append(b.updates, u)
	}
	return count
}

// keptBy fails when the run began after the older baseline, and harmlessly every
// 32,768 packets, which keeps its length within 16 bits.
func (p *pace) keptBy(n *entry, kind uint8) bool {
	return n.gait == running && n.kind == kind && int16(p.older-n.start) >= 0
}

// copyMemos writes the first entries for as long as another viewer has encoded
// them, each after the code for no gap, and returns how many.
func (p *pace) copyMemos(b *bench, entries []entry, memos []atomic.Uint64, kind uint8) int {
	var pending uint64
	var size uint32
	i := 0
	for ; i < len(entries) && p.keptBy(&entries[i], kind); i++ {
		m := memo(memos[entries[i].index].Load())
		if m.key() != p.memo || m.size() == 0 {
			break
		}
		if size+m.size() >= 64 {
			b.arena.Bits(pending, int(size))
			pending, size = 0, 0
		}
		pending |= (m.body()<<1 | 1) << (size & 63)
		size += m.size() + 1
	}
	b.arena.Bits(pending, int(size))
	return i
}
