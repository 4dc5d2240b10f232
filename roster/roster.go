package roster

import (
	"cmp"
	"iter"

	"github.com/earshot-go/earshot/internal/mapkey"
)

const defaultMaxWaiting = 4096

// Config sets up a [Roster].
type Config struct {
	// Capacity is the number of seats. It must be positive.
	Capacity int
	// Waitlist queues the keys that cannot be seated, instead of turning them away.
	Waitlist bool
	// MaxWaiting is the most keys that may wait; further ones are turned away,
	// whatever their rank. The default is 4,096.
	MaxWaiting int
	// HoldSeats keeps a departed key's seat until it returns or [Roster.Expire].
	HoldSeats bool
}

// Roster decides who sits where, and who waits. Lower ranks are better.
type Roster[K comparable] struct {
	slots      *SeatSlots[K]
	queue      RankedQueue[K]
	members    map[K]member // everyone in slots or queue
	maxWaiting int          // zero without a waitlist
	hold       bool
	locked     bool
	issued     Ticket
}

type member struct {
	rank   int
	ticket Ticket
}

// New returns an empty, unlocked roster. It panics if cfg.Capacity is not
// positive or cfg.MaxWaiting is negative.
func New[K comparable](cfg Config) *Roster[K] {
	if cfg.Capacity <= 0 {
		panic("roster: Config.Capacity is not positive")
	}
	if cfg.MaxWaiting < 0 {
		panic("roster: Config.MaxWaiting is negative")
	}
	r := &Roster[K]{slots: NewSeatSlots[K](cfg.Capacity), members: map[K]member{}, hold: cfg.HoldSeats}
	if cfg.Waitlist {
		r.maxWaiting = cmp.Or(cfg.MaxWaiting, defaultMaxWaiting)
	}
	return r
}

// Admit is [Roster.AdmitRanked] at rank zero.
func (r *Roster[K]) Admit(key K) Admission { return r.AdmitRanked(key, 0) }

// AdmitRanked lets key in. A key that is already seated, held or waiting keeps
// its place and its rank, even while the roster is locked. A newcomer takes the
// lowest open seat, unless the roster is locked or a key of equal or better rank
// is waiting; failing that it joins the waitlist, or is turned away.
//
// Every accepted admission issues a new [Ticket], which supersedes the key's last.
func (r *Roster[K]) AdmitRanked(key K, rank int) Admission {
	var answer Admission
	m, known := r.members[key]
	if known {
		answer = r.readmit(key)
	} else {
		answer, m.rank = r.admitNewcomer(key, rank), rank
	}
	if answer.Kind.Accepted() {
		r.issued++
		m.ticket, answer.Ticket = r.issued, r.issued
		r.members[key] = m
	}
	return answer
}

func (r *Roster[K]) readmit(key K) Admission {
	seat, seated := r.slots.SeatOf(key)
	switch {
	case !seated:
		position, _ := r.queue.Position(key)
		return Admission{Kind: Waitlisted, Seat: NoSeat, Position: position}
	case r.slots.State(seat) == SeatHeld:
		r.slots.Resume(key)
		return Admission{Kind: Resumed, Seat: seat}
	}
	return Admission{Kind: Seated, Seat: seat}
}

func (r *Roster[K]) admitNewcomer(key K, rank int) Admission {
	_, headRank, waiting := r.queue.Peek()
	switch {
	case mapkey.Invalid(key):
		return Admission{Kind: InvalidKey, Seat: NoSeat}
	case !r.locked && r.slots.Open() > 0 && (!waiting || rank < headRank):
		seat, _ := r.slots.Seat(key)
		return Admission{Kind: Seated, Seat: seat, Fresh: true}
	case r.queue.Len() < r.maxWaiting:
		position, _ := r.queue.Push(key, rank)
		return Admission{Kind: Waitlisted, Seat: NoSeat, Position: position}
	case r.locked:
		return Admission{Kind: Locked, Seat: NoSeat}
	}
	return Admission{Kind: Full, Seat: NoSeat}
}

// Lock stops newcomers and waiting keys from taking seats.
func (r *Roster[K]) Lock() { r.locked = true }

// Unlock undoes [Roster.Lock]. Waiting keys move at the next [Roster.Resolve].
func (r *Roster[K]) Unlock() { r.locked = false }

// Locked reports whether the roster is locked.
func (r *Roster[K]) Locked() bool { return r.locked }

// SeatOf returns key's seat, taken or held, if it has one.
func (r *Roster[K]) SeatOf(key K) (int, bool) { return r.slots.SeatOf(key) }

// Occupant returns the key in a taken or held seat.
func (r *Roster[K]) Occupant(seat int) (K, bool) { return r.slots.Occupant(seat) }

// State returns what is in a seat, or zero if there is no such seat.
func (r *Roster[K]) State(seat int) SeatState { return r.slots.State(seat) }

// Position returns key's place on the waitlist, from zero, if it is waiting.
func (r *Roster[K]) Position(key K) (int, bool) { return r.queue.Position(key) }

// All yields each taken or held seat with its key, in ascending seat order.
func (r *Roster[K]) All() iter.Seq2[int, K] { return r.slots.All() }

// Waiting yields each position on the waitlist with its key, from the head. Do
// not change the roster meanwhile.
func (r *Roster[K]) Waiting() iter.Seq2[int, K] { return r.queue.All() }

// Len returns the number of seats taken or held.
func (r *Roster[K]) Len() int { return r.slots.Len() }

// CountWaiting returns the length of the waitlist.
func (r *Roster[K]) CountWaiting() int { return r.queue.Len() }

// Capacity returns the number of seats.
func (r *Roster[K]) Capacity() int { return r.slots.Capacity() }

// Clear opens every seat and empties the waitlist. It leaves the lock as it is.
func (r *Roster[K]) Clear() {
	r.slots.Clear()
	r.queue.Clear()
	clear(r.members)
}
