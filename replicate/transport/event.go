package transport

import (
	"errors"
	"fmt"

	"github.com/earshot-go/earshot/replicate/transport/internal/frame"
)

// Event is a change in a seat, as [Server.Receive] or [Client.Receive] reports it.
type Event struct {
	_ incomparable

	Kind EventKind
	// Peer is whose seat it is. It is nil on a client.
	Peer *Peer
	// Carrier is [Conn.Carrier] of the connection that began or ended, if there was one.
	Carrier string
	// Cause says why, for [Dropped] and [Left].
	Cause *CloseError
}

// EventKind says what became of a seat.
type EventKind uint8

const (
	// Joined is a new seat. A client whose seat was gone when it came back reports
	// Joined again, and has reset its replica.
	Joined EventKind = iota + 1
	// Dropped is the loss of a seat's connection. The seat is held, and the client is
	// trying to get it back.
	Dropped
	// Resumed is a new connection for a seat. A server reports it without Dropped if
	// the client noticed first.
	Resumed
	// Left is the end of a seat, and the last event of a client, even one that never joined.
	Left
)

func (k EventKind) String() string {
	return nameOf(uint8(k), "event", "", "joined", "dropped", "resumed", "left")
}

// Reason says why a connection ended. Its values are those of the Close frame.
type Reason uint8

const (
	// Lost means that the carrier failed, or could not connect.
	Lost Reason = iota
	// Quit means that the client called [Client.Close].
	Quit
	// Kicked means that the game called [Peer.Kick], or closed the viewer.
	Kicked
	// Shutdown means that the game called [Server.Close].
	Shutdown
	// Timeout means that one end heard nothing for too long, or a login took too long.
	Timeout
	// Refused means that [Config.Authenticate] returned an error.
	Refused
	// Full means that the world has reached [replicate.Config.ViewerLimit].
	Full
	// NoSeat means that a secret was wrong, had expired or had been replaced.
	NoSeat
	// Replaced means that a newer connection has the seat.
	Replaced
	// Unsupported means that the ends share no version of the frames or packet format,
	// or that the carrier's packets are too small for the game.
	Unsupported
	// Protocol means that one end sent what the other could not accept, such as
	// packets of another schema.
	Protocol
	// Slow means that a queue filled on a reliable carrier, which may drop nothing.
	Slow
)

func (r Reason) String() string {
	return nameOf(uint8(r), "reason", "lost", "quit", "kicked", "shutdown", "timeout", "refused",
		"full", "no seat", "replaced", "unsupported", "protocol error", "too slow")
}

// resumable reports whether a seat outlives a connection that ends so.
func (r Reason) resumable() bool { return r == Lost || r == Timeout || r == Slow }

func nameOf(value uint8, kind string, names ...string) string {
	if int(value) < len(names) && names[value] != "" {
		return names[value]
	}
	return fmt.Sprintf("%s %d", kind, value)
}

// CloseError says why a connection or a seat ended.
type CloseError struct {
	_ incomparable

	Reason Reason
	// Text is for a person: valid UTF-8, of at most [MaxText] bytes. The other end may
	// have written it.
	Text string
	// Remote reports that the other end gave the reason.
	Remote bool
	// Err is the error behind it on this end, if any. It is never sent.
	Err error
}

func (e *CloseError) Error() string {
	message := "transport: " + e.Reason.String()
	if e.Text != "" {
		message += ": " + e.Text
	}
	if e.Err != nil {
		message += ": " + e.Err.Error()
	}
	return message
}

// Unwrap returns e.Err.
func (e *CloseError) Unwrap() error { return e.Err }

// Refuse returns an error for [Config.Authenticate] whose text the client is shown.
func Refuse(text string) error { return because(Refused, text) }

func because(reason Reason, text string) *CloseError {
	return &CloseError{Reason: reason, Text: frame.Text(text)}
}

const (
	// MaxToken is the most bytes in a token, so that it fits one datagram.
	MaxToken = frame.MaxToken // 1,024
	// MaxText is the most bytes of text that go with a [Reason]. The rest is cut.
	MaxText = frame.MaxText // 200
)

var (
	// ErrConfig reports a setting or an argument that makes no sense.
	ErrConfig = errors.New("transport: invalid configuration")
	// ErrBusy reports too many handshakes, or too many connections from an address.
	ErrBusy = errors.New("transport: too many connections")
	// ErrClosed reports a server that has been closed.
	ErrClosed = errors.New("transport: the server is closed")
)
