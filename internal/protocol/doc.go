// Package protocol holds only tests. They pin the packet format, and hold
// docs/protocol-1.md to it with a second client that shares no code with the library.
//
// The golden transcripts, testdata/*.txt, test decoding. Both clients replay them,
// and they are never rewritten: one that fails means that format 1 has broken. To
// cover more, add a file.
//
// The recordings, testdata/recorded/*.txt, test the server's choice of packets.
// When that changes on purpose, run go test ./internal/protocol -update.
package protocol
