// Package codec is the packet format, as pure functions over plain structs. Each
// part has a file, with its write, its read and its size side by side. Nothing
// here remembers a connection. docs/protocol-1.md gives every bit.
//
// A packet to a client is, in order:
//
//	header       version, epoch, number, and a greeting or the base   header.go
//	input status the last input received and run, and the lead        status.go
//	differences  for entities held at the base, by rank among those   list.go, difference.go
//	keyed        whole states and departures, by key                  list.go, keyed.go
//	synced       whether the followed entity is now exact
//	events                                                            event.go
//	crowd                                                             crowd.go
//
// A packet to the server is an acknowledgement (ack.go) and inputs (input.go).
package codec
