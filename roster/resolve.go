package roster

// Resolve moves waiting keys into seats, and appends the moves to dst in the
// order made. Nothing else promotes, so call it each tick or between rounds. It
// does nothing while the roster is locked.
//
// Open seats go first, lowest first, to the head of the waitlist. Then, while
// the head outranks the worst occupant, they change places: the occupant is
// [Displaced] to wait behind its equals, and the head is [Promoted]. Among equally
// bad occupants the highest seat goes first. A held seat is never taken.
func (r *Roster[K]) Resolve(dst []Shuffle[K]) []Shuffle[K] {
	for !r.locked && r.queue.Len() > 0 {
		head, headRank, _ := r.queue.Peek()
		if r.slots.Open() == 0 {
			seat, rank := r.worstOccupant(headRank)
			if seat == NoSeat {
				break
			}
			loser, _ := r.slots.Occupant(seat)
			r.slots.Remove(loser)
			r.queue.Push(loser, rank)
			dst = append(dst, Shuffle[K]{Displaced, loser, seat})
		}
		r.queue.Pop()
		seat, _ := r.slots.Seat(head)
		dst = append(dst, Shuffle[K]{Promoted, head, seat})
	}
	return dst
}

// worstOccupant returns NoSeat unless someone present ranks worse than bar.
func (r *Roster[K]) worstOccupant(bar int) (seat, rank int) {
	seat, rank = NoSeat, bar
	for s := r.slots.Capacity() - 1; s >= 0; s-- {
		if at := r.slots.at(s); at.occupied && !at.held && r.members[at.key].rank > rank {
			seat, rank = s, r.members[at.key].rank
		}
	}
	return seat, rank
}
