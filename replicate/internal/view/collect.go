package view

import (
	"github.com/earshot-go/earshot/replicate/internal/interest"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// collector finds the entries with news, for one packet.
//
// An entity whose present state is in a packet still in flight has no news. If
// that packet turns out to be lost, it has again. On a lossy link it does not
// wait to find out, but uses spare room for a few more copies.
type collector struct {
	encoder
	ledger   *ledger
	interest *interest.Interest
	batch    *Batch
	loss     float64
	steady   steadyBaselines
	departed int  // entries out of view
	full     bool // see View.full
}

// Collect fills the scratch's batch with all the view's news, for a link that
// loses the given share of packets. With runs it may join neighbours in updates
// that cannot be ranked. While the stream carries no news, updates have no bodies.
func (v *View) Collect(s *Scratch, loss float64, runs bool) {
	w, st, entries := v.shared.world, v.ledger.stream, v.ledger.entries
	c := collector{encoder: encoder{v.shared, w, st, s}, ledger: &v.ledger, interest: &v.Interest, batch: &s.Batch, loss: loss, full: v.full}
	if runs && st.CarriesNews() && v.shared.fastPaths {
		c.steady = v.shared.steadyBaselines(st)
	}
	s.Batch.begin()
	s.prefetched = v.ledger.prefetchRecords(w.Entities(), &s.slow)
	var rank uint32 // how many of the entries so far were held at the base
	for i := 0; i < len(entries); {
		n, passed := &entries[i], 0
		u := update{entry: uint32(i), id: rank, count: 1, kind: n.kind}
		if n.path == pathSteady && c.steady.ages != 0 {
			passed = c.encodeRun(entries[i:], &c.steady, u)
		} else if n.path == pathIdle {
			passed = skipIdle(entries[i:], w.Entities(), w.Tick()-schema.Tick(v.elapsed))
		}
		if passed > 0 {
			i, rank = i+passed, rank+uint32(passed)
			continue
		}
		i, rank = i+1, rank+c.classify(n, &u)
	}
	s.Batch.end()
	s.Batch.runs, s.Batch.loss = c.steady.ages != 0, loss
	v.counts.InView = len(entries) - c.departed
}

// holding is the tick of the state that a client has of an entity, or 0 for none.
type holding struct {
	surely    schema.Tick // by the packets known to have arrived
	hopefully schema.Tick // if all those in flight arrive too
}

// classify takes an entry along the full path. It returns 1 if the entity was
// held at the base, and otherwise 0.
func (c *collector) classify(n *entry, u *update) uint32 {
	st, r := c.stream, c.ledger.open(n)
	r.retire(st)
	has := holding{r.heldAfter(st, st.Arrived()), r.heldAfter(st, st.Arrived()|st.Flying())}
	if n.shape == 0 {
		c.collectDeparture(n, r, has, u)
	} else {
		c.collectState(n, r, has, u)
	}
	return uint32(min(has.surely, 1))
}

// collectDeparture handles an entity that is out of view.
func (c *collector) collectDeparture(n *entry, r *record, has holding, u *update) {
	c.departed++
	flying := r.sent & c.stream.Flying()
	if has.surely == 0 && flying == 0 {
		c.batch.spent = append(c.batch.spent, u.entry)
		return
	}
	c.batch.stuck = c.batch.stuck || r.tries == maxTries && has.surely != 0
	if r.asked&askRetain != 0 {
		return
	}
	wanted := has.hopefully != 0
	if mayHold := has.surely != 0 || flying&^r.gone != 0; !wanted && mayHold {
		u.copies, wanted = r.copies(c.stream, r.since, c.loss)
	}
	if wanted {
		c.encodeDeparture(n, r, u)
		c.batch.updates = append(c.batch.updates, *u)
	}
}

// collectState handles an entity that is in view.
func (c *collector) collectState(n *entry, r *record, has holding, u *update) {
	e := c.world.Entity(n.index)
	changed := e.Changed()
	if e.HasPrivate() || n.shape > schema.Sighting {
		changed = max(changed, c.reshape(n, r, e))
	}
	changed = max(changed, r.since)
	followed := n.shape.Has(schema.Followed)
	if followed {
		// Every packet that says which input was last run must leave this state exact.
		has.hopefully, c.batch.synced = has.surely, has.surely >= changed
	}

	wanted := has.hopefully < changed || r.asked&askCopy != 0
	if !wanted && has.surely < changed {
		u.copies, wanted = r.copies(c.stream, changed, c.loss)
	}
	if !wanted {
		r.wait = 0
		if r.sent == 0 && n.plain(e) && c.shared.fastPaths {
			n.path = pathIdle
		}
		return
	}

	if c.full && has.surely == 0 && !followed && r.asked == 0 {
		return
	}
	if c.stream.CarriesNews() {
		encoded := c.encodeState(n, r, has.surely, u)
		if !encoded {
			return
		}
	}
	if followed {
		c.batch.followed = len(c.batch.updates)
	}
	if c.steady.ages != 0 && u.form == formPacked && n.plain(e) {
		n.trySteady(r, c.stream)
	}
	c.batch.updates = append(c.batch.updates, *u)
}

// encodeState encodes an entity as a difference if it can, and otherwise whole. It
// reports false for one that must wait for its parent.
func (c *collector) encodeState(n *entry, r *record, held schema.Tick, u *update) bool {
	if held >= r.since {
		encoded := c.encodeDifference(n, r, held, u)
		if encoded {
			return true
		}
	}
	if !c.ledger.parentPresent(c.world, n.index) {
		return false
	}
	c.encodeWhole(n, r, held, u)
	return true
}

// reshape works out which private fields and references of an entity in view
// the viewer may see. It returns when one of those fields last changed.
func (c *collector) reshape(n *entry, r *record, e *world.Entity) schema.Tick {
	t := c.world.Table(n.kind)
	sh := n.shape&schema.Sighting | c.interest.Access(n.index, t.Layout)
	for i, ref := range t.Refs {
		if bit := schema.FirstRef << i; (sh | bit).Has(ref.Need) && c.ledger.ShapeOf(t.Target(t.Current(e), i)) != 0 {
			sh |= bit
		}
	}
	if sh != n.shape {
		n.shape, r.since = sh, c.world.Tick()
	}
	return t.PrivateChange(e, sh)
}
