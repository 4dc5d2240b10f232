package replicate

import (
	"math/bits"
	"slices"
)

// entry is an entity that is in a viewer's view, or that its client may still
// hold. Every tick reads every entry, so what is seldom needed is in a record.
type entry struct {
	index      uint32
	record     uint32 // its place in the viewer's records
	generation uint16
	shape      shape  // zero once out of view
	start      uint16 // while running: the low bits of the run's first packet
	kind       uint8
	gait       gait
}

func (n *entry) key() Key { return newKey(n.index, n.generation) }

// record keeps no state of an entity, only which packets mentioned it: their
// ticks lead to the states in the shared ring.
type record struct {
	sent      uint64 // mask of the packets that mentioned it
	gone      uint64 // mask of those that said it had left
	settled   uint64 // the tick of the state the client held before all those, or 0
	since     uint64 // the tick from which it has had this shape
	wait      uint32 // ticks for which it has had news that did not fit
	destroyed bool
}

// retire frees the mask bit of the next packet from its use a window ago.
func (r *record) retire(s *stream) {
	next := s.seq + 1
	slot := slotOf(next)
	if r.sent&s.arrived&slot != 0 {
		r.settled = s.ticks[next%window]
		if r.gone&slot != 0 {
			r.settled = 0
		}
	}
	r.sent &^= slot
	r.gone &^= slot
}

// heldAfter returns the tick of the state that a client holds if it applies just
// the packets in the mask, or 0 if it does not hold the entity.
func (r *record) heldAfter(s *stream, packets uint64) uint64 {
	mentions := s.byAge(r.sent & packets)
	if mentions == 0 {
		return r.settled
	}
	age := bits.LeadingZeros64(mentions)
	if r.gone&slotOf(s.seq-uint64(age)) != 0 {
		return 0
	}
	return s.tickAt(age)
}

// olderAge returns how many packets ago the second baseline was sent, or a window or more.
func (r *record) olderAge(s *stream) int {
	mentions := s.byAge(r.sent & s.arrived)
	age := bits.LeadingZeros64(mentions)
	age += int(olderGap(uint64(age + 1)))
	return age + bits.LeadingZeros64(mentions<<age)
}

// older returns the tick of the second baseline, or 0. It may be a departure's.
func (r *record) older(s *stream) uint64 {
	if age := r.olderAge(s); age < window {
		return s.tickAt(age)
	}
	return 0
}

// present reports whether the client holds the entity whichever packets arrive.
func (r *record) present(s *stream) bool {
	return r.heldAfter(s, s.arrived) != 0 && r.gone&s.flying == 0
}

// lookUp returns what the viewer knows of an entity, without changing anything.
func (v *Viewer) lookUp(key Key) (sh shape, r record, ok bool) {
	i, ok := search(v.entries, key, (*entry).key)
	if !ok {
		return 0, r, false
	}
	n := &v.entries[i]
	r = v.records[n.record]
	n.catchUp(&r, &v.stream)
	return n.shape, r, true
}

// shapeOf returns zero for an entity out of view.
func (v *Viewer) shapeOf(key Key) shape {
	if i, found := search(v.entries, key, (*entry).key); found {
		return v.entries[i].shape
	}
	return 0
}

// reserve makes room for more entries, and half as many again as there will be,
// so that a view whose size wanders does not keep allocating.
func (v *Viewer) reserve(more int) {
	if need := len(v.entries) + more; need > min(cap(v.entries), cap(v.records)) {
		size := need + need/2 + 32
		v.entries = slices.Grow(v.entries, size-len(v.entries))
		v.records = slices.Grow(v.records, size-len(v.records))
		v.freeRecords = slices.Grow(v.freeRecords, size-len(v.freeRecords))
	}
}

func (v *Viewer) newRecord() uint32 {
	r := record{since: v.server.tick}
	n := len(v.freeRecords)
	if n == 0 {
		v.records = append(v.records, r)
		return uint32(len(v.records) - 1)
	}
	i := v.freeRecords[n-1]
	v.records[i], v.freeRecords = r, v.freeRecords[:n-1]
	return i
}
