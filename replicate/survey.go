package replicate

import "math/bits"

// update is one entity's news, encoded and waiting for a place in the packet. While
// there is room for everything, it may stand for a run of neighbours instead.
type update struct {
	body   uint64 // its bits if inline, or else where they start in the arena
	size   uint32 // of the body, in bits
	entry  uint32 // its place in the viewer's entries
	id     uint32 // its rank among the entities held at the base, or if keyed its index
	count  uint8  // entities; the body of a run includes the gaps inside it
	kind   uint8
	form   form
	copies uint8 // of the same news already in flight
}

type form uint8

const (
	formInline form = iota
	formRanked
	formRun
	formWhole
	formDeparture
)

func (u *update) keyed() bool { return u.form >= formWhole }

func (v *Viewer) recordOf(u *update) *record { return &v.records[v.entries[u.entry].record] }

// survey encodes the news of every entry, and lists the entries that are spent.
// With runs, it takes short cuts whose updates cannot be ranked.
//
// An entity whose present state is in a packet still in flight has no news. If
// that packet turns out to be lost, it has again. On a lossy link it does not
// wait to find out, but uses spare room for a few more copies.
func (v *Viewer) survey(b *bench, runs bool) {
	s, st := v.server, &v.stream
	b.updates, b.spent, b.own, b.synced = b.updates[:0], b.spent[:0], -1, false
	b.arena.Reset(b.memory[:0])
	pace := v.pace(runs && st.open() && !s.slow)
	v.warmRecords(b)
	var rank uint32
	v.stats.InView = len(v.entries)
	for i := 0; i < len(v.entries); i++ {
		n, passed := &v.entries[i], 0
		u := update{entry: uint32(i), id: rank, count: 1, kind: n.kind}
		if n.gait == running && pace.ages != 0 {
			passed = s.encodeRun(b, v.entries[i:], &pace, u)
		} else if n.gait == idle {
			passed = skipIdle(v.entries[i:], s.entities, s.tick-uint64(v.elapsed))
		}
		if passed > 0 {
			i, rank = i+passed-1, rank+uint32(passed)
		} else if v.examine(b, n, &pace, &u) {
			rank++
		}
	}
	b.memory = b.arena.Bytes()
}

// examine encodes one entity's news, and reports whether it was held at the base.
func (v *Viewer) examine(b *bench, n *entry, pace *pace, u *update) bool {
	s, st, r := v.server, &v.stream, v.walk(n)
	r.retire(st)
	held, told := r.heldAfter(st, st.arrived), r.heldAfter(st, st.arrived|st.flying)
	if n.shape == 0 {
		v.stats.InView--
		if held == 0 && r.sent&st.flying == 0 {
			b.spent = append(b.spent, u.entry)
		} else if told != 0 || (held != 0 || r.sent&^r.gone&st.flying != 0) && v.wantsCopy(r, r.since, u) {
			b.addDeparture(n, r, u)
		}
		return held != 0
	}
	e := &s.entities[n.index]
	changed := e.changed
	if e.flags&isSpecial != 0 || n.shape > shapeSighting {
		changed = max(changed, v.reshape(n, r, e))
	}
	changed = max(changed, r.since)
	if n.shape&shapeFollowed != 0 {
		// Every packet that says which input was last run must leave this state exact.
		told, b.synced = held, held >= changed
	}
	if told >= changed && (held >= changed || !v.wantsCopy(r, changed, u)) {
		if r.wait = 0; r.sent == 0 && n.plain(e) && !s.slow {
			n.gait = idle
		}
		return held != 0
	}
	if st.open() && (held < r.since || !v.encodeDifference(b, n, r, held, u)) {
		if !v.parentPresent(n) {
			return held != 0
		}
		v.encodeWhole(b, n, r, held, u)
	}
	if n.shape&shapeFollowed != 0 {
		b.own = len(b.updates)
	}
	if pace.ages != 0 && u.form == formInline && n.plain(e) {
		n.startRunning(r, st)
	}
	b.updates = append(b.updates, *u)
	return held != 0
}

// acceptableMiss is the chance of losing every copy at which no more are sent.
const acceptableMiss = 0.02

// wantsCopy reports whether news of the given tick, in flight, is worth repeating.
func (v *Viewer) wantsCopy(r *record, tick uint64, u *update) bool {
	st, miss := &v.stream, 1.0
	for flying := st.byAge(r.sent & st.flying); flying != 0 && miss > acceptableMiss; u.copies++ {
		age := bits.LeadingZeros64(flying)
		if st.tickAt(age) < tick {
			break
		}
		flying &^= 1 << (63 - age)
		miss *= v.stats.Loss
	}
	return miss > acceptableMiss
}

// dropSpent forgets the entities that the client cannot hold any more.
func (v *Viewer) dropSpent(b *bench) {
	for n, i := range b.spent {
		end := uint32(len(v.entries))
		if n+1 < len(b.spent) {
			end = b.spent[n+1]
		}
		v.freeRecords = append(v.freeRecords, v.entries[i].record)
		copy(v.entries[i-uint32(n):], v.entries[i+1:end])
	}
	v.entries = v.entries[:len(v.entries)-len(b.spent)]
}

func (v *Viewer) parentPresent(n *entry) bool {
	s := v.server
	if s.children == 0 || s.details[n.index].parent == 0 {
		return true
	}
	sh, r, _ := v.lookUp(s.details[n.index].parent)
	return sh != 0 && r.present(&v.stream)
}
