// Package batch holds the encoded updates for one packet. It measures them, cuts them
// down to the best that fit, writes them and counts them.
package batch

import (
	"slices"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/motion"
	"github.com/earshot-go/earshot/wire"
)

// Update is one entity's news, encoded and waiting for a place in the packet. While
// there is room for everything, it may stand for a run of neighbours instead.
type Update struct {
	Body    uint64 // its bits if packed, the tick that the client holds if deferred, or else where they start in the arena or among the runs
	Size    uint32 // of the body, in bits
	Entry   uint32 // its place in the ledger's entries
	ID      uint32 // its rank among the entities held at the base, or if keyed its index
	Count   uint8  // entities; the body of a run includes the gaps inside it
	Skipped uint8  // the entities in those gaps
	Kind    uint8
	Form    Form
	Copies  uint8 // of the same news already in flight
}

// Form says how an update is coded.
type Form uint8

// The forms.
const (
	Packed Form = iota
	Difference
	Flagged // a difference in format 2 whose id says so
	Run
	Deferred // it has no body yet
	Whole    // this and later forms are keyed
	Departure
)

func (u *Update) keyed() bool { return u.Form >= Whole }

func (u *Update) nextRank() uint32 { return u.ID + uint32(u.Count) + uint32(u.Skipped) }

// None is the place of no update.
const None = -1

// Batch is the updates for one packet.
type Batch struct {
	Updates   []Update // in order of key
	size      Tally    // of the updates
	Followed  int      // the followed entity's place in updates, or none
	predicted bool     // the client predicts some entity in view
	omitted   int      // updates that a shortlist has left out
	required  []uint32 // the entries whose updates it needs for those to be exact

	Arena  wire.Writer // bodies too long to hold in an update
	memory []byte      // the arena's bytes, once it is complete
	runs   []byte      // the bodies of runs, each after an id that is not used
	keyed  []uint32    // for Write
}

// The ranked ids for short gaps, in each format. They never change.
var (
	gapIDs    = codec.NewRunIDs(codec.WriteGap)
	motionIDs = codec.NewRunIDs(func(w *wire.Writer, gap uint32) { motion.WriteID(w, gap, false) })
)

func (b *Batch) ids() *codec.RunIDs {
	if b.size.motion {
		return &motionIDs
	}
	return &gapIDs
}

// Begin empties the batch, for format 2 if motion is set.
func (b *Batch) Begin(motion bool) {
	b.size, b.omitted = Tally{motion: motion}, 0
	b.Updates, b.Followed, b.predicted, b.required = b.Updates[:0], None, false, b.required[:0]
	b.Arena.Reset(b.memory[:0])
	b.runs = b.runs[:0]
}

// NewTally returns an empty tally for the batch's format.
func (b *Batch) NewTally() Tally { return Tally{motion: b.size.motion} }

// End follows the last update's body.
func (b *Batch) End() {
	b.memory = b.Arena.Bytes()
	size := b.NewTally()
	for i := range b.Updates {
		size.Add(&b.Updates[i])
	}
	b.size = size
}

// EndBody gives an update the body that began at the given bit of the arena.
func (b *Batch) EndBody(u *Update, from int, f Form) {
	u.Body, u.Size, u.Form = uint64(from), uint32(b.Arena.Len()-from), f
}

// AddRun adds an update like u for as much of a run as [codec.AppendRun] takes, if any.
// The run may not begin with a gap.
func (b *Batch) AddRun(u *Update, run []codec.Packed) (count, span int) {
	from := codec.BitsIn(len(b.runs))
	var size codec.Bits
	if b.runs, size, count, span = codec.AppendRun(b.runs, run, b.ids()); count > 0 {
		b.Updates = append(b.Updates, Update{
			Body: uint64(from + codec.NoGapBits), Size: uint32(size - codec.NoGapBits),
			Entry: u.Entry, ID: u.ID, Count: uint8(count), Skipped: uint8(span - count), Kind: u.Kind, Form: Run,
		})
	}
	return count, span
}

// Empty reports whether there is no update.
func (b *Batch) Empty() bool { return len(b.Updates) == 0 }

// Bits returns the size of the two lists.
func (b *Batch) Bits() codec.Bits { return b.size.Bits() }

// Write writes both lists, and whether they leave what the client predicts exact.
func (b *Batch) Write(w *wire.Writer) {
	b.keyed = b.keyed[:0]
	codec.WriteRankedCount(w, b.size.ranked)
	next, ids := uint32(0), b.ids()
	for i := range b.Updates {
		switch u := &b.Updates[i]; {
		case u.keyed():
			b.keyed = append(b.keyed, uint32(i))
		case u.Form == Packed && u.ID-next < uint32(len(ids)):
			ids.WriteAfter(w, u.ID-next, u.Body, u.Size)
			next = u.ID + 1
		default:
			b.writeGap(w, u, u.ID-next)
			b.writeBody(w, u)
			next = u.nextRank()
		}
	}
	codec.WriteKeyedCount(w, b.size.keyed)
	var last uint32
	for _, i := range b.keyed {
		u := &b.Updates[i]
		codec.WriteIndexStep(w, u.ID-last)
		b.writeBody(w, u)
		last = u.ID
	}
	w.Bool(b.synced())
}

// Require says that the client predicts an entry's entity, and whether that has changed.
func (b *Batch) Require(entry uint32, changed bool) {
	b.predicted = true
	if changed {
		b.required = append(b.required, entry)
	}
}

func (b *Batch) synced() bool {
	return b.predicted && !slices.ContainsFunc(b.required, func(entry uint32) bool {
		_, found := sliceutil.Search(b.Updates, entry, func(u *Update) uint32 { return u.Entry })
		return !found
	})
}

func (b *Batch) writeGap(w *wire.Writer, u *Update, gap uint32) {
	if b.size.motion {
		motion.WriteID(w, gap, u.Form == Flagged)
	} else {
		codec.WriteGap(w, gap)
	}
}

func (b *Batch) writeBody(w *wire.Writer, u *Update) {
	switch u.Form {
	case Packed:
		w.Bits(u.Body, int(u.Size))
	case Run:
		w.Copy(b.runs, int(u.Body), int(u.Size))
	default:
		w.Copy(b.memory, int(u.Body), int(u.Size))
	}
}

// Tally adds up updates, which it must be given in order of key.
type Tally struct {
	ranked, keyed       int // entities
	nextRank, lastIndex uint32
	updates             codec.Bits // their ids and bodies
	motion              bool       // ranked ids are those of format 2
}

func (t *Tally) gapBits(gap uint32, f Form) codec.Bits {
	if t.motion {
		return motion.IDBits(gap, f == Flagged)
	}
	return codec.GapBits(gap)
}

// Add returns the update's size, with its id.
func (t *Tally) Add(u *Update) codec.Bits {
	size := codec.Bits(u.Size)
	if u.keyed() {
		size += codec.IndexStepBits(u.ID - t.lastIndex)
		t.keyed, t.lastIndex = t.keyed+1, u.ID
	} else {
		size += t.gapBits(u.ID-t.nextRank, u.Form)
		t.ranked, t.nextRank = t.ranked+int(u.Count), u.nextRank()
	}
	t.updates += size
	return size
}

func (t *Tally) counts() codec.Bits { return codec.CountBits(t.ranked, t.keyed) }

// Bits returns the size of the two lists.
func (t *Tally) Bits() codec.Bits { return t.updates + t.counts() }

// FastUpdates counts the batch's entities that are in runs, and those packed singly.
func (b *Batch) FastUpdates() (steady, packed int) {
	for _, u := range b.Updates {
		switch u.Form {
		case Run:
			steady += int(u.Count)
		case Packed:
			packed++
		}
	}
	return steady, packed
}
