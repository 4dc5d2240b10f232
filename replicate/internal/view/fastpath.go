package view

import (
	"math"
	"math/bits"

	"github.com/earshot-go/earshot/replicate/internal/batch"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/deltacache"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// path says whether an entry can be handled without its record. Most of a view is
// either still or changing on every tick, and both fast paths give the same bits
// as the full one.
type path uint8

const (
	pathFull path = iota // classified on every tick
	pathIdle             // acknowledged, and in none of the last window of packets
	// pathSteady is in every packet since entry.start. Its record is not kept up
	// meanwhile, so it loses the mentions that leave the window.
	pathSteady
)

// maxRun is the most entities in one update.
const maxRun = 64

// plain reports whether the viewer sees just the entity's public fields, and will
// until the entity is reassigned or its reason changes.
func (n *entry) plain(e *world.Entity) bool {
	return n.shape <= schema.Reasons && !e.VisibilityVaries()
}

// catchUp writes the packets of a steady run into a record.
func (n *entry) catchUp(r *record, st *conn.Stream) {
	if n.path == pathSteady {
		length := uint16(st.Last()) - n.start + 1
		r.sent |= conn.PacketSet(bits.RotateLeft64(^(math.MaxUint64 >> length), int(st.Next()%codec.Window)))
	}
}

// trySteady puts an entry that is going into the next packet on the steady path,
// if it may. It may not after a long gap, where a rewind would need the mention
// before it.
func (n *entry) trySteady(r *record, st *conn.Stream) {
	mentions := st.ByAge(r.sent)
	length := (^mentions).Newest()
	for _, shift := range [...]int{1, 2, 4} {
		mentions |= mentions >> shift // closes gaps of up to seven packets
	}
	unbroken := ^mentions&(^mentions+1) == 0
	if unbroken && length > 0 && r.gone == 0 && st.TickAt(length-1) >= r.since {
		n.path, n.start = pathSteady, uint16(st.SeqAt(length-1))
	}
}

// skipIdle returns how many of the first entries are idle, and have had nothing
// happen to them since the given tick.
func skipIdle(entries []entry, w *world.World, tick schema.Tick) int {
	for i := range entries {
		if n := &entries[i]; n.path != pathIdle || w.Entity(n.index).Dirty() > tick {
			return i
		}
	}
	return len(entries)
}

// steadyBaselines describes the baselines of an entity that has been in every packet.
type steadyBaselines struct {
	packer deltacache.Packer // its ages are zero if the steady path is closed for this packet
	oldest uint16            // the low bits of the oldest one's packet
}

func (e *encoder) steadyBaselines() steadyBaselines {
	st, now := e.stream, e.world.Tick()
	arrived, newest := st.ByAge(st.Arrived()), st.TickOf(st.Base())
	var ages deltacache.Ages
	var age conn.Age
	if e.second != nil {
		var found baselines
		if found, age = findBaselines(st, arrived, newest, now, e.history); found.b != 0 {
			ages = deltacache.Format2(found.ages(now))
		}
	} else if age = olderAge(arrived); age < conn.NoAge-1 && now-st.TickAt(age) < e.history {
		ages = deltacache.Format1(now-newest, now-st.TickAt(age))
	}
	if ages == 0 {
		return steadyBaselines{}
	}
	return steadyBaselines{*e.scratch.packers.For(&e.shared.cache, ages), uint16(st.SeqAt(age))}
}

// gather finds the first entries that are steady and of one kind, and puts their
// differences in run, or if those are not cached, their indices. A run that began
// after the older baseline does not count, nor, harmlessly, one of 32,768 packets,
// so its length fits 16 bits.
func (b *steadyBaselines) gather(run *[maxRun]codec.Packed, entries []entry, kind uint8) int {
	entries = entries[:min(len(entries), maxRun)]
	cached, older := b.packer.Column(), b.oldest
	for i := range entries {
		n := &entries[i]
		if n.path != pathSteady || n.kind != kind || int16(older-n.start) < 0 {
			return i
		}
		run[i%maxRun] = cached.At(n.index)
	}
	return len(entries)
}

// encodeRun makes one update of as many of the first entries as stay steady, and
// returns how many those are.
func (e *encoder) encodeRun(entries []entry, b *steadyBaselines, u batch.Update) int {
	s := e.scratch
	run := s.run[:b.gather(&s.run, entries, u.Kind)]
	for i, cached := 0, b.packer.Column(); !cached.Filled() && i < len(run); i++ {
		run[i] = e.shared.cache.Get(&b.packer, uint32(run[i]))
		if run[i] == 0 {
			break
		}
	}
	from := s.Batch.Arena.Len()
	count := codec.WriteRun(&s.Batch.Arena, run)
	if count > 0 {
		u.Count = uint8(count)
		s.Batch.EndBody(&u, from+codec.NoGapBits, batch.Run) // the first gap is written with the update
		s.Batch.Updates = append(s.Batch.Updates, u)
		s.usage.Add(b.packer.Ages, count)
	}
	return count
}
