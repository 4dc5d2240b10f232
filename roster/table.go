package roster

import (
	"iter"
	"slices"

	"github.com/earshot-go/earshot/internal/mapkey"
)

// Seating is the answer of [SeatTable.Seat] and [SeatSlots.Seat].
type Seating uint8

const (
	// Fresh means that the key has only now taken the seat.
	Fresh Seating = iota + 1
	// Existing means that the key already had the seat.
	Existing
	// Refused means that the seats are full, or that the key has a NaN in it.
	Refused
)

// Accepted reports whether the key has a seat.
func (s Seating) Accepted() bool { return s == Fresh || s == Existing }

// String returns the answer as a lower-case word.
func (s Seating) String() string { return name(s, "Seating", "fresh", "existing", "refused") }

// SeatTable seats keys as they arrive, with no lock, waitlist or holding. It
// hands out the seat most recently freed or, failing that, the highest open one.
type SeatTable[K comparable] struct {
	slots *SeatSlots[K]
	free  []int // a stack
}

// NewSeatTable returns capacity open seats. It panics if capacity is negative.
func NewSeatTable[K comparable](capacity int) *SeatTable[K] {
	t := &SeatTable[K]{slots: NewSeatSlots[K](capacity)}
	t.Clear()
	return t
}

// Seat returns key's seat, first giving it one if it has none.
func (t *SeatTable[K]) Seat(key K) (int, Seating) {
	if seat, ok := t.slots.SeatOf(key); ok {
		return seat, Existing
	}
	if len(t.free) == 0 || mapkey.Invalid(key) {
		return NoSeat, Refused
	}
	seat := t.free[len(t.free)-1]
	t.free = t.free[:len(t.free)-1]
	t.slots.put(seat, key)
	return seat, Fresh
}

// Remove opens key's seat, and returns it if there was one.
func (t *SeatTable[K]) Remove(key K) (int, bool) {
	seat, ok := t.slots.Remove(key)
	if ok {
		t.free = append(t.free, seat)
	}
	return seat, ok
}

// Reseat changes the capacity and gives everyone a fresh seat, taking them from
// the highest old seat down. It appends those who no longer fit to dst, in that
// order. Read the new seats with [SeatTable.All]. It panics if capacity is negative.
func (t *SeatTable[K]) Reseat(dst []K, capacity int) []K {
	old := t.slots.slots
	*t = *NewSeatTable[K](capacity)
	for _, at := range slices.Backward(old) {
		if !at.occupied {
			continue
		}
		if _, seating := t.Seat(at.key); seating == Refused {
			dst = append(dst, at.key)
		}
	}
	return dst
}

// SeatOf returns key's seat, if it has one.
func (t *SeatTable[K]) SeatOf(key K) (int, bool) { return t.slots.SeatOf(key) }

// Occupant returns the key in a seat, if there is one.
func (t *SeatTable[K]) Occupant(seat int) (K, bool) { return t.slots.Occupant(seat) }

// All yields each taken seat with its key, in ascending seat order.
func (t *SeatTable[K]) All() iter.Seq2[int, K] { return t.slots.All() }

// Len returns the number of seats taken.
func (t *SeatTable[K]) Len() int { return t.slots.Len() }

// Capacity returns the number of seats.
func (t *SeatTable[K]) Capacity() int { return t.slots.Capacity() }

// Clear opens every seat.
func (t *SeatTable[K]) Clear() {
	t.slots.Clear()
	t.free = t.free[:0]
	for seat := range t.slots.Capacity() {
		t.free = append(t.free, seat)
	}
}
