// Package format2 is what packet format 2 adds to package codec, or does otherwise.
// Like that, it is pure functions over plain structs. docs/protocol.md gives every bit.
//
// A packet to a client is, in order:
//
//	header       version, tag, and a greeting or the base         header.go
//	input status as in format 1
//	differences  by rank, each with its collections               package motion, update.go
//	keyed        whole states and departures                      update.go
//	synced       as in format 1
//	extras       if there are any: unreliable events              message.go
//	             the crowd, as in format 1
//	             a report, fragments of messages, and a poll      section.go
//	             extensions, which a client skips
//
// A further packet has only a header and the last two of those. The messages are in
// message.go, and the first is the schema, in description.go.
package format2
