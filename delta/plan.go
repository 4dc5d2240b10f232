package delta

import (
	"math"
	"slices"
)

// Plan overwrites p with the next packet, reusing its slices, and records it as
// sent. The packet gives the present membership of each key that changed after
// the newest acknowledged packet. It gives the whole set instead when that is
// smaller, or when there is no such packet to build on.
//
// Send it even if it names no key: its digest is what finds a wrong mirror.
func (b *Baseline[K]) Plan(p *Packet[K]) {
	naive, first := b.config.Policy == Naive, b.restarting()
	base := b.acked
	if naive {
		base = b.seq
	}
	b.seq++
	b.forget(base)
	based := base >= b.floor
	if first {
		b.startOver()
	} else {
		b.admit(based)
	}

	p.Seq, p.Base, p.Digest = b.seq, base, b.sent.Sum64()
	p.Full = !based || len(b.log) > b.sent.Len()
	p.Entered, p.Left = p.Entered[:0], p.Left[:0]
	if p.Full {
		p.Base, p.Entered = 0, b.appendSent(p.Entered)
		b.counts.FullPackets++
	} else {
		p.Entered, p.Left = split(b.log, p.Entered, p.Left)
	}

	b.digests[b.seq&uint64(len(b.digests)-1)] = p.Digest
	if b.based && !based {
		b.counts.Rebuilds++
	}
	b.based = based
	b.counts.Packets++
	b.counts.Keys += uint64(len(p.Entered) + len(p.Left))
}

// forget drops the logged changes that the client has as of packet base. It also
// drops those older than the history, and raises the floor above them, unless
// MaxKeys bounds the log already.
func (b *Baseline[K]) forget(base uint64) {
	through := max(base, b.floor)
	if history := uint64(b.config.History); b.config.MaxKeys == 0 && b.seq > through+history {
		through = b.seq - history
		for _, c := range b.log {
			if c.seq() <= through {
				b.floor = max(b.floor, c.seq())
			}
		}
	}
	log, kept := b.log, 0
	for _, c := range log {
		log[kept] = c
		kept += int((through - c.seq()) >> 63) // one if c is later
	}
	b.log = log[:kept]
}

// startOver makes the sent set as much of the set as one packet holds.
func (b *Baseline[K]) startOver() {
	b.sent.Clear()
	for i, key := range b.set {
		if b.config.MaxKeys == 0 || i < b.config.MaxKeys {
			b.sent.Insert(uint64(key))
		} else {
			b.waiting = append(b.waiting, entering(key, b.seq))
		}
	}
}

// admit moves waiting changes into the sent set and the log. Under MaxKeys it
// keeps the log within the cap, and the sent set too while that must go whole.
// Every packet thus describes a whole set, which its digest can vouch for.
func (b *Baseline[K]) admit(based bool) {
	room := math.MaxInt
	if b.config.MaxKeys > 0 {
		room = b.config.MaxKeys - len(b.log)
		if !based {
			room = min(room, b.config.MaxKeys-b.sent.Len())
		}
	}
	admitted := b.waiting
	if len(admitted) <= room {
		b.waiting = b.waiting[:0]
	} else {
		admitted = b.takeOldest(room)
	}
	for i, c := range admitted {
		if c.entered() {
			b.sent.Insert(uint64(c.key))
		} else {
			b.sent.Remove(uint64(c.key))
		}
		admitted[i].stamp = b.seq<<1 | c.stamp&1
	}
	b.log = merge(b.log, admitted, false)
}

// takeOldest removes from waiting, and returns, the n changes that have waited
// longest. Among equals, departures go first, then lower keys.
func (b *Baseline[K]) takeOldest(n int) []change[K] {
	if n == 0 {
		return nil
	}
	b.stamps = b.stamps[:0]
	for _, c := range b.waiting {
		b.stamps = append(b.stamps, c.stamp)
	}
	slices.Sort(b.stamps)
	last := b.stamps[n-1]
	older, _ := slices.BinarySearch(b.stamps, last)
	ties := n - older
	taken, kept := b.batch[:0], b.waiting[:0]
	for _, c := range b.waiting {
		switch {
		case c.stamp < last:
			taken = append(taken, c)
		case c.stamp == last && ties > 0:
			taken = append(taken, c)
			ties--
		default:
			kept = append(kept, c)
		}
	}
	b.batch, b.waiting = taken, kept
	return taken
}

// appendSent appends the sent set: the set, with the waiting changes undone.
func (b *Baseline[K]) appendSent(dst []K) []K {
	rest := b.set
	for _, c := range b.waiting {
		i, found := search(rest, c.key)
		dst, rest = append(dst, rest[:i]...), rest[i:]
		if found {
			rest = rest[1:]
		} else {
			dst = append(dst, c.key)
		}
	}
	return append(dst, rest...)
}

// split deals the log's keys into two empty slices, without branching on them.
func split[K Key](log []change[K], entered, left []K) ([]K, []K) {
	entered, left = slices.Grow(entered, len(log))[:len(log)], slices.Grow(left, len(log))[:len(log)]
	in := 0
	for i, c := range log {
		entered[in], left[i-in] = c.key, c.key
		in += int(c.stamp & 1)
	}
	return entered[:in], left[:len(log)-in]
}
