package roster

import (
	"iter"

	"github.com/earshot-go/earshot/internal/mapkey"
)

// SeatState says what is in a seat.
type SeatState uint8

const (
	// SeatOpen is a seat that anyone may take.
	SeatOpen SeatState = iota + 1
	// SeatTaken is a seat whose occupant is present.
	SeatTaken
	// SeatHeld is a seat kept for an absent occupant.
	SeatHeld
)

// String returns the state as a lower-case word.
func (s SeatState) String() string { return name(s, "SeatState", "open", "taken", "held") }

// SeatSlots is a fixed row of seats, each open, taken or held, that hands out
// the lowest open one. A held seat counts as occupied.
type SeatSlots[K comparable] struct {
	slots  []slot[K]
	seats  map[K]int
	lowest int // no seat below this is open
}

type slot[K comparable] struct {
	key            K
	occupied, held bool
}

// NewSeatSlots returns capacity open seats. It panics if capacity is negative.
func NewSeatSlots[K comparable](capacity int) *SeatSlots[K] {
	checkCapacity(capacity)
	return &SeatSlots[K]{slots: make([]slot[K], capacity), seats: map[K]int{}}
}

// Seat returns key's seat, first giving it the lowest open one if it has none.
// A held seat stays held.
func (s *SeatSlots[K]) Seat(key K) (int, Seating) {
	if seat, ok := s.seats[key]; ok {
		return seat, Existing
	}
	if s.Open() == 0 || mapkey.Invalid(key) {
		return NoSeat, Refused
	}
	for s.slots[s.lowest].occupied {
		s.lowest++
	}
	s.put(s.lowest, key)
	return s.lowest, Fresh
}

// Hold marks key's seat as held, and returns it if there is one.
func (s *SeatSlots[K]) Hold(key K) (int, bool) { return s.setHeld(key, true) }

// Resume marks key's seat as taken again, and returns it if there is one.
func (s *SeatSlots[K]) Resume(key K) (int, bool) { return s.setHeld(key, false) }

// Remove opens key's seat, taken or held, and returns it if there was one.
func (s *SeatSlots[K]) Remove(key K) (int, bool) {
	seat, ok := s.SeatOf(key)
	if ok {
		delete(s.seats, key)
		s.slots[seat] = slot[K]{}
		s.lowest = min(s.lowest, seat)
	}
	return seat, ok
}

// SeatOf returns key's seat, taken or held, if it has one.
func (s *SeatSlots[K]) SeatOf(key K) (int, bool) {
	if seat, ok := s.seats[key]; ok {
		return seat, true
	}
	return NoSeat, false
}

// Occupant returns the key in a taken or held seat.
func (s *SeatSlots[K]) Occupant(seat int) (K, bool) {
	at := s.at(seat)
	return at.key, at.occupied
}

// State returns what is in a seat, or zero if there is no such seat.
func (s *SeatSlots[K]) State(seat int) SeatState {
	switch at := s.at(seat); {
	case at.held:
		return SeatHeld
	case at.occupied:
		return SeatTaken
	case seat < 0 || seat >= len(s.slots):
		return 0
	}
	return SeatOpen
}

// All yields each taken or held seat with its key, in ascending seat order.
func (s *SeatSlots[K]) All() iter.Seq2[int, K] {
	return func(yield func(int, K) bool) {
		for seat, at := range s.slots {
			if at.occupied && !yield(seat, at.key) {
				return
			}
		}
	}
}

// Len returns the number of seats taken or held.
func (s *SeatSlots[K]) Len() int { return len(s.seats) }

// Open returns the number of open seats.
func (s *SeatSlots[K]) Open() int { return len(s.slots) - len(s.seats) }

// Capacity returns the number of seats.
func (s *SeatSlots[K]) Capacity() int { return len(s.slots) }

// Clear opens every seat.
func (s *SeatSlots[K]) Clear() {
	clear(s.slots)
	clear(s.seats)
	s.lowest = 0
}

func (s *SeatSlots[K]) at(seat int) slot[K] {
	if seat < 0 || seat >= len(s.slots) {
		return slot[K]{}
	}
	return s.slots[seat]
}

// put places a key that has no seat in an open one.
func (s *SeatSlots[K]) put(seat int, key K) {
	s.slots[seat] = slot[K]{key: key, occupied: true}
	s.seats[key] = seat
}

func (s *SeatSlots[K]) setHeld(key K, held bool) (int, bool) {
	seat, ok := s.SeatOf(key)
	if ok {
		s.slots[seat].held = held
	}
	return seat, ok
}

func checkCapacity(capacity int) {
	if capacity < 0 {
		panic("roster: capacity is negative")
	}
}
