package node

import (
	"errors"
	"time"

	"github.com/earshot-go/earshot/examples/cluster/relay"
	"github.com/earshot-go/earshot/examples/cluster/store"
)

const (
	// saveEvery is the longest between saves, and so the most walking that a node's
	// death undoes.
	saveEvery  = 5 * time.Second
	retryAfter = 250 * time.Millisecond
)

// write is a call to the store. A seat has one at a time, on a goroutine of its own.
type write struct {
	stay    relay.Stay
	done    uint64
	claim   bool // it also loads the avatar
	leaving bool // no gateway wants the avatar any more

	record   store.Record
	revision uint64
	err      error
}

func (n *Node) idle(s *seat) bool { return n.tick-s.heard > ticks(n.cfg.Idle) }

func (n *Node) needsWrite(s *seat) bool {
	if !s.held() {
		return s.state == relay.Loading && !n.idle(s)
	}
	unsaved := len(s.results) > 0 && s.results[len(s.results)-1].Number > s.saved
	return unsaved || s.state == relay.Loading || !n.owns(s.avatar) || n.idle(s) || n.tick-s.savedAt >= ticks(saveEvery)
}

// persist starts the call to the store that a seat needs, if any.
func (n *Node) persist(s *seat) {
	if s.writing != nil || n.tick < s.retryAt || !n.nc.Up() || !n.needsWrite(s) {
		return
	}
	w := write{
		stay: s.stay, done: s.done, claim: !s.held(), leaving: n.idle(s),
		record: store.Record{Stay: s.stay, Avatar: s.avatar}, revision: s.revision,
	}
	outcome := make(chan write, 1)
	s.writing = outcome
	n.writers.Go(func() {
		if w.claim {
			w.record, w.revision, w.err = n.store.Claim(n.ctx, s.player, w.stay, n.cfg.Node)
		} else {
			w.revision, w.err = n.store.Save(n.ctx, s.player, w.record, w.revision)
		}
		outcome <- w
	})
}

// settle takes the outcome of a seat's call to the store, and reports whether the seat is over.
func (n *Node) settle(s *seat) bool {
	select {
	case w := <-s.writing:
		s.writing = nil
		if w.err != nil {
			n.failed(s, w)
		} else {
			n.written(s, w)
		}
	default:
	}
	over := n.idle(s) && !s.held() && s.writing == nil
	if over {
		delete(n.byPlayer, s.player)
	}
	return over
}

func (n *Node) written(s *seat, w write) {
	if w.claim {
		s.avatar, s.shown = w.record.Avatar, w.record.Avatar.Entity
		s.shownUntil = 0
	}
	if s.revision = w.revision; s.held() {
		s.savedAt = n.tick
		n.stats.Saves++
	}
	if w.stay != s.stay {
		return // a later stay has begun meanwhile, and needs a write of its own
	}
	s.saved = w.done
	switch {
	case !n.owns(w.record.Avatar):
		if s.held() {
			n.stats.PlayerHandovers++
		}
		s.state, s.revision = relay.Moved, 0
	case w.leaving && n.idle(s):
		s.state, s.revision = relay.Gone, 0
		n.destroyed = append(n.destroyed, s.shown)
	default:
		s.state = relay.Playing
	}
}

// failed tries again after an outage. If the write had in fact been made, that is a
// conflict: the stay ends, and the next finds the avatar in the store.
func (n *Node) failed(s *seat, w write) {
	state := relay.Gone
	if errors.Is(w.err, store.ErrReplaced) {
		state = relay.Replaced
	} else if !errors.Is(w.err, store.ErrConflict) {
		n.stats.StoreErrors++
		s.retryAt = n.tick + ticks(retryAfter)
		return
	}
	s.revision, s.shownUntil = 0, 0
	if w.stay == s.stay {
		s.state = state
	}
}
