package view

import (
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/wire"
)

// update is one entity's news, encoded and waiting for a place in the packet. While
// there is room for everything, it may stand for a run of neighbours instead.
type update struct {
	body   uint64 // its bits if packed, or else where they start in the arena
	size   uint32 // of the body, in bits
	entry  uint32 // its place in the ledger's entries
	id     uint32 // its rank among the entities held at the base, or if keyed its index
	count  uint8  // entities; the body of a run includes the gaps inside it
	kind   uint8
	form   form
	copies uint8 // of the same news already in flight
}

type form uint8

const (
	formPacked form = iota
	formDifference
	formRun
	formWhole // this and later forms are keyed
	formDeparture
)

func (u *update) keyed() bool { return u.form >= formWhole }

// alone returns an update's size when no neighbour shortens its id.
func (u *update) alone() codec.Bits {
	var first tally
	return first.add(u)
}

// none is the place of no update.
const none = -1

// Batch is the updates for one packet.
type Batch struct {
	updates  []update // in order of key
	size     tally    // of the updates
	followed int      // the followed entity's place in updates, or none
	synced   bool     // the client has the followed entity's present state without them
	spent    []uint32 // places of the entries that the client can no longer hold
	stuck    bool     // a departure has been tried maxTries times
	runs     bool     // it was collected on the steady path, where no entry waits
	loss     float64  // that it was collected for

	arena  wire.Writer // bodies too long to hold in an update
	memory []byte      // the arena's bytes, once it is complete
	keyed  []uint32    // for Write
}

func (b *Batch) begin() {
	b.updates, b.spent, b.followed, b.synced = b.updates[:0], b.spent[:0], none, false
	b.stuck = false
	b.arena.Reset(b.memory[:0])
}

func (b *Batch) end() {
	b.memory = b.arena.Bytes()
	var size tally
	for i := range b.updates {
		size.add(&b.updates[i])
	}
	b.size = size
}

// endBody gives an update the body that began at the given bit of the arena.
func (b *Batch) endBody(u *update, from int, f form) {
	u.body, u.size, u.form = uint64(from), uint32(b.arena.Len()-from), f
}

// Empty reports whether there is no update.
func (b *Batch) Empty() bool { return len(b.updates) == 0 }

// Bits returns the size of the two lists.
func (b *Batch) Bits() codec.Bits { return b.size.lists() }

// Write writes both lists, and whether they leave the followed entity exact.
func (b *Batch) Write(w *wire.Writer) {
	b.keyed = b.keyed[:0]
	codec.WriteRankedCount(w, b.size.ranked)
	var next uint32
	for i := range b.updates {
		switch u := &b.updates[i]; {
		case u.keyed():
			b.keyed = append(b.keyed, uint32(i))
		case u.id == next && u.form == formPacked:
			codec.WriteAdjacent(w, u.body, u.size)
			next++
		default:
			codec.WriteGap(w, u.id-next)
			b.writeBody(w, u)
			next = u.id + uint32(u.count)
		}
	}
	codec.WriteKeyedCount(w, b.size.keyed)
	var last uint32
	for _, i := range b.keyed {
		u := &b.updates[i]
		codec.WriteIndexStep(w, u.id-last)
		b.writeBody(w, u)
		last = u.id
	}
	w.Bool(b.synced || b.followed != none)
}

func (b *Batch) writeBody(w *wire.Writer, u *update) {
	if u.form == formPacked {
		w.Bits(u.body, int(u.size))
	} else {
		w.Copy(b.memory, int(u.body), int(u.size))
	}
}

// tally adds up updates, which it must be given in order of key.
type tally struct {
	ranked, keyed       int // entities
	nextRank, lastIndex uint32
	updates             codec.Bits // their ids and bodies
}

// add returns the update's size, with its id.
func (t *tally) add(u *update) codec.Bits {
	size := codec.Bits(u.size)
	if u.keyed() {
		size += codec.IndexStepBits(u.id - t.lastIndex)
		t.keyed, t.lastIndex = t.keyed+1, u.id
	} else {
		size += codec.GapBits(u.id - t.nextRank)
		t.ranked, t.nextRank = t.ranked+int(u.count), u.id+uint32(u.count)
	}
	t.updates += size
	return size
}

func (t *tally) counts() codec.Bits { return codec.CountBits(t.ranked, t.keyed) }

func (t *tally) lists() codec.Bits { return t.updates + t.counts() }
