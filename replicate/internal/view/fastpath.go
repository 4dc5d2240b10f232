package view

import (
	"math"
	"math/bits"

	"github.com/earshot-go/earshot/replicate/internal/batch"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/deltacache"
	"github.com/earshot-go/earshot/replicate/internal/mention"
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
		r.Sent |= conn.PacketSet(bits.RotateLeft64(^(math.MaxUint64 >> length), int(st.Next()%codec.Window)))
	}
}

// trySteady puts an entry that is going into the next packet on the steady path,
// if it may. It may not after a long gap, where a rewind would need the mention
// before it.
func (n *entry) trySteady(r *record, st *conn.Stream) {
	mentions := st.ByAge(r.Sent)
	length := (^mentions).Newest()
	for _, shift := range [...]int{1, 2, 4} {
		mentions |= mentions >> shift // closes gaps of up to seven packets
	}
	unbroken := ^mentions&(^mentions+1) == 0
	if unbroken && length > 0 && r.Gone == 0 && st.TickAt(length-1) >= r.since {
		n.path, n.start = pathSteady, uint16(st.SeqAt(length-1))
	}
}

// stillIdle reports whether an entry is idle, and has had nothing happen to it since a tick.
func (n *entry) stillIdle(w *world.World, tick schema.Tick) bool {
	return n.path == pathIdle && w.Entity(n.index).Dirty() <= tick
}

// skipIdle returns how many of the first entries are still idle.
func skipIdle(entries []entry, w *world.World, tick schema.Tick) int {
	for i := range entries {
		if !entries[i].stillIdle(w, tick) {
			return i
		}
	}
	return len(entries)
}

// steadyBaselines describes the baselines of an entity that has been in every packet.
type steadyBaselines struct {
	packer deltacache.Packer // its ages are zero if the steady path is closed for this packet
	oldest uint16            // the low bits of the oldest one's packet
	ids    *codec.RunIDs
}

func (e *encoder) steadyBaselines() steadyBaselines {
	st, now := e.stream, e.world.Tick()
	newest := st.TickOf(st.Base())
	if e.second != nil {
		if found, oldest := mention.FindBaselines(st, st.Arrived(), newest, now, e.history); found.B != 0 {
			return e.newSteady(deltacache.Format2(found.A, found.B, found.C), oldest, &e.shared.runIDs2)
		}
	} else if age := mention.OlderAge(st.ByAge(st.Arrived())); age < conn.NoAge-1 && now-st.TickAt(age) < e.history {
		return e.newSteady(deltacache.Format1(now-newest, now-st.TickAt(age)), st.SeqAt(age), &e.shared.runIDs1)
	}
	return steadyBaselines{}
}

func (e *encoder) newSteady(ages deltacache.Ages, oldest codec.Seq, ids *codec.RunIDs) steadyBaselines {
	if ages == 0 {
		return steadyBaselines{}
	}
	return steadyBaselines{*e.scratch.packers.For(&e.shared.cache, ages), uint16(oldest), ids}
}

// gather finds the first entries that are idle, or steady and of one kind. It puts
// their differences in run, so far as those are cached. A steady run
// that began after the older baseline does not count, nor, harmlessly, one of 32,768
// packets, so its length fits 16 bits.
func (c *collector) gather(run *[maxRun]codec.Packed, entries []entry, kind uint8) int {
	entries = entries[:min(len(entries), maxRun)]
	packed, places := c.steady.packer.Column()
	older := c.steady.oldest
	for i := range entries {
		switch n := &entries[i]; {
		case n.path == pathSteady && n.kind == kind && int16(older-n.start) >= 0:
			run[i%maxRun] = deltacache.At(packed, places, n.index)
		case n.stillIdle(c.world, c.last):
			run[i%maxRun] = codec.Skip
		default:
			return i
		}
	}
	return len(entries)
}

// encodeRun makes one update of as many of the first entries as stay steady or idle,
// of which the first is steady. It returns how many those are.
func (c *collector) encodeRun(entries []entry, u *batch.Update) int {
	s, packer := c.scratch, &c.steady.packer
	run := s.run[:c.gather(&s.run, entries, u.Kind)]
	for i := 0; !packer.Filled() && i < len(run); i++ {
		if entries[i].path == pathSteady {
			if run[i] = c.shared.cache.Get(packer, entries[i].index); run[i] == 0 {
				break
			}
		}
	}
	from := s.Batch.Arena.Len()
	count, span := codec.WriteRun(&s.Batch.Arena, run, c.steady.ids)
	if count > 0 {
		s.Batch.Updates = append(s.Batch.Updates, *u) // before changing it, which would stall the copy
		u = &s.Batch.Updates[len(s.Batch.Updates)-1]
		u.Count, u.Skipped = uint8(count), uint8(span-count)
		s.Batch.EndBody(u, from+codec.NoGapBits, batch.Run) // the first gap is written with the update
		s.usage.Add(packer.Ages, count)
	}
	return span
}
