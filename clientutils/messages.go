package clientutils

import (
	"strconv"
	"time"
)

// SequencedInput is an input on its way to the server.
type SequencedInput[I any] struct {
	Seq   uint64 // counts from 1
	Input I
}

// AuthoritativeUpdate is the server's word on the entity that a client controls.
type AuthoritativeUpdate[S any] struct {
	State S
	Ack   uint64        // the last input that State includes, or 0 for none
	Time  time.Duration // the server's time at State
}

// Correction is what a server update did to a prediction.
type Correction[S any] struct {
	Seen      S // what was being drawn before the update
	Predicted S // the logical state before the update; Seen too, outside an ease
	Settled   S // the logical state after it
	// Mispredicted reports that Settled disagrees with Predicted.
	Mispredicted bool
}

// Verdict says whether a predictor took a server update.
type Verdict uint8

// The verdicts. A refused update changes nothing.
const (
	// Accepted means that the update was applied.
	Accepted Verdict = iota + 1
	// Stale means that a newer update has been applied already.
	Stale
	// Impossible means that the update acknowledges an input not yet made.
	Impossible
)

// Accepted reports whether the update was applied.
func (v Verdict) Accepted() bool { return v == Accepted }

// String returns the verdict's name in lower case.
func (v Verdict) String() string {
	switch v {
	case Accepted:
		return "accepted"
	case Stale:
		return "stale"
	case Impossible:
		return "impossible"
	}
	return "Verdict(" + strconv.Itoa(int(v)) + ")"
}
