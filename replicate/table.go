package replicate

// table holds every entity of one kind on the server: the state set for the next
// tick, and a ring of past states that all viewers share.
type table struct {
	*layout
	staged []uint32   // a state for each row
	ring   [][]uint32 // for each version, a state for each row
	rows   []row
	access [][accessClasses]changeLog // for each row, if the kind has private fields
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

// Changes are logged by who may see them, so that a hidden one has no effect on
// anybody else's packets.
const (
	accessPublic = iota
	accessOwner
	accessGroup
	accessClasses
)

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
	if t.private != 0 {
		t.access = append(t.access, [accessClasses]changeLog{})
	}
	t.rows = append(t.rows, row{})
	return uint32(len(t.rows) - 1)
}

func (t *table) removeRow(r uint32) {
	t.rows[r] = row{}
	if t.private != 0 {
		t.access[r] = [accessClasses]changeLog{}
	}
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
	var private shape
	if row.changes.last == 0 {
		public, moved, private, row.born = true, true, t.private, tick
	}
	for i := 0; i < len(t.lanes) && (!moved || private != t.private); i++ {
		if n := &t.lanes[i]; n.differs(next, last) {
			hidden := n.need & (shapeOwner | shapeGroup)
			private |= hidden
			public = public || hidden == 0
			moved = moved || hidden == 0 && n.smooth
		}
	}
	if !public && private == 0 {
		return false, false
	}
	if e.head++; int(e.head) == len(t.ring) {
		e.head = 0
	}
	copy(t.current(e), next)
	row.changes.note(tick)
	if t.private != 0 {
		for class, changed := range [accessClasses]bool{public, private.has(shapeOwner), private.has(shapeGroup)} {
			if changed {
				t.access[r][class].note(tick)
			}
		}
	}
	return public, moved
}

func (t *table) publicLog(r uint32) *changeLog {
	if t.private == 0 {
		return &t.rows[r].changes
	}
	return &t.access[r][accessPublic]
}

// privateChange returns when a private field that sh shows last changed.
func (t *table) privateChange(r uint32, sh shape) (tick uint64) {
	if sh&t.private&shapeOwner != 0 {
		tick = t.access[r][accessOwner].last
	}
	if sh&t.private&shapeGroup != 0 {
		tick = max(tick, t.access[r][accessGroup].last)
	}
	return tick
}

// stateAt returns a state whose fields, so far as sh shows them, are those of
// the given tick. It fails if they changed a whole ring of ticks ago or more.
func (t *table) stateAt(e *entity, sh shape, tick, now uint64) ([]uint32, bool) {
	if now-tick < uint64(len(t.ring)) {
		return t.recent(e, tick), true
	}
	r := e.row
	until := t.publicLog(r).quietUntil(tick, now)
	if sh&t.private&shapeOwner != 0 {
		until = t.access[r][accessOwner].quietUntil(tick, until)
	}
	if sh&t.private&shapeGroup != 0 {
		until = t.access[r][accessGroup].quietUntil(tick, until)
	}
	if now-until >= uint64(len(t.ring)) {
		return nil, false
	}
	return t.recent(e, until), true
}

// recent returns the state of a tick less than a ring of ticks old.
func (t *table) recent(e *entity, tick uint64) []uint32 {
	if tick <= e.changed && t.private == 0 && e.changed-tick <= uint64(e.steady) {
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
