package replicate

// table holds every entity of one kind on the server: the state set for the next
// tick, and a ring of past states that all viewers share.
type table struct {
	*layout
	staged []uint32   // a state for each row
	ring   [][]uint32 // for each version, a state for each row
	rows   []row
	// Where not every field is public, changes are also logged for each class of
	// each row, so that a hidden one has no effect on anybody else's packets.
	logs   []changeLog
	free   []uint32
	values any // a *[]T, with what the game last set for each row

	scratch     []uint32
	maxBodyBits int
}

type row struct {
	changes changeLog // of any field; each one is a version
	jumps   changeLog
	born    uint64
}

func newTable(c *catalog, l *layout, history int) *table {
	return &table{layout: l, ring: make([][]uint32, history), scratch: make([]uint32, l.width), maxBodyBits: c.maxBodyBits(l)}
}

func (t *table) addRow() uint32 {
	if n := len(t.free); n > 0 {
		r := t.free[n-1]
		t.free = t.free[:n-1]
		return r
	}
	t.staged = append(t.staged, t.scratch...)
	for i := range t.ring {
		t.ring[i] = append(t.ring[i], t.scratch...)
	}
	if len(t.classes) > 1 {
		t.logs = append(t.logs, make([]changeLog, len(t.classes))...)
	}
	t.rows = append(t.rows, row{})
	return uint32(len(t.rows) - 1)
}

func (t *table) removeRow(r uint32) {
	t.rows[r] = row{}
	clear(t.logsOf(r))
	t.free = append(t.free, r)
}

func (t *table) stateIn(states []uint32, r uint32) []uint32 {
	from := int(r) * t.width
	return states[from : from+t.width]
}

// version returns the state of so many changes ago, fewer than len(t.ring).
func (t *table) version(e *entity, ago int) []uint32 {
	i := int(e.head) - ago
	if i < 0 {
		i += len(t.ring)
	}
	return t.stateIn(t.ring[i], e.row)
}

func (t *table) current(e *entity) []uint32 { return t.stateIn(t.ring[e.head], e.row) }

// commit makes the staged state the current one, and reports whether any public
// field changed and whether a smooth one did.
func (t *table) commit(e *entity, tick uint64) (public, moved bool) {
	r := e.row
	row := &t.rows[r]
	next, last := t.stateIn(t.staged, r), t.current(e)
	var changed uint // a bit for each class
	all := uint(1)<<len(t.classes) - 1
	if row.changes.last == 0 {
		changed, moved, row.born = all, true, tick
	}
	for i := 0; i < len(t.lanes) && (!moved || changed != all); i++ {
		if n := &t.lanes[i]; n.differs(next, last) {
			changed |= 1 << n.class
			moved = moved || n.class == 0 && n.smooth
		}
	}
	if changed == 0 {
		return false, false
	}
	if e.head++; int(e.head) == len(t.ring) {
		e.head = 0
	}
	copy(t.current(e), next)
	row.changes.note(tick)
	logs := t.logsOf(r)
	for class := range logs {
		if changed>>class&1 != 0 {
			logs[class].note(tick)
		}
	}
	return changed&1 != 0, moved
}

func (t *table) logsOf(r uint32) []changeLog {
	if t.logs == nil {
		return nil
	}
	return t.logs[int(r)*len(t.classes):][:len(t.classes)]
}

func (t *table) publicLog(r uint32) *changeLog {
	if t.logs == nil {
		return &t.rows[r].changes
	}
	return &t.logs[int(r)*len(t.classes)]
}

// privateChange returns when a field that is not public, and that sh shows, last changed.
func (t *table) privateChange(r uint32, sh shape) (tick uint64) {
	logs := t.logsOf(r)
	for class := 1; class < len(logs); class++ {
		if sh.has(t.classes[class]) {
			tick = max(tick, logs[class].last)
		}
	}
	return tick
}

// stateAt returns a state whose fields, so far as sh shows them, are those of
// the given tick. It fails if they changed a whole ring of ticks ago or more.
func (t *table) stateAt(e *entity, sh shape, tick, now uint64) ([]uint32, bool) {
	if now-tick < uint64(len(t.ring)) {
		return t.recent(e, tick), true
	}
	until, logs := t.publicLog(e.row).quietUntil(tick, now), t.logsOf(e.row)
	for class := 1; class < len(logs); class++ {
		if sh.has(t.classes[class]) {
			until = logs[class].quietUntil(tick, until)
		}
	}
	if now-until >= uint64(len(t.ring)) {
		return nil, false
	}
	return t.recent(e, until), true
}

// recent returns the state of a tick less than a ring of ticks old.
func (t *table) recent(e *entity, tick uint64) []uint32 {
	if tick <= e.changed && t.logs == nil && e.changed-tick <= uint64(e.steady) {
		return t.version(e, int(e.changed-tick))
	}
	return t.version(e, t.rows[e.row].changes.countAfter(tick))
}

// timing returns what an update at tick tells a client that holds the state of
// base, or with base 0, one that can hold nothing from before since.
func (t *table) timing(e *entity, base, since, tick uint64) (m timing) {
	if base != 0 {
		since = base
	}
	if e.steadyFor(tick-since, tick) {
		return m
	}
	r := e.row
	if base != 0 {
		if until := t.publicLog(r).quietUntil(base, tick-1); until > base && tick-until <= maxTiming {
			m.hold = uint8(tick - until)
		}
	}
	if jump := t.rows[r].jumps.latest(tick); jump > since {
		m.jump = uint8(min(tick-jump+1, maxTiming))
	}
	return m
}

// stage takes the scratch state as a row's next, and reports whether that differs.
func (t *table) stage(r uint32) bool {
	var differ uint32
	staged := t.stateIn(t.staged, r)
	for i, word := range t.scratch[:len(staged)] {
		differ |= staged[i] ^ word
		staged[i] = word
	}
	return differ != 0
}
