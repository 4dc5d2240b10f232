package world

import "github.com/earshot-go/earshot/replicate/internal/schema"

// Current returns an entity's state at the last tick.
func (t *Table) Current(e *Entity) []uint32 { return t.Ago(e, 0) }

// Ago returns an entity's state of so many ticks ago, fewer than the history.
// Before its birth, that is its first.
func (t *Table) Ago(e *Entity, ticks schema.Tick) []uint32 {
	if e.slot == noSlot {
		return t.settled(e)
	}
	return t.history.states.at(e.slot, t.history.layer(ticks))
}

// Past is the states within the history of an entity that has changed within it. It
// finds several of them for less than [Table.Ago] does.
type Past struct {
	words []uint32 // from its state in the first layer
	h     *history
}

// Past returns that of an entity whose [Entity.Slot] is not 0.
func (t *Table) Past(e *Entity) Past { return Past{t.history.states.from(e.slot), &t.history} }

// Ago returns the state of so many ticks ago, fewer than the history.
func (p Past) Ago(ticks schema.Tick) []uint32 {
	from := p.h.layer(ticks) * p.h.states.stride
	return p.words[from : from+p.h.states.width]
}

// CurrentCollections returns all of an entity's collections at the last tick.
func (t *Table) CurrentCollections(e *Entity) schema.Collections {
	if len(t.Collections) == 0 {
		return nil
	}
	return t.collections.At(e.row).current
}

// StateAt returns a state whose fields, so far as sh shows them, are those of the
// given tick. It fails if they have changed since, and reach ticks ago or more.
func (t *Table) StateAt(e *Entity, sh schema.Shape, tick, now, reach schema.Tick) ([]uint32, bool) {
	if now-tick < reach {
		return t.Ago(e, now-tick), true
	}
	until := t.publicLog(e.row).quietUntil(tick, now)
	for class := 1; class < len(t.logs); class++ {
		if sh.Has(t.Classes[class]) {
			until = t.logs[class].At(e.row).quietUntil(tick, until)
		}
	}
	if now-until >= reach {
		return nil, false
	}
	return t.Ago(e, now-until), true
}

// Born returns an entity's first tick.
func (t *Table) Born(e *Entity) schema.Tick { return t.rows.At(e.row).born }

// LastJump returns the tick of an entity's last teleport, or 0.
func (t *Table) LastJump(e *Entity) schema.Tick { return t.rows.At(e.row).jumps.last }

// PrivateChange returns when a field that is not public, and that sh shows, last changed.
func (t *Table) PrivateChange(e *Entity, sh schema.Shape) (tick schema.Tick) {
	for class := 1; class < len(t.logs); class++ {
		if sh.Has(t.Classes[class]) {
			tick = max(tick, t.logs[class].At(e.row).last)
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
	if jump := t.rows.At(e.row).jumps.latest(tick); jump > since {
		m.Jump = uint8(min(tick-jump+1, schema.MaxTiming))
	}
	return m
}
