package gateway

// An entity that moves leaves one cell's message and joins another's. Those two come
// in either order, perhaps from different nodes, and either may be lost. So entities
// are kept by ID, not by cell, and one goes only when:
//
//   - its node says that it was destroyed;
//   - its cell has come whole, without it, more than world.Linger times;
//   - nothing has been heard of it for Config.Expiry; or
//   - no viewer touches its cell any more.
//
// The avatar of one of the gateway's own players is pinned: it comes from its node's
// reports instead, and none of that applies.

import (
	"cmp"
	"slices"

	"github.com/earshot-go/earshot/examples/cluster/cell"
	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/replicate"
)

// mirror is the part of the world that the gateway has heard.
type mirror struct {
	server  *replicate.Server
	kind    *replicate.Kind[game.Entity]
	event   *replicate.Event[game.Effect]
	stats   *Stats
	expiry  uint64
	limit   int
	entries []*entry
	byID    map[world.ID]*entry
	records []cell.Record
	effects []cell.Effect // heard in this tick
}

// entry is the latest news of one entity. That of a destroyed one is kept until it
// expires, so that its previous owner cannot bring it back.
type entry struct {
	cell.Record
	run, tick uint64 // of the node that sent it
	feed      *feed  // nil if the news came in a report
	round     uint64 // the feed's
	heard     uint64 // the gateway's tick
	key       replicate.Key
	pinned    bool
}

func newMirror(server *replicate.Server, schema game.Schema, cfg Config, stats *Stats) *mirror {
	return &mirror{server: server, kind: schema.Entities, event: schema.Effects, stats: stats, expiry: ticks(cfg.Expiry), limit: cfg.EntityLimit, byID: map[world.ID]*entry{}}
}

// hear takes one message. The part of a split cell is used without the others.
func (m *mirror) hear(f *feed, message []byte) {
	m.stats.Messages++
	m.stats.BytesIn += uint64(len(message))
	if effect, ok := cell.DecodeEffect(message); ok {
		m.effects = append(m.effects, effect)
		return
	}
	records, h, err := cell.Decode(m.records[:0], f.corner, message)
	m.records = records
	if err != nil {
		m.stats.Malformed++
		return
	}
	missed, ok := f.accept(h, m.stats.Ticks, m.expiry)
	if !ok {
		m.stats.Outdated++
		return
	}
	m.stats.Missed += missed
	for _, r := range records {
		m.note(f, h, r)
	}
	if h.Last && f.intact {
		f.rounds++
	}
}

func (m *mirror) note(f *feed, h cell.Header, r cell.Record) {
	e := m.byID[r.ID]
	switch {
	case e == nil && len(m.entries) >= m.limit:
		m.stats.Refused++
		return
	case e == nil:
		e = m.add(r.ID)
	case e.pinned, cmp.Or(cmp.Compare(r.Term, e.Term), cmp.Compare(h.Run, e.run), cmp.Compare(h.Tick, e.tick)) < 0:
		return
	case r.Term > e.Term:
		m.stats.Handovers++
	}
	*e = entry{r, h.Run, h.Tick, f, f.rounds + 1, m.stats.Ticks, e.key, false}
}

func (m *mirror) add(id world.ID) *entry {
	e := new(entry)
	m.byID[id], m.entries = e, append(m.entries, e)
	return e
}

// pin takes the news of an avatar from a report.
func (m *mirror) pin(avatar game.Entity) *entry {
	e := m.byID[avatar.ID]
	if e == nil {
		e = m.add(avatar.ID)
	}
	*e = entry{Record: cell.Record{Entity: avatar}, heard: m.stats.Ticks, key: e.key, pinned: true}
	return e
}

// commit brings the server up to date with what has been heard.
func (m *mirror) commit() {
	m.stats.Entities = 0
	m.entries = slices.DeleteFunc(m.entries, func(e *entry) bool {
		expired := m.stats.Ticks-e.heard > m.expiry
		unlisted := e.feed != nil && (e.feed.dropped || e.feed.rounds > e.round+world.Linger)
		gone := !e.pinned && (expired || !e.Destroyed && unlisted)
		switch {
		case !gone && !e.Destroyed:
			m.show(e)
			m.stats.Entities++
		case e.key != 0:
			_ = m.server.Despawn(e.key) // the key is live
			e.key = 0
			if expired {
				m.stats.Expired++
			}
		}
		if gone {
			delete(m.byID, e.ID)
		}
		return gone
	})
	for _, effect := range m.effects {
		if e := m.byID[effect.At]; e != nil && e.key != 0 {
			_ = m.event.Send(m.server, replicate.ToObservers(e.key), effect.Effect) // it may be lost
		}
	}
	m.effects = m.effects[:0]
}

func (m *mirror) show(e *entry) {
	if e.heard != m.stats.Ticks {
		return
	}
	var err error
	if was, ok := m.kind.Value(m.server, e.key); !ok {
		e.key, err = m.kind.Spawn(m.server, e.Entity)
	} else if max(e.X-was.X, was.X-e.X, e.Z-was.Z, was.Z-e.Z) > world.CellWidth {
		err = m.kind.Teleport(m.server, e.key, e.Entity)
	} else {
		err = m.kind.Set(m.server, e.key, e.Entity)
	}
	if err != nil {
		m.stats.Refused++
	}
}
