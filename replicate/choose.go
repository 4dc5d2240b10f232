package replicate

import (
	"math"
	"slices"

	"github.com/earshot-go/earshot/wire"
)

const (
	minRate       = 1.0 / 256
	maxRate       = 256
	departureRate = 16
	restingShare  = 0.25
	maxWait       = 1 << 30
)

// demand is how many bits of events and crowd are ready to be sent.
type demand struct {
	first int // the one at the head of the queue
	total int // all of them, or enough to fill the packet
}

// choose cuts all the updates down to what fits beside the messages, and measures
// those. It reports false if the viewer must save its budget instead.
//
// Nothing starves. Entities and messages take turns to have first claim; the
// claimant's first item always goes, however long the budget takes to afford it;
// and the first entity is the one with the highest product of rate and wait.
func (v *Viewer) choose(b *bench, all tally, frame, room int, messages demand) (tally, bool) {
	v.score(b)
	if b.own >= 0 {
		b.scores[b.own] = 0
	}
	top, need := -1, 0
	b.chosen = b.ranker.AppendTop(b.chosen[:0], b.scores, 1)
	if len(b.chosen) > 0 && (!v.messagesFirst || messages.first == 0) {
		top = int(b.chosen[0])
		need = b.updates[top].alone()
	} else {
		need = messages.first
	}
	need += frame + listBits
	own := -1
	if b.own >= 0 {
		size := b.updates[b.own].alone()
		switch {
		case need+size <= v.maxPacketBits():
			own, need = b.own, need+size
		case v.messagesFirst && top < 0:
		case v.waited(b, b.own) > v.waited(b, top):
			// The followed entity cannot go with everything, so it takes its turn.
			own, top, need = b.own, -1, frame+listBits+size
			messages.first = 0
		}
	}
	if !v.affords(need, room) {
		return all, false
	}
	reserved := min(messages.total, (room-frame)/2, room-need)
	if top < 0 {
		reserved = max(reserved, messages.first)
	}
	return v.fill(b, all, own, top, room-frame-reserved), true
}

// takeTurns passes first claim on, after a packet that choose has filled.
func (v *Viewer) takeTurns() {
	if v.messagesFirst = !v.messagesFirst; !v.messagesFirst {
		v.outbox.turn = (v.outbox.turn + 1) % messageLanes
	}
}

// waited returns how long an update has waited, or -1 if there is none.
func (v *Viewer) waited(b *bench, i int) int {
	if i < 0 {
		return -1
	}
	return int(v.recordOf(&b.updates[i]).wait)
}

// alone returns an update's size when no neighbour shortens its id.
func (u *update) alone() int {
	if u.keyed() {
		return int(u.size) + wire.GolombLen(uint64(u.id), indexOrder)
	}
	return int(u.size) + wire.GolombLen(uint64(u.id), 0)
}

// fill keeps the updates own and top, where not -1, and the best of the others
// that fit in room. An id's size depends on what else is kept, so it starts from
// an estimate and tightens it until the true size fits.
func (v *Viewer) fill(b *bench, all tally, own, top, room int) (size tally) {
	thinning := uint64(all.size / max(room, 1))
	idBits := uint32(wire.GolombLen(thinning, 0))
	budget := room - all.bits() + all.size
	b.costs = b.costs[:0]
	for i := range b.updates {
		u := &b.updates[i]
		cost := u.size + idBits
		if u.keyed() {
			cost += indexOrder
		}
		if i == own || i == top {
			b.scores[i] = 0
			budget -= int(cost)
		}
		b.costs = append(b.costs, cost)
	}
	for {
		b.chosen = b.chosen[:0]
		if budget > 0 {
			b.chosen = b.ranker.AppendFit(b.chosen, b.scores, b.costs, budget)
		}
		estimate := 0
		for _, i := range b.chosen {
			estimate += int(b.costs[i])
		}
		for _, i := range [2]int{own, top} {
			if at, _ := slices.BinarySearch(b.chosen, uint32(i)); i >= 0 {
				b.chosen = slices.Insert(b.chosen, at, uint32(i))
			}
		}
		size = tally{}
		for _, i := range b.chosen {
			size.add(&b.updates[i])
		}
		excess := size.bits() - room
		if excess <= 0 || budget <= 0 {
			break
		}
		budget = estimate - excess
	}
	from := 0
	for kept, i := range b.chosen {
		v.postpone(b.updates[from:i])
		b.updates[kept], from = b.updates[i], int(i)+1
	}
	v.postpone(b.updates[from:])
	if _, found := slices.BinarySearch(b.chosen, uint32(b.own)); !found {
		b.own = -1
	}
	b.updates = b.updates[:len(b.chosen)]
	return size
}

// score gives each update its rate times its wait. It works in separate passes so
// that the processor can overlap the square roots and divisions.
func (v *Viewer) score(b *bench) {
	s, updates := v.server, b.updates
	b.scores, b.distances = resized(b.scores, len(updates)), resized(b.distances, len(updates))
	scores, distances, radius := b.scores, b.distances, v.radius
	for i := range updates {
		distances[i] = 0
		if root := s.root(v.entries[updates[i].entry].index); v.hasEye && s.entities[root].flags&isIndexed != 0 {
			distances[i] = s.distanceSquared(v.eye, s.positions[root])
		}
	}
	for i, squared := range distances {
		d := float32(math.Sqrt(float64(squared)))
		rate := 4 / (1 + float32(3*(d/radius)))
		if !(d < radius) {
			rate = 1
		}
		distances[i], scores[i] = d, rate
	}
	for i := range updates {
		u, rate := &updates[i], scores[i]
		n := &v.entries[u.entry]
		resting := s.rest.AtRest(n.index)
		if resting {
			rate *= restingShare
		}
		switch {
		case u.copies > 0:
			scores[i] = minRate / float32(u.copies+1) // below all real news
			continue
		case n.shape == 0:
			rate = departureRate
		case s.cfg.Priority != nil:
			rate = v.ask(Waiting{v, n.key(), n.shape.reason(), distances[i], resting, rate})
		}
		scores[i] = rate * float32(v.records[n.record].wait+1)
	}
}

// ask returns the game's rate for an entity, within bounds.
func (v *Viewer) ask(w Waiting) float32 {
	if rate := v.server.cfg.Priority(w); !math.IsNaN(float64(rate)) {
		return min(max(rate, minRate), maxRate)
	}
	return w.Rate
}
