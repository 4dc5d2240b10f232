package view

import (
	"math"
	"math/bits"

	"github.com/earshot-go/earshot/internal/sliceutil"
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
// as the full one. Loops that avoid branches compute with the paths' numbers.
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

// steadyBaselines describes the baselines of an entity that has been in every packet.
type steadyBaselines struct {
	packer deltacache.Packer // its ages are zero if the steady path is closed for this packet
	oldest uint16            // the low bits of the oldest one's packet
}

func (e *encoder) steadyBaselines() steadyBaselines {
	st, now := e.stream, e.world.Tick()
	newest := st.TickOf(st.Base())
	if e.second != nil {
		if found, oldest := mention.FindBaselines(st, st.Arrived(), newest, now, e.history); found.B != 0 {
			return e.newSteady(deltacache.Format2(found.A, found.B, found.C), oldest)
		}
	} else if age := mention.OlderAge(st.ByAge(st.Arrived())); age < conn.NoAge-1 && now-st.TickAt(age) < e.history {
		return e.newSteady(deltacache.Format1(now-newest, now-st.TickAt(age)), st.SeqAt(age))
	}
	return steadyBaselines{}
}

func (e *encoder) newSteady(ages deltacache.Ages, oldest codec.Seq) steadyBaselines {
	if ages == 0 {
		return steadyBaselines{}
	}
	return steadyBaselines{*e.scratch.packers.For(&e.shared.cache, ages), uint16(oldest)}
}

// findDifferences gives each steady entry its difference, each that is still idle
// [codec.Skip], and the rest zero. A steady run that began after the older baseline does
// not count, nor, harmlessly, one of 32,768 packets, so its length fits 16 bits.
func (c *collector) findDifferences() []codec.Packed {
	s, entries := c.scratch, c.ledger.entries
	s.differences, s.indices = sliceutil.Resized(s.differences, len(entries)), sliceutil.Resized(s.indices, len(entries))
	others := c.steady.lookUp(s.differences, s.indices, entries)
	s.packers.Complete(&c.shared.cache, &c.steady.packer, s.differences)
	s.prefetched = c.prefetchOthers(s.differences, s.indices[:others])
	return s.differences
}

// lookUp gives the steady entries what [deltacache.At] does, and lists and counts the
// places of the others. It has no branch that would be mispredicted.
func (b *steadyBaselines) lookUp(found []codec.Packed, others []uint32, entries []entry) (count int) {
	packed, places := b.packer.Column()
	found, oldest := found[:len(entries)], b.oldest
	for i := range entries {
		n := &entries[i]
		steady := int64(n.path / pathSteady)
		found[i] = deltacache.At(packed, places, n.index) & codec.Packed(-steady&^(int64(int16(oldest-n.start))>>63))
		others[count] = uint32(i)
		count += int(1 - steady)
	}
	return count
}

// encodeRun makes one update of as many of the first entries as are idle, or have
// differences and are of the first one's kind. It returns how many those are.
func (c *collector) encodeRun(entries []entry, run []codec.Packed, u *batch.Update) int {
	run = run[:min(len(run), maxRun)]
	for i := 0; len(c.shared.catalog.Kinds) > 1 && i < len(run); i++ {
		if run[i] == 0 || entries[i].kind != u.Kind && run[i] != codec.Skip {
			run = run[:i]
		}
	}
	count, span := c.batch.AddRun(u, run)
	c.scratch.usage.Add(c.steady.packer.Ages, count)
	return span
}
