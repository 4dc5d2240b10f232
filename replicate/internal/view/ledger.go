package view

import (
	"slices"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/interest"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// entry is an entity that is in a viewer's view, or that its client may still
// hold. Every tick reads every entry, so what is seldom needed is in a record.
type entry struct {
	index      uint32
	record     uint32 // its place in the ledger's records
	generation uint16
	shape      schema.Shape // zero once out of view
	start      uint16       // on the steady path: the low bits of the run's first packet
	kind       uint8
	path       path
}

func (n *entry) key() schema.Key { return schema.NewKey(n.index, n.generation) }

// ledger is what one client has been told.
type ledger struct {
	stream  *conn.Stream
	entries []entry  // in order of key
	records []record // each is one entry's, or free
	free    sliceutil.FreeList[uint32]
}

func (l *ledger) reset() {
	l.entries, l.records = l.entries[:0], l.records[:0]
	l.free.Clear()
}

func (l *ledger) recordAt(entry uint32) *record { return &l.records[l.entries[entry].record] }

func (l *ledger) find(key schema.Key) (place int, found bool) {
	return sliceutil.Search(l.entries, key, (*entry).key)
}

// lookUp returns what is known of an entity, without changing anything.
func (l *ledger) lookUp(key schema.Key) (sh schema.Shape, r record, ok bool) {
	i, ok := l.find(key)
	if !ok {
		return 0, r, false
	}
	n := &l.entries[i]
	return n.shape, l.recordOf(n), true
}

// recordOf returns a copy of an entry's record, up to date.
func (l *ledger) recordOf(n *entry) record {
	r := l.records[n.record]
	n.catchUp(&r, l.stream)
	return r
}

// ShapeOf returns zero for an entity out of view.
func (l *ledger) ShapeOf(key schema.Key) schema.Shape {
	if i, found := l.find(key); found {
		return l.entries[i].shape
	}
	return 0
}

// parentPresent reports whether a live entity has no parent that it must wait for.
func (l *ledger) parentPresent(w *world.World, index uint32) bool {
	parent := w.Parent(index)
	if parent == 0 {
		return true
	}
	sh, r, _ := l.lookUp(parent)
	return sh != 0 && r.Present(l.stream) && !r.orphan
}

// open takes an entry off any fast path, and returns its record, up to date.
func (l *ledger) open(n *entry) *record {
	r := &l.records[n.record]
	n.catchUp(r, l.stream)
	n.path = pathFull
	return r
}

// match gives every marked entity an entry that says why it is in view, takes the
// rest out of view, and leaves no mark behind. It uses buf, and returns it.
func (l *ledger) match(w *world.World, m *interest.Marks, buf []entry) []entry {
	fresh := len(m.Indices) - l.matchKnown(w, m.Reasons)
	entered := m.Indices[:0]
	for i := 0; len(entered) < fresh; i++ {
		if index := m.Indices[i]; m.Reasons[index] != 0 {
			entered = append(entered, index)
		}
	}
	slices.Sort(entered)
	l.reserve(len(entered))
	added := buf[:0]
	for _, index := range entered {
		added = append(added, entry{
			index: index, generation: w.Generations()[index], kind: w.Entity(index).Kind(),
			shape: schema.Shape(m.Reasons[index]), record: l.newRecord(w.Tick()),
		})
		m.Reasons[index] = 0
	}
	l.entries = sliceutil.Merge(l.entries, added, (*entry).key)
	return added
}

// matchKnown moves marks into the entries that exist, and returns how many.
func (l *ledger) matchKnown(w *world.World, reasons []uint8) (matched int) {
	entries, generations := l.entries, w.Generations()
	for i := 0; ; i++ {
		skipped, inView := skipUnchanged(entries[i:], reasons, generations)
		i, matched = i+skipped, matched+inView
		if i == len(entries) {
			return matched
		}
		n := &entries[i]
		r := l.open(n)
		n.shape = 0
		if generations[n.index] == n.generation && reasons[n.index] != 0 {
			n.shape, reasons[n.index] = schema.Shape(reasons[n.index]), 0
			matched++
		}
		r.since, r.tries, r.destroyed = w.Tick(), 0, n.shape == 0 && !w.Live(n.key())
	}
}

// skipUnchanged passes over the first entries for as long as their marks say what
// they said before, and clears those marks. It counts them, and those in view.
func skipUnchanged(entries []entry, reasons []uint8, generations []uint16) (skipped, inView int) {
	reasons = reasons[:len(generations)]
	for i := range entries {
		n := &entries[i]
		if n.shape == 0 && (reasons[n.index] == 0 || generations[n.index] != n.generation) {
			inView--
			continue
		}
		if schema.Shape(reasons[n.index]) != n.shape&schema.Sighting || generations[n.index] != n.generation {
			return i, inView + i
		}
		reasons[n.index] = 0
	}
	return len(entries), inView + len(entries)
}

// reserve makes room for more entries, and half as many again as there will be,
// so that a view whose size wanders does not keep allocating.
func (l *ledger) reserve(more int) {
	if need := len(l.entries) + more; need > min(cap(l.entries), cap(l.records)) {
		size := need + need/2 + 32
		l.entries = slices.Grow(l.entries, size-len(l.entries))
		l.records = slices.Grow(l.records, size-len(l.records))
		l.free.Reserve(size)
	}
}

func (l *ledger) newRecord(since schema.Tick) uint32 {
	if i, ok := l.free.Take(); ok {
		l.records[i] = record{since: since}
		return i
	}
	l.records = append(l.records, record{since: since})
	return uint32(len(l.records) - 1)
}

// drop forgets the entries at the given places, which are in order.
func (l *ledger) drop(places []uint32) {
	for n, i := range places {
		end := uint32(len(l.entries))
		if n+1 < len(places) {
			end = places[n+1]
		}
		l.free.Put(l.entries[i].record)
		copy(l.entries[i-uint32(n):], l.entries[i+1:end])
	}
	l.entries = l.entries[:len(l.entries)-len(places)]
}
