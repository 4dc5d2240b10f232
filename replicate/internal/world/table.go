package world

import (
	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Table holds every entity of one kind: the state set for the next tick, and a
// ring of past states that all viewers share.
type Table struct {
	*schema.Layout
	staged []uint32   // a state for each row
	ring   [][]uint32 // for each version, a state for each row
	rows   []row
	// Where not every field is public, changes are also logged for each class of
	// each row, so that a hidden one has no effect on anybody else's packets.
	logs []changeLog
	free sliceutil.FreeList[uint32]
}

type row struct {
	changes changeLog // of any field; each one is a version
	jumps   changeLog
	born    schema.Tick
}

func newTable(l *schema.Layout, history int) *Table {
	return &Table{Layout: l, ring: make([][]uint32, history)}
}

func (t *Table) addRow(state []uint32) uint32 {
	if r, ok := t.free.Take(); ok {
		t.stage(r, state)
		return r
	}
	t.staged = append(t.staged, state...)
	for i := range t.ring {
		t.ring[i] = append(t.ring[i], state...)
	}
	if len(t.Classes) > 1 {
		t.logs = append(t.logs, make([]changeLog, len(t.Classes))...)
	}
	t.rows = append(t.rows, row{})
	return uint32(len(t.rows) - 1)
}

func (t *Table) removeRow(r uint32) {
	t.rows[r] = row{}
	clear(t.logsOf(r))
	t.free.Put(r)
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
func (t *Table) commit(e *Entity, tick schema.Tick) (public, moved bool) {
	row := &t.rows[e.row]
	next, last := t.stateIn(t.staged, e.row), t.Current(e)
	var changed uint // a bit for each class
	all := uint(1)<<len(t.Classes) - 1
	if row.changes.last == 0 {
		changed, moved, row.born = all, true, tick
	}
	for i := 0; i < len(t.Lanes) && (!moved || changed != all); i++ {
		if n := &t.Lanes[i]; n.Differs(next, last) {
			changed |= 1 << n.Class
			moved = moved || n.Class == 0 && n.Smooth
		}
	}
	if changed == 0 {
		return false, false
	}
	e.head++
	if int(e.head) == len(t.ring) {
		e.head = 0
	}
	copy(t.Current(e), next)
	row.changes.note(tick)
	logs := t.logsOf(e.row)
	for class := range logs {
		if changed>>class&1 != 0 {
			logs[class].note(tick)
		}
	}
	return changed&1 != 0, moved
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
