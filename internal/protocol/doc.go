// Package protocol holds only tests. They pin the packet format to the golden
// transcripts in testdata, and hold docs/protocol.md to it with a second client
// that shares no code with the library.
//
// The server may come to choose other packets for the same game: then run
// go test ./internal/protocol -update. Stored packets that no longer decode mean
// that the format has broken, and -update refuses to replace them. A change to
// the script's own schema needs its transcript deleted first.
package protocol
