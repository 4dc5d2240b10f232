package protocol

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
)

// pageClient is a client as docs/protocol-1.md describes one. It is written to be
// read, not to be fast, and never drops an old sample.
type pageClient struct {
	schema schema
	*stream
	inputs []input         // every one made; the first is number 1
	met    map[string]bool // the parts of the format that have occurred

	guardsRefs bool // it reads a reference to an entity that it does not hold as 0:0
}

// stream is what a new epoch sweeps away.
type stream struct {
	newest   packet
	ticks    map[int64]int64 // of each packet applied
	entities map[key]*entity
	leaving  map[key]bool // whose departure is stored, and not yet reported
	followed key
	crowds   []string

	waiting map[int64]event
	nextID  int64

	run, received, lead, stamp int64
}

type entity struct {
	key     key
	kind    *record
	samples []sample
}

// sample has no shape if it is a departure.
type sample struct {
	seq, tick, shape int64
	timing
	state []code
}

type timing struct{ hold, jump int64 }

func newPageClient(transcript []step, mistake mistake) *pageClient {
	return &pageClient{schema: parseSchema(transcript, mistake), stream: newStream(), met: map[string]bool{}}
}

// newGuardingClient returns a page client that treats references as the replica does.
func newGuardingClient(transcript []step) *pageClient {
	c := newPageClient(transcript, noMistake)
	c.guardsRefs = true
	return c
}

func (c *pageClient) guard(values []any) []any {
	for i, value := range values {
		if k, isRef := value.(key); isRef && c.guardsRefs && !c.holds(k) && !c.leaving[k] {
			values[i] = key{}
		}
	}
	return values
}

func (s *stream) holds(k key) bool { return s.entities[k] != nil && s.entities[k].newest().shape != 0 }

// referrers reports a change for each entity that has no report yet, and names one that entered.
func (c *pageClient) referrers(reports map[key]string) (lines []string) {
	entered := func(value any) bool { k, isRef := value.(key); return isRef && reports[k] == "enter" }
	for _, k := range slices.SortedFunc(maps.Keys(c.entities), func(a, b key) int { return cmp.Compare(a.order(), b.order()) }) {
		e := c.entities[k]
		s := e.newest()
		if c.leaving[k] {
			s = e.upTo(s.seq - 1)
		}
		if c.guardsRefs && s.shape != 0 && reports[k] == "" && slices.ContainsFunc(e.kind.values(s.state, s.shape), entered) {
			lines = append(lines, fmt.Sprint("change ", k))
		}
	}
	return lines
}

func newStream() *stream {
	return &stream{ticks: map[int64]int64{}, entities: map[key]*entity{}, waiting: map[int64]event{}}
}

func (c *pageClient) note(part string, occurs bool) bool {
	c.met[part] = c.met[part] || occurs
	return occurs
}

func (e *entity) upTo(seq int64) sample {
	for _, s := range slices.Backward(e.samples) {
		if s.seq <= seq {
			return s
		}
	}
	return sample{}
}

func (e *entity) newest() sample { return e.upTo(math.MaxInt64) }

func (s *stream) heldAt(seq int64) []*entity {
	all := slices.SortedFunc(maps.Values(s.entities), func(a, b *entity) int { return cmp.Compare(a.key.order(), b.key.order()) })
	return slices.DeleteFunc(all, func(e *entity) bool { return e.upTo(seq).shape == 0 })
}

func (s *stream) held() []*entity { return s.heldAt(s.newest.seq) }

func (c *pageClient) apply(data []byte) []string {
	r := reading{source: source{data: data}, schema: &c.schema, stream: c.stream}
	if c.note("refusal", !r.read()) {
		return []string{"refused"}
	}
	for _, part := range r.met {
		c.met[part] = true
	}
	lines := []string{fmt.Sprint("tick ", r.tick)}
	last := int64(len(c.inputs))
	if r.starts {
		for _, e := range c.held() {
			lines = append(lines, formatLeave(e.key, "disconnected"))
		}
		c.stream = r.stream
		c.run, c.received = last, last
	} else if r.status != nil {
		c.takeStatus(*r.status)
	}
	c.newest, c.ticks[r.seq] = r.packet, r.tick
	if r.replacesTheCrowds {
		c.crowds = r.crowds
	}
	var departures []string
	reports := map[key]string{}
	c.leaving = map[key]bool{}
	for _, u := range r.updates {
		if report := c.store(u); u.leaves != "" {
			departures = append(departures, formatLeave(u.key, u.leaves))
			c.leaving[u.key] = true
		} else if report != "" {
			lines = append(lines, fmt.Sprint(report, " ", u.key))
			reports[u.key] = report
		}
	}
	lines = slices.Concat(lines, c.referrers(reports), c.deliver(r.events), departures)
	c.leaving = nil
	maps.DeleteFunc(c.entities, func(_ key, e *entity) bool { return e.newest().shape == 0 && e.newest().seq <= r.base })

	if r.synced && c.followed != (key{}) {
		lines = append(lines, fmt.Sprint("synced ", last-c.run))
	}
	for _, e := range c.held() {
		s := e.newest()
		how := [...]bool{s.shape&bitNear != 0, s.shape&bitSubscribed != 0, e.key == c.followed, s.shape&bitOwned != 0, s.shape&bitGroup != 0}
		lines = append(lines, formatHeld(e.key, s.tick, how, e.kind.format(c.guard(e.kind.values(s.state, s.shape)))))
	}
	return append(lines, c.crowds...)
}

// store adds a sample, and returns what to report of an update.
func (c *pageClient) store(u update) string {
	e := c.entities[u.key]
	if e == nil {
		e = &entity{key: u.key, kind: u.kind}
		c.entities[u.key] = e
	}
	before := e.newest()
	u.seq, u.tick = c.newest.seq, c.newest.tick
	e.samples = append(e.samples, u.sample)
	if u.shape&bitFollowed != 0 {
		c.followed = u.key
	} else if c.followed == u.key {
		c.followed = key{}
	}
	switch {
	case before.shape == 0:
		return "enter"
	case before.shape != u.shape || !slices.Equal(before.state, u.state):
		return "change"
	}
	return ""
}

func (c *pageClient) deliver(events []event) (lines []string) {
	report := func(e event) { lines = append(lines, "event "+e.format(c.guard(e.values(e.state, -1)))) }
	for _, e := range events {
		if !e.reliable {
			report(e)
			continue
		}
		c.note("event kept waiting", e.id != c.nextID)
		c.waiting[e.id] = e
		for c.waiting[c.nextID].record != nil {
			report(c.waiting[c.nextID])
			delete(c.waiting, c.nextID)
			c.nextID++
			if c.schema.mistake != eventIDsNeverWrap {
				c.nextID %= 256
			}
		}
	}
	return lines
}

func (c *pageClient) draw(at float64) (lines []string) {
	for _, e := range c.held() {
		stay := e.samples
		for i, s := range e.samples {
			if s.shape == 0 {
				stay = e.samples[i+1:]
			}
		}
		for len(stay) > 1 && float64(stay[1].tick) <= at {
			stay = stay[1:]
		}
		p := stay[0]
		values := e.kind.values(p.state, p.shape)
		if len(stay) > 1 && float64(p.tick) <= at {
			n := stay[1]
			t, next := c.progress(p, n, at), e.kind.values(n.state, n.shape)
			for i, f := range e.kind.fields {
				if t == 1 {
					values[i] = next[i]
				} else if t > 0 && f.smooth && f.shown(p.shape&n.shape) {
					c.note("blended "+f.typ, values[i] != next[i])
					values[i] = f.blend(values[i], next[i], t)
				}
			}
		}
		lines = append(lines, fmt.Sprint(e.key, " ", e.kind.format(c.guard(values))))
	}
	return lines
}

func (c *pageClient) progress(p, n sample, at float64) float32 {
	gap := n.tick - p.tick
	if n.jump > 0 && n.jump <= gap {
		if c.note("drawn before a jump", at < float64(n.tick+1-n.jump)) {
			return 0
		}
		c.note("drawn after a jump", true)
		return 1
	}
	if c.note("drawn after a hold", n.hold > 0 && n.hold < gap) {
		gap = n.hold
	}
	return float32(max(0, (at-float64(n.tick-gap))/float64(gap)))
}
