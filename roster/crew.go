package roster

import "iter"

// Crew remembers which of a roster's seats belong to bots. Bots are admitted
// like anyone else, so at a worse rank than people they give way to them.
type Crew[K comparable] struct {
	roster *Roster[K]
	bots   *SeatSlots[K] // where each bot was when the crew last seated it
	moved  []bool        // by seat: its bot was refilled elsewhere before a prune
}

// NewCrew returns a crew of no bots for r. It panics if r is nil.
func NewCrew[K comparable](r *Roster[K]) *Crew[K] {
	if r == nil {
		panic("roster: NewCrew's roster is nil")
	}
	return &Crew[K]{roster: r, bots: NewSeatSlots[K](r.Capacity()), moved: make([]bool, r.Capacity())}
}

// Fill admits bots 0 to count-1 at the given rank, and appends their seats to
// dst in that order. It stops at the first that is not [Seated], and does not
// leave that one on the waitlist.
//
// keyOf names each bot, and must keep clear of people's keys; the top of the id
// space serves well. Naming a seated bot again yields its present seat, so a
// fill that is to add bots needs new keys.
func (c *Crew[K]) Fill(dst []int, count, rank int, keyOf func(bot int) K) []int {
	for bot := range count {
		key := keyOf(bot)
		_, known := c.roster.members[key]
		answer := c.roster.AdmitRanked(key, rank)
		if answer.Kind != Seated {
			if !known {
				c.roster.Remove(key)
			}
			break
		}
		c.record(answer.Seat, key)
		dst = append(dst, answer.Seat)
	}
	return dst
}

// record notes a seated bot, settling whatever a missed prune left in its way.
func (c *Crew[K]) record(seat int, key K) {
	if old, ok := c.bots.Remove(key); ok {
		c.moved[old] = true
	}
	c.Vacate(seat)
	c.bots.put(seat, key)
	c.moved[seat] = false
}

// Vacate stands down the bot in seat, and reports whether there was one. The
// seat is freed even on a roster that holds seats.
func (c *Crew[K]) Vacate(seat int) bool {
	key, ok := c.bots.Occupant(seat)
	if ok {
		c.bots.Remove(key)
		c.roster.Remove(key)
	}
	return ok
}

// Prune takes every bot that has lost its seat out of the roster, waitlist
// included, and appends the seats that they lost to dst in ascending order. Call
// it after each [Roster.Resolve].
func (c *Crew[K]) Prune(dst []int) []int {
	for seat, moved := range c.moved {
		key, lost := c.bots.Occupant(seat)
		if lost {
			now, _ := c.roster.SeatOf(key)
			lost = now != seat
		}
		if lost || moved {
			c.Vacate(seat)
			c.moved[seat] = false
			dst = append(dst, seat)
		}
	}
	return dst
}

// Seats yields the bots' seats in ascending order, so that bots which share a
// random stream draw from it in the same order on every run. A displaced bot's
// seat is included until it is pruned. Bots may be vacated along the way.
func (c *Crew[K]) Seats() iter.Seq[int] {
	return func(yield func(int) bool) {
		for seat := range c.bots.All() {
			if !yield(seat) {
				return
			}
		}
	}
}

// Bot returns the key of the bot in seat, if there is one.
func (c *Crew[K]) Bot(seat int) (K, bool) { return c.bots.Occupant(seat) }

// Len returns the number of bots.
func (c *Crew[K]) Len() int { return c.bots.Len() }
