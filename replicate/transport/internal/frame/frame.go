// Package frame encodes the messages that the two ends of a connection exchange, on
// any carrier. docs/frames.md specifies them.
package frame

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	// Version is the version of the frames.
	Version = 1
	// MaxToken is the most bytes in a token.
	MaxToken = 1024
	// MaxText is the most bytes in the text of a Close.
	MaxText = 200
	// Header is what a frame adds to a packet, in bytes.
	Header = 1
)

// Type is a frame's first byte.
type Type uint8

// The types of frame. A receiver passes over any other.
const (
	Packet Type = iota
	Join
	Resume
	Welcome
	Ping
	Pong
	Close
)

// Secret is what gets a client its seat back.
type Secret [32]byte

// Formats is a set of packet formats, with format n in bit n-1.
type Formats uint8

// Has reports whether the set holds a format.
func (f Formats) Has(format int) bool { return format >= 1 && format <= 8 && f>>(format-1)&1 == 1 }

// Frame is any frame. Each field names the types that have it.
type Frame struct {
	Type    Type
	Formats Formats // Join
	Format  uint8   // Welcome
	Reason  uint8   // Close
	Attempt uint32  // Resume
	Secret  Secret  // Resume, Welcome
	Body    []byte  // Packet: the packet; Join: the token; Close: the text
}

var (
	// ErrMalformed reports bytes that are no frame.
	ErrMalformed = errors.New("malformed frame")
	// ErrVersion reports a frame of another version.
	ErrVersion = errors.New("unknown version of the frames")
)

// Append appends the frame to dst.
func (f *Frame) Append(dst []byte) []byte {
	dst = append(dst, byte(f.Type))
	switch f.Type {
	case Join:
		dst = append(dst, Version, byte(f.Formats))
	case Resume:
		dst = append(dst, Version)
		dst = append(binary.BigEndian.AppendUint32(dst, f.Attempt), f.Secret[:]...)
	case Welcome:
		dst = append(append(dst, Version, f.Format), f.Secret[:]...)
	case Close:
		dst = append(dst, f.Reason)
	}
	return append(dst, f.Body...)
}

// Parse reads a frame, whose Body is then part of b.
func Parse(b []byte) (Frame, error) {
	if len(b) == 0 {
		return Frame{}, fmt.Errorf("%w: it is empty", ErrMalformed)
	}
	f, rest := Frame{Type: Type(b[0])}, b[1:]
	versioned := f.Type == Join || f.Type == Resume || f.Type == Welcome
	if versioned && len(rest) > 0 && rest[0] != Version {
		return Frame{}, fmt.Errorf("%w: %d, where this end speaks %d", ErrVersion, rest[0], Version)
	}
	if least, most := f.Type.size(); len(rest) < least || len(rest) > most {
		return Frame{}, fmt.Errorf("%w: type %d in %d bytes", ErrMalformed, f.Type, len(b))
	}
	switch f.Type {
	case Join:
		f.Formats, f.Body = Formats(rest[1]), rest[2:]
	case Resume:
		f.Attempt, f.Secret = binary.BigEndian.Uint32(rest[1:]), Secret(rest[5:])
	case Welcome:
		f.Format, f.Secret = rest[1], Secret(rest[2:])
	case Close:
		f.Reason, f.Body = rest[0], rest[1:]
	default:
		f.Body = rest
	}
	return f, nil
}

// size returns how many bytes may follow the type.
func (t Type) size() (least, most int) {
	const secret, unbounded = len(Secret{}), 1<<31 - 1
	switch t {
	case Packet:
		return 1, unbounded
	case Join:
		return 2, 2 + MaxToken
	case Resume:
		return 5 + secret, 5 + secret
	case Welcome:
		return 2 + secret, 2 + secret
	case Ping, Pong:
		return 0, 0
	case Close:
		return 1, 1 + MaxText
	}
	return 0, unbounded
}

// Text makes s fit a Close: valid UTF-8, cut between characters.
func Text(s string) string {
	s = strings.ToValidUTF8(s, "\uFFFD")
	if len(s) <= MaxText {
		return s
	}
	end := MaxText
	for !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end]
}
