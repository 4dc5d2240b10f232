package transport

import (
	"context"
	"net/netip"
)

// Conn is one connection of a carrier. It carries whole frames, and must keep them
// secret and refuse any that is forged or replayed. A carrier hands the server's end
// to [Ticket.Serve], and returns the client's from a [Dialer].
//
// One goroutine calls Read and another Write, and either may block.
type Conn struct {
	// Read waits for a frame, which need be valid only until the next Read. An error
	// ends the connection.
	Read func() ([]byte, error)
	// Write sends a frame, and keeps no reference to it. An error ends the connection.
	Write func(frame []byte) error
	// Close ends the connection, and makes Read and Write return, within about a
	// second whatever the other end does. It is called once. The reason has already
	// been sent if that was possible, and is given for the carrier's own close codes.
	Close func(reason Reason)

	// Carrier names the carrier in events and logs.
	Carrier string
	// Remote is the other end's address when the connection began, if it has one.
	Remote netip.AddrPort
	// FrameLimit is the most bytes in a frame, in either direction. The longest token
	// needs [MaxToken] + 3.
	FrameLimit int
	// Overhead is how many bytes the carrier and the network add to a frame.
	Overhead int
	// Reliable says that every frame arrives, in order, until the connection ends.
	Reliable bool
}

// Dialer connects to a server by one carrier. The context bounds the dialling, and not
// the connection.
type Dialer func(ctx context.Context) (Conn, error)
