package conformance

import (
	"slices"

	"github.com/earshot-go/earshot/roster"
)

var (
	admissions = map[roster.AdmissionKind]string{
		roster.Seated: "seated", roster.Resumed: "resumed", roster.Waitlisted: "waitlisted",
		roster.Full: "full", roster.Locked: "locked",
	}
	departures = map[roster.DepartureKind]string{
		roster.Freed: "freed", roster.Held: "held", roster.Unwaitlisted: "unwaitlisted", roster.NotPresent: "not_present",
	}
)

func (l line) roster() *roster.Roster[wide] {
	return roster.New[wide](roster.Config{Capacity: l.Capacity, Waitlist: l.Waitlist, HoldSeats: l.Hold})
}

func rosterOps(setup line) ops { return opsOn(setup.roster()) }

func opsOn(r *roster.Roster[wide]) ops {
	return ops{
		"admit": func(l line) any {
			a := r.AdmitRanked(l.Key, l.Rank)
			answer := withSeat(admissions[a.Kind], a.Seat)
			switch a.Kind {
			case roster.Seated:
				answer["fresh"] = a.Fresh
			case roster.Waitlisted:
				answer["position"] = a.Position
			}
			return answer
		},
		"depart": func(l line) any {
			d := r.Depart(l.Key)
			return withSeat(departures[d.Kind], d.Seat)
		},
		"expire": func(l line) any { return maybe(r.Expire(l.Key)) },
		"resolve": func(line) any {
			return mapped(r.Resolve(nil), func(s roster.Shuffle[wide]) list { return list{s.Kind.String(), s.Key, s.Seat} })
		},
		"lock":   do(func(line) { r.Lock() }),
		"unlock": do(func(line) { r.Unlock() }),
		"state": func(line) any {
			var seats, held, waiting list
			for seat := range r.Capacity() {
				seats = append(seats, maybe(r.Occupant(seat)))
				if r.State(seat) == roster.SeatHeld {
					held = append(held, seat)
				}
			}
			for _, key := range r.Waiting() {
				waiting = append(waiting, key)
			}
			return object{"seats": seats, "held": held, "waiting": waiting}
		},
	}
}

func withSeat(kind string, seat int) object {
	if seat == roster.NoSeat {
		return object{"kind": kind}
	}
	return object{"kind": kind, "seat": seat}
}

func crewOps(setup line) ops {
	r := setup.roster()
	crew, all := roster.NewCrew(r), opsOn(r)
	all["fill"] = func(l line) any {
		return crew.Fill(nil, l.Count, l.Rank, func(bot int) wide { return wide(l.Base + bot) })
	}
	all["prune"] = func(line) any { return crew.Prune(nil) }
	all["seats"] = func(line) any { return slices.Collect(crew.Seats()) }
	all["vacate"] = func(l line) any { return crew.Vacate(l.Seat) }
	return all
}
