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
	rows []row
	free sliceutil.FreeList[uint32]

	// These go by row. Settled is the present state of one with no slot in history.
	staged, settled []uint32
	collections     []collections // nil if the kind has none
	// Where not every field is public, changes are also logged for each class of
	// each row, so that a hidden one has no effect on anybody else's packets.
	logs []changeLog

	history history
}

type row struct {
	changes changeLog // of any field
	jumps   changeLog
	born    schema.Tick
}

type collections struct{ staged, current schema.Collections }

func newTable(l *schema.Layout, depth int) *Table {
	return &Table{Layout: l, history: newHistory(l.Width, depth)}
}

func (t *Table) addRow(state []uint32) uint32 {
	if r, ok := t.free.Take(); ok {
		t.stage(r, state)
		return r
	}
	t.staged, t.settled = append(t.staged, state...), append(t.settled, state...)
	if len(t.Classes) > 1 {
		t.logs = append(t.logs, make([]changeLog, len(t.Classes))...)
	}
	if len(t.Layout.Collections) > 0 {
		t.collections = append(t.collections, collections{})
	}
	t.rows = append(t.rows, row{})
	return uint32(len(t.rows) - 1)
}

func (t *Table) removeRow(e *Entity) {
	t.rows[e.row] = row{}
	clear(t.logsOf(e.row))
	if t.collections != nil {
		t.collections[e.row] = collections{}
	}
	if e.slot != noSlot {
		t.history.release(e.slot)
	}
	t.free.Put(e.row)
}

func (t *Table) stateIn(states []uint32, r uint32) []uint32 {
	from := int(r) * t.Width
	return states[from : from+t.Width]
}

// stage takes a row's next state, and reports whether that differs.
func (t *Table) stage(r uint32, state []uint32) bool {
	var differ uint32
	staged := t.stateIn(t.staged, r)
	for i, word := range state[:len(staged)] {
		differ |= staged[i] ^ word
		staged[i] = word
	}
	return differ != 0
}

// commit makes the staged state the current one, and reports whether any public
// field changed and whether a smooth one did.
func (t *Table) commit(e *Entity, index uint32, tick schema.Tick) (public, moved bool) {
	row, next := &t.rows[e.row], t.stateIn(t.staged, e.row)
	changed := t.commitCollections(e.row) // a bit for each class
	if row.born == 0 {
		changed, moved, row.born = t.allClasses(), true, tick
		copy(t.stateIn(t.settled, e.row), next)
	} else if lanes, smooth := t.compare(next, t.Current(e)); lanes != 0 {
		changed, moved = changed|lanes, smooth
		if e.slot == noSlot {
			e.slot = t.history.admit(index, t.stateIn(t.settled, e.row))
		}
		copy(t.Current(e), next)
	}
	if changed == 0 {
		return false, false
	}
	row.changes.note(tick)
	logs := t.logsOf(e.row)
	for class := range logs {
		if changed>>class&1 != 0 {
			logs[class].note(tick)
		}
	}
	return changed&1 != 0, moved
}

func (t *Table) allClasses() uint { return 1<<len(t.Classes) - 1 }

// compare returns the classes in which two states differ, and whether a smooth
// public lane does.
func (t *Table) compare(a, b []uint32) (classes uint, moved bool) {
	all := t.allClasses()
	for i := 0; i < len(t.Lanes) && (!moved || classes != all); i++ {
		if n := &t.Lanes[i]; n.Differs(a, b) {
			classes |= 1 << n.Class
			moved = moved || n.Class == 0 && n.Smooth
		}
	}
	return classes, moved
}

// commitCollections returns the classes in which one has changed.
func (t *Table) commitCollections(r uint32) (classes uint) {
	if t.collections == nil {
		return 0
	}
	c := &t.collections[r]
	for i, f := range t.Layout.Collections {
		if c.staged.At(i) != c.current.At(i) {
			classes |= 1 << slices.Index(t.Classes, f.Need)
		}
	}
	c.current = c.staged
	return classes
}

// advance begins a tick, and takes from the history some of the entities that
// have not changed within it.
func (t *Table) advance(entities []Entity, tick schema.Tick) {
	h := &t.history
	h.advance()
	for range h.sweepShare() {
		index := h.sweep()
		if e := &entities[index]; index != 0 && tick-t.rows[e.row].changes.last > h.depth() {
			copy(t.stateIn(t.settled, e.row), t.Current(e))
			h.release(e.slot)
			e.slot = noSlot
		}
	}
}

func (t *Table) logsOf(r uint32) []changeLog {
	if t.logs == nil {
		return nil
	}
	return t.logs[int(r)*len(t.Classes):][:len(t.Classes)]
}

func (t *Table) publicLog(r uint32) *changeLog {
	if t.logs == nil {
		return &t.rows[r].changes
	}
	return &t.logs[int(r)*len(t.Classes)]
}
