package roster

import "strconv"

// NoSeat is the seat number in an answer that involves no seat.
const NoSeat = -1

// Ticket names one admission of a key. Keep the latest with the connection that
// asked for it, and show it to [Roster.Disconnect] when that connection closes.
// A roster never issues zero, nor the same ticket twice.
type Ticket uint64

// Admission is the answer of [Roster.Admit].
type Admission struct {
	Kind AdmissionKind
	// Seat is the key's seat if it is [Seated] or [Resumed], and otherwise [NoSeat].
	Seat int
	// Fresh says that the key has only now taken the seat.
	Fresh bool
	// Position is the place of a [Waitlisted] key, from zero.
	Position int
	// Ticket is zero if the key was turned away.
	Ticket Ticket
}

// AdmissionKind says how an admission went.
type AdmissionKind uint8

const (
	// Seated means that the key has a seat, which may be [Admission.Fresh].
	Seated AdmissionKind = iota + 1
	// Resumed means that the key is back in the seat held for it. Send it the
	// state again, and reset nothing.
	Resumed
	// Waitlisted means that the key is waiting for [Roster.Resolve].
	Waitlisted
	// Full turns the key away for lack of room.
	Full
	// Locked turns the key away because the roster is locked.
	Locked
	// InvalidKey turns away a key with a NaN in it.
	InvalidKey
)

// Accepted reports whether the key is now seated or waiting.
func (k AdmissionKind) Accepted() bool { return k == Seated || k == Resumed || k == Waitlisted }

// String returns the kind in lower-case words.
func (k AdmissionKind) String() string {
	return name(k, "AdmissionKind", "seated", "resumed", "waitlisted", "full", "locked", "invalid key")
}

// Departure says what became of a key that left.
type Departure struct {
	Kind DepartureKind
	// Seat is the seat that was [Freed] or [Held], and otherwise [NoSeat].
	Seat int
}

// DepartureKind says how a departure went.
type DepartureKind uint8

const (
	// Freed means that the key's seat is now open.
	Freed DepartureKind = iota + 1
	// Held means that the seat is kept until the key returns or [Roster.Expire].
	Held
	// Unwaitlisted means that the key has left the waitlist.
	Unwaitlisted
	// NotPresent means that the key was neither seated nor waiting.
	NotPresent
	// Superseded means that a later connection has taken over, so nobody left.
	Superseded
)

// String returns the kind in lower-case words.
func (k DepartureKind) String() string {
	return name(k, "DepartureKind", "freed", "held", "unwaitlisted", "not present", "superseded")
}

// Shuffle is one move made by [Roster.Resolve].
type Shuffle[K comparable] struct {
	Kind ShuffleKind
	Key  K
	Seat int
}

// ShuffleKind says which way a key moved.
type ShuffleKind uint8

const (
	// Promoted moves a key from the waitlist to a seat, which is always fresh.
	Promoted ShuffleKind = iota + 1
	// Displaced moves a key from its seat to the waitlist.
	Displaced
)

// String returns the kind as a lower-case word.
func (k ShuffleKind) String() string { return name(k, "ShuffleKind", "promoted", "displaced") }

// name spells a value of an enum that counts from one.
func name[E ~uint8](value E, enum string, names ...string) string {
	if value == 0 || int(value) > len(names) {
		return enum + "(" + strconv.Itoa(int(value)) + ")"
	}
	return names[value-1]
}
