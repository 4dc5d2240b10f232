package roster

// Depart sees key off. Its seat is freed, or held if [Config.HoldSeats] is set;
// departing again then answers [Held] again. Nobody is promoted until
// [Roster.Resolve]. For a closed connection, use [Roster.Disconnect].
func (r *Roster[K]) Depart(key K) Departure {
	if r.hold {
		if seat, ok := r.slots.Hold(key); ok {
			return Departure{Held, seat}
		}
	}
	return r.Remove(key)
}

// Disconnect is [Roster.Depart] for the connection that holds ticket. If key has
// been admitted again since, as when a player reconnects before the old
// connection is seen to close, it changes nothing and answers [Superseded].
func (r *Roster[K]) Disconnect(key K, ticket Ticket) Departure {
	if m, ok := r.members[key]; ok && m.ticket != ticket {
		return Departure{Superseded, NoSeat}
	}
	return r.Depart(key)
}

// Remove takes key out for good, as for a kick: its seat is freed, never held.
func (r *Roster[K]) Remove(key K) Departure {
	if _, ok := r.members[key]; !ok {
		return Departure{NotPresent, NoSeat}
	}
	delete(r.members, key)
	if seat, ok := r.slots.Remove(key); ok {
		return Departure{Freed, seat}
	}
	r.queue.Remove(key)
	return Departure{Unwaitlisted, NoSeat}
}

// Expire opens and returns the seat held for key, whose time to return is up.
// It does nothing to any other key, such as one that is back.
func (r *Roster[K]) Expire(key K) (int, bool) {
	seat, _ := r.slots.SeatOf(key)
	if r.slots.State(seat) != SeatHeld {
		return NoSeat, false
	}
	r.Remove(key)
	return seat, true
}
