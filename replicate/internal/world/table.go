package world

import (
	"slices"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Table holds every entity of one kind: the state set for the next tick, the
// present one, and a history that all viewers share.
type Table struct {
	*schema.Layout
	free sliceutil.FreeList[uint32]

	// These go by row.
	rows        sliceutil.Paged[row]
	states      slab
	collections sliceutil.Paged[collections] // empty if the kind has none
	// Where not every field is public, changes are also logged for each class, so that
	// a hidden one has no effect on anybody else's packets. Otherwise it is nil.
	logs []sliceutil.Paged[changeLog]

	history history
	effects []uint32 // by word of a state: a bit for its class, and movesIt
}

// movesIt marks the words of smooth public lanes.
const movesIt = 1 << 31

type row struct {
	changes changeLog // of any field
	jumps   changeLog
	born    schema.Tick
}

type collections struct{ staged, current schema.Collections }

// The layers of a table's states.
const (
	stagedLayer  = iota
	settledLayer // the present state of an entity with no slot in the history
	stateLayers
)

func newTable(l *schema.Layout, depth int) *Table {
	t := &Table{Layout: l, states: newSlab(l.Width, stateLayers), history: newHistory(l.Width, depth)}
	if len(l.Classes) > 1 {
		t.logs = make([]sliceutil.Paged[changeLog], len(l.Classes))
	}
	t.effects = make([]uint32, l.Width)
	for _, n := range l.Lanes {
		for i := range n.Of(t.effects) {
			n.Of(t.effects)[i] = 1 << n.Class
		}
		if n.Class == 0 && n.Smooth {
			t.effects[n.Word] |= movesIt
		}
	}
	return t
}

func (t *Table) addRow(state []uint32) uint32 {
	r, ok := t.free.Take()
	if !ok {
		r = t.states.addRow()
		t.rows.Append(row{})
		for class := range t.logs {
			t.logs[class].Append(changeLog{})
		}
		if len(t.Collections) > 0 {
			t.collections.Append(collections{})
		}
	}
	t.stage(r, state)
	return r
}

func (t *Table) removeRow(e *Entity) {
	*t.rows.At(e.row) = row{}
	for class := range t.logs {
		*t.logs[class].At(e.row) = changeLog{}
	}
	if len(t.Collections) > 0 {
		*t.collections.At(e.row) = collections{}
	}
	if e.slot != noSlot {
		t.history.release(e.slot)
	}
	t.free.Put(e.row)
}

func (t *Table) staged(e *Entity) []uint32 { return t.states.at(e.row, stagedLayer) }

func (t *Table) settled(e *Entity) []uint32 { return t.states.at(e.row, settledLayer) }

// stage takes a row's next state, and reports whether that differs.
func (t *Table) stage(r uint32, state []uint32) bool {
	var differ uint32
	staged := t.states.at(r, stagedLayer)
	for i, word := range state[:len(staged)] {
		differ |= staged[i] ^ word
		staged[i] = word
	}
	return differ != 0
}

// commit makes the staged state the current one, and reports whether any public
// field changed and whether a smooth one did.
func (t *Table) commit(e *Entity, index uint32, next []uint32, tick schema.Tick) (public, moved bool) {
	row, current := t.rows.At(e.row), t.Current(e)
	var changed uint // a bit for each class
	if len(t.Collections) > 0 {
		changed = t.commitCollections(e.row)
	}
	if row.born == 0 {
		changed, moved, row.born = t.allClasses(), true, tick
		copy(current, next)
	} else if lanes, smooth := t.compare(next, current); lanes != 0 {
		changed, moved = changed|lanes, smooth
		if e.slot == noSlot {
			e.slot = t.history.admit(index, current)
			current = t.Current(e)
		}
		copy(current, next)
	}
	if changed == 0 {
		return false, false
	}
	row.changes.note(tick)
	for class := range t.logs {
		if changed>>class&1 != 0 {
			t.logs[class].At(e.row).note(tick)
		}
	}
	return changed&1 != 0, moved
}

func (t *Table) allClasses() uint { return 1<<len(t.Classes) - 1 }

// compare returns the classes in which two states differ, and whether a smooth
// public lane does.
func (t *Table) compare(a, b []uint32) (classes uint, moved bool) {
	var effects uint32
	a, b = a[:len(t.effects)], b[:len(t.effects)]
	for i, effect := range t.effects {
		if a[i] == b[i] {
			effect = 0
		}
		effects |= effect
	}
	return uint(effects &^ movesIt), effects&movesIt != 0
}

// commitCollections returns the classes in which one has changed.
func (t *Table) commitCollections(r uint32) (classes uint) {
	c := t.collections.At(r)
	for i, f := range t.Collections {
		if c.staged.At(i) != c.current.At(i) {
			classes |= 1 << slices.Index(t.Classes, f.Need)
		}
	}
	c.current = c.staged
	return classes
}

// advance begins a tick, and takes from the history some of the entities that
// have not changed within it.
func (t *Table) advance(entities *sliceutil.Paged[Entity], tick schema.Tick) {
	h := &t.history
	h.advance()
	for range h.sweepShare() {
		index := h.sweep()
		if e := entities.At(index); index != 0 && tick-t.rows.At(e.row).changes.last > h.depth() {
			copy(t.settled(e), t.Current(e))
			h.release(e.slot)
			e.slot = noSlot
		}
	}
}

func (t *Table) publicLog(r uint32) *changeLog {
	if t.logs == nil {
		return &t.rows.At(r).changes
	}
	return t.logs[0].At(r)
}
