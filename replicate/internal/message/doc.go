// Package message is all that format 2 sends besides entities: the schema, events,
// requests and their replies, and payloads. A [Server] and a [Client] are the two
// ends of a session, which lasts across connections until either is reset.
//
// A message that names entities is held back, each time that it is to be sent,
// until the client has them as of its tick or gets them in the same packet. So it
// needs no further ordering on the client.
package message
