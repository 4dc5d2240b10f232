package transport

import "sync/atomic"

// Stats describes a server or a client. Counts run from its start.
type Stats struct {
	_ incomparable

	Seats       int // on a server: connected or held
	Connections int // on a server: open, with those in a handshake
	Handshakes  int // on a server: connections that have no seat yet

	Joined, Dropped, Resumed, Left uint64 // events
	// Rejected counts the connections that a server turned away before their login: for
	// a limit, an origin or a failed handshake.
	Rejected uint64
	// Refused counts the logins and resumptions that a server denied.
	Refused uint64

	FramesIn, FramesOut uint64
	BytesIn, BytesOut   uint64 // of frames, without the carrier's overhead
	// Limited counts the frames that were over a client's rate: dropped on a datagram
	// carrier, and delayed on a reliable one.
	Limited uint64
	// Overflowed counts the frames that found a queue full, or as datagrams waited in it
	// for over a second.
	Overflowed uint64
	// BadPackets counts the packets that replicate refused, other than as stale.
	BadPackets uint64
}

// counters is the part of [Stats] that any goroutine adds to.
type counters struct {
	events                          [Left + 1]atomic.Uint64
	rejected, refused               atomic.Uint64
	framesIn, framesOut             atomic.Uint64
	bytesIn, bytesOut               atomic.Uint64
	limited, overflowed, badPackets atomic.Uint64
}

func (c *counters) stats() Stats {
	return Stats{
		Joined: c.events[Joined].Load(), Dropped: c.events[Dropped].Load(),
		Resumed: c.events[Resumed].Load(), Left: c.events[Left].Load(),
		Rejected: c.rejected.Load(), Refused: c.refused.Load(),
		FramesIn: c.framesIn.Load(), FramesOut: c.framesOut.Load(),
		BytesIn: c.bytesIn.Load(), BytesOut: c.bytesOut.Load(),
		Limited: c.limited.Load(), Overflowed: c.overflowed.Load(), BadPackets: c.badPackets.Load(),
	}
}
