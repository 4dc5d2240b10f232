package world

import "github.com/earshot-go/earshot/replicate/internal/schema"

// History returns how many ticks of states the table keeps.
func (t *Table) History() schema.Tick { return schema.Tick(len(t.ring)) }

// Current returns an entity's state at the last tick.
func (t *Table) Current(e *Entity) []uint32 { return t.stateIn(t.ring[e.head], e.row) }

// Version returns the state of so many changes ago, fewer than the history.
func (t *Table) Version(e *Entity, ago int) []uint32 {
	i := int(e.head) - ago
	if i < 0 {
		i += len(t.ring)
	}
	return t.stateIn(t.ring[i], e.row)
}

// Recent returns the state of a tick within the history.
func (t *Table) Recent(e *Entity, tick schema.Tick) []uint32 {
	if tick <= e.changed && t.logs == nil && e.changed-tick <= schema.Tick(e.steady) {
		return t.Version(e, int(e.changed-tick))
	}
	return t.Version(e, t.rows[e.row].changes.countAfter(tick))
}

// StateAt returns a state whose fields, so far as sh shows them, are those of
// the given tick. It fails if they have changed since, and before the history.
func (t *Table) StateAt(e *Entity, sh schema.Shape, tick, now schema.Tick) ([]uint32, bool) {
	if now-tick < t.History() {
		return t.Recent(e, tick), true
	}
	until, logs := t.publicLog(e.row).quietUntil(tick, now), t.logsOf(e.row)
	for class := 1; class < len(logs); class++ {
		if sh.Has(t.Classes[class]) {
			until = logs[class].quietUntil(tick, until)
		}
	}
	if now-until >= t.History() {
		return nil, false
	}
	return t.Recent(e, until), true
}

// Born returns an entity's first tick.
func (t *Table) Born(e *Entity) schema.Tick { return t.rows[e.row].born }

// LastJump returns the tick of an entity's last teleport, or 0.
func (t *Table) LastJump(e *Entity) schema.Tick { return t.rows[e.row].jumps.last }

// PrivateChange returns when a field that is not public, and that sh shows, last changed.
func (t *Table) PrivateChange(e *Entity, sh schema.Shape) (tick schema.Tick) {
	logs := t.logsOf(e.row)
	for class := 1; class < len(logs); class++ {
		if sh.Has(t.Classes[class]) {
			tick = max(tick, logs[class].last)
		}
	}
	return tick
}

// Timing returns what an update at tick tells a client that holds the state of
// base, or with base 0, one that can hold nothing from before since.
func (t *Table) Timing(e *Entity, base, since, tick schema.Tick) (m schema.Timing) {
	if base != 0 {
		since = base
	}
	if e.SteadyFor(tick-since, tick) {
		return m
	}
	if base != 0 {
		if until := t.publicLog(e.row).quietUntil(base, tick-1); until > base && tick-until <= schema.MaxTiming {
			m.Hold = uint8(tick - until)
		}
	}
	if jump := t.rows[e.row].jumps.latest(tick); jump > since {
		m.Jump = uint8(min(tick-jump+1, schema.MaxTiming))
	}
	return m
}
