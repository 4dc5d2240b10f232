package view

import (
	"github.com/earshot-go/earshot/replicate/internal/batch"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/holdings"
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
	requests *requests
	interest *interest.Interest
	batch    *batch.Batch
	loss     float64
	steady   steadyBaselines
	last     schema.Tick // of the view's previous update
	defers   bool        // updates are left without bodies, where those can be made later
	departed int         // entries out of view
	full     bool        // see View.full
}

func (v *View) newCollector(s *Scratch) collector {
	w := v.shared.world
	return collector{
		encoder: encoder{v.shared, w, v.ledger.stream, s, v.history, v.second},
		ledger:  &v.ledger, requests: &v.requests, interest: &v.Interest, batch: &s.Batch,
		last: w.Tick() - schema.Tick(v.elapsed), full: v.full,
	}
}

// Collect fills the scratch's batch with all the view's news, for a link that
// loses the given share of packets. With runs it may join neighbours in updates
// that cannot be ranked. Without, most updates have no bodies until [View.Encode].
// While the stream carries no news, none has.
func (v *View) Collect(s *Scratch, loss float64, runs bool) {
	st, entries := v.ledger.stream, v.ledger.entries
	c := v.newCollector(s)
	c.loss, c.defers = loss, !runs
	if runs && st.CarriesNews() && v.shared.fastPaths {
		c.steady = c.steadyBaselines()
	}
	s.Batch.Begin(v.second != nil)
	s.spent, s.stuck, s.runs, s.deferred, s.scored = s.spent[:0], false, false, false, false
	if v.second != nil && !v.second.session.Ready() {
		v.counts.InView = len(entries)
		return
	}
	var differences []codec.Packed
	if runs {
		differences = c.findDifferences()
	} else {
		s.prefetched = v.ledger.prefetchAllRecords()
	}
	var rank uint32 // how many of the entries so far were held at the base
	for i := 0; i < len(entries); {
		n, passed := &entries[i], 0
		u := batch.Update{Entry: uint32(i), ID: rank, Count: 1, Kind: n.kind}
		switch {
		case !runs && v.shared.fastPaths:
			passed = c.deferMovers(entries[i:], &u)
		case !runs || differences[i] == 0:
		case differences[i] == codec.Skip:
			passed = 1
		case v.shared.farRates[n.kind].Every == 0:
			passed = c.encodeRun(entries[i:], differences[i:], &u)
		}
		if passed > 0 {
			i, rank = i+passed, rank+uint32(passed)
			continue
		}
		i, rank = i+1, rank+c.classify(n, &u)
	}
	if !s.deferred {
		s.Batch.End()
	}
	s.runs, s.loss = c.steady.packer.Ages != 0, loss
	if v.second != nil && v.second.joining != afterFirstView {
		v.followFirstView()
	}
	v.counts.InView = len(entries) - c.departed
}

// holding returns what is known of an entry's collections, or nil.
func (c *collector) holding(n *entry) *holdings.Holding {
	if c.second == nil {
		return nil
	}
	return c.second.client.Of(n.record)
}

// knowledge is the tick of the state that a client has of an entity, or 0 for none.
type knowledge struct {
	surely    schema.Tick // by the packets known to have arrived
	hopefully schema.Tick // if all those in flight arrive too
}

// classify takes an entry along the full path. It returns 1 if the entity was
// held at the base, and otherwise 0.
func (c *collector) classify(n *entry, u *batch.Update) uint32 {
	st, r := c.stream, c.ledger.open(n)
	r.Retire(st)
	has := knowledge{r.HeldAfter(st, st.Arrived()), r.HeldAfter(st, st.Arrived()|st.Flying())}
	if n.shape == 0 {
		c.collectDeparture(n, r, has, u)
	} else {
		c.collectState(n, r, has, u)
	}
	return uint32(min(has.surely, 1))
}

// collectDeparture handles an entity that is out of view.
func (c *collector) collectDeparture(n *entry, r *record, has knowledge, u *batch.Update) {
	c.departed++
	if h := c.holding(n); h != nil {
		c.second.client.Settle(h, c.world.Table(n.kind).Layout)
		c.second.client.Abandon(h)
	}
	flying := r.Sent & c.stream.Flying()
	if has.surely == 0 && flying == 0 {
		c.scratch.spent = append(c.scratch.spent, u.Entry)
		return
	}
	c.scratch.stuck = c.scratch.stuck || r.tries == maxTries && has.surely != 0
	if r.asked&askRetain != 0 {
		return
	}
	wanted := has.hopefully != 0 || r.asked&askCopy != 0
	if mayHold := has.surely != 0 || flying&^r.Gone != 0; !wanted && mayHold {
		u.Copies, wanted = r.Copies(c.stream, r.since, c.loss)
	}
	if wanted {
		c.encodeDeparture(n, r, has.surely, u)
		c.batch.Updates = append(c.batch.Updates, *u)
	}
}

// collectState handles an entity that is in view.
func (c *collector) collectState(n *entry, r *record, has knowledge, u *batch.Update) {
	e := c.world.Entity(n.index)
	changed := e.Changed()
	if e.HasPrivate() || n.shape > schema.Sighting {
		changed = max(changed, c.reshape(n, r, e))
	}
	if r.orphan {
		c.followOrphan(n, r, has.surely)
	}
	changed = max(changed, r.since)
	if n.shape > schema.Reasons && c.predicted(n, has) {
		has.hopefully = has.surely
		c.requireForSync(n, u.Entry, has.surely < changed)
	}

	wanted := has.hopefully < changed || r.asked&askCopy != 0
	if !wanted && has.surely < changed {
		u.Copies, wanted = r.Copies(c.stream, changed, c.loss)
	}
	wanted = wanted && !c.tooSoon(n, r, has)
	behind := false
	if len(c.world.Table(n.kind).Collections) > 0 {
		wanted, behind = c.considerCollections(n, e, wanted, u)
	}
	if wanted {
		c.addState(n, r, e, has.surely, u)
		return
	}
	r.wait = 0
	if r.Sent == 0 && has.surely >= changed && !behind && !r.orphan && n.plain(e) && c.shared.fastPaths {
		n.path = pathIdle
	}
}

// predicted reports whether the client's predictor needs the entity: every packet that
// says which input was last run should leave it exact. A predicted spawn is needed once.
func (c *collector) predicted(n *entry, has knowledge) bool {
	return n.shape&(schema.Followed|schema.Controlled) != 0 ||
		c.second != nil && has.surely == 0 && n.shape.Has(schema.Owner) && c.interest.Claim(n.index) != schema.Claim{}
}

func (c *collector) requireForSync(n *entry, place uint32, changed bool) {
	c.batch.Require(place, changed)
	if changed && !n.shape.Has(schema.Followed) {
		c.requests.add(c.ledger, int(place), askFirst)
	}
}

// tooSoon reports whether an entity is far enough for its kind's send rate to hold its news back.
func (c *collector) tooSoon(n *entry, r *record, has knowledge) bool {
	far := &c.shared.farRates[n.kind]
	if far.Every == 0 || has.hopefully < r.since || r.asked != 0 || n.shape&(schema.Followed|schema.Controlled) != 0 {
		return false
	}
	return float32(c.world.Tick()-has.hopefully) < far.Interval(c.interest.Distance(n.index), c.interest.Radius())
}

// considerCollections plans the end of an entity's update, if it may have one. It
// reports whether that is wanted after all, and whether the client is behind.
func (c *collector) considerCollections(n *entry, e *world.Entity, news bool, u *batch.Update) (wanted, behind bool) {
	behind = c.second.client.Behind(n.record, c.world.Table(n.kind).Layout)
	if (news || behind) && c.stream.CarriesNews() {
		progress := c.planCollections(n, e, n.shape, false)
		if behind && progress {
			news, u.Copies = true, 0
		}
	}
	return news, behind
}

// addState encodes an entity's news into the batch, unless that has to wait.
func (c *collector) addState(n *entry, r *record, e *world.Entity, held schema.Tick, u *batch.Update) {
	followed := n.shape.Has(schema.Followed)
	if c.full && held == 0 && !followed && r.asked == 0 {
		return
	}
	if c.mayDefer(n) {
		u.Form, u.Body, c.scratch.deferred = batch.Deferred, uint64(held), true
	} else if c.stream.CarriesNews() {
		encoded := c.encodeState(n, r, held, u)
		if !encoded {
			return
		}
	}
	if followed {
		c.batch.Followed = len(c.batch.Updates)
	}
	if c.steady.packer.Ages != 0 && u.Form == batch.Packed && n.plain(e) && !r.orphan && c.shared.farRates[n.kind].Every == 0 {
		n.trySteady(r, c.stream)
	}
	c.batch.Updates = append(c.batch.Updates, *u)
}

// mayDefer reports whether an update can be encoded later, and is sure to have a body then.
func (c *collector) mayDefer(n *entry) bool {
	return c.defers && len(c.world.Table(n.kind).Collections) == 0 && (c.second != nil || c.ledger.parentPresent(c.world, n.index))
}

// encodeState encodes an entity as a difference if it can, and otherwise whole. It
// reports false for one that must wait for its parent, as in format 1.
func (c *collector) encodeState(n *entry, r *record, held schema.Tick, u *batch.Update) bool {
	if ages := c.packedAges(n, r, held); ages != 0 {
		if p := c.shared.cache.Get(c.scratch.packers.For(&c.shared.cache, ages), n.index); p != 0 {
			c.usePacked(p, ages, u)
			return true
		}
	}
	return c.encodeUnpacked(n, r, held, u)
}

// encodeUnpacked is encodeState for a difference that cannot be packed.
func (c *collector) encodeUnpacked(n *entry, r *record, held schema.Tick, u *batch.Update) bool {
	if held >= r.since {
		encoded := c.encodeDifference(n, r, held, u)
		if encoded {
			return true
		}
	}
	if c.second == nil && !c.ledger.parentPresent(c.world, n.index) {
		return false
	}
	c.encodeWhole(n, r, held, u)
	return true
}

// reshape works out which private fields and references of an entity in view
// the viewer may see. It returns when one of those fields last changed.
func (c *collector) reshape(n *entry, r *record, e *world.Entity) schema.Tick {
	t := c.world.Table(n.kind)
	sh := c.withRefs(n.shape&schema.Sighting|c.interest.Access(n.index, t.Layout), t, e)
	if c.second != nil && sh.Has(schema.Subscribed) && c.interest.Controls(n.index) {
		sh |= schema.Controlled
	}
	if sh != n.shape {
		n.shape, r.since = sh, c.world.Tick()
	}
	return t.PrivateChange(e, sh)
}

// withRefs adds to a shape the references that it shows and whose targets are in view.
func (c *collector) withRefs(sh schema.Shape, t *world.Table, e *world.Entity) schema.Shape {
	for i, ref := range t.Refs {
		if bit := schema.FirstRef << i; (sh | bit).Has(ref.Need) && c.ledger.ShapeOf(t.Target(t.Current(e), i)) != 0 {
			sh |= bit
		}
	}
	return sh
}
