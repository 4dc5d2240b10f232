package world

import (
	"github.com/earshot-go/earshot/internal/ring"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Corpse is a despawned entity, whose table still has its last states.
type Corpse struct {
	Entity
	Died      schema.Tick // the tick that removed it, and committed its last state
	Owner     ViewerID
	Group     Group
	OwnerOnly bool
}

// corpses keeps despawned entities for a while, so that viewers can be told how
// they ended.
type corpses struct {
	keep  schema.Tick // for how long; 0 for not at all
	order ring.Ring[schema.Key]
	byKey map[schema.Key]Corpse
}

// Retain makes the world keep, from now on, at least so many ticks of history, and
// despawned entities for so many.
func (w *World) Retain(history, dead schema.Tick) {
	for _, t := range w.tables {
		t.history.deepen(int(history))
	}
	if w.corpses.keep == 0 {
		w.corpses.byKey = map[schema.Key]Corpse{}
	}
	w.corpses.keep = max(w.corpses.keep, dead)
}

// Corpse returns a despawned entity, if it is still kept.
func (w *World) Corpse(key schema.Key) (Corpse, bool) {
	c, ok := w.corpses.byKey[key]
	return c, ok
}

// keepOrFree disposes of the states of an entity that is being removed.
func (w *World) keepOrFree(index uint32) {
	e, r := w.Entity(index), w.related(index)
	t := w.tables[e.kind]
	if w.corpses.keep == 0 || !e.Live() {
		t.removeRow(e)
		return
	}
	w.commitState(t, e, index, t.staged(e))
	t.history.owners[e.slot] = 0
	w.corpses.order.Push(w.KeyAt(index))
	w.corpses.byKey[w.KeyAt(index)] = Corpse{*e, w.tick, r.next.owner, r.next.group, r.next.ownerOnly}
}

func (w *World) freeOldCorpses() {
	for all := &w.corpses; all.order.Len() > 0; {
		c := all.byKey[*all.order.At(0)]
		if w.tick-c.Died < all.keep {
			return
		}
		delete(all.byKey, all.order.PopFront())
		w.tables[c.kind].removeRow(&c.Entity)
	}
}
