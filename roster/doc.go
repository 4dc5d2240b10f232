// Package roster gives the players in a room numbered seats, from zero.
//
//   - Seat players and see them off: [Roster.Admit], [Roster.Depart], [Roster.Remove].
//   - Survive a reconnection that outruns the old connection's close:
//     [Ticket], [Roster.Disconnect].
//   - Keep a seat across an absence: [Config.HoldSeats], [Roster.Expire].
//   - Queue by rank, and let people displace bots: [Config.Waitlist], [Roster.Resolve].
//   - Seat only between rounds: [Roster.Lock].
//   - Fill empty seats with bots: [Crew].
//   - Seat on arrival, with no policy at all: [SeatTable].
//   - Build another policy from the roster's parts: [SeatSlots], [RankedQueue].
//
// Whenever an answer says that a seat is fresh, reset all that you keep for that
// seat, so that the newcomer inherits nothing from its last occupant.
//
// A key is any comparable value without a NaN in it. Nothing here is safe to
// change while another goroutine uses it.
package roster
