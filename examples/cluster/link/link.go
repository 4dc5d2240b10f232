// Package link is the datagram that a client sends its gateway: a [Report]. The
// gateway answers with bare packets from package replicate.
//
// Nothing is authenticated or encrypted, and the client says where it looks from.
// A game puts its own transport here.
package link

import (
	"encoding/binary"
	"errors"
	"math"
)

const (
	format     = 1
	headerSize = 17
	// MaxSize is the size in bytes of the largest report.
	MaxSize = 128
)

// ErrMalformed reports a datagram that is not a [Report].
var ErrMalformed = errors.New("link: malformed report")

// Report joins a gateway, moves the eye and acknowledges packets, all at once.
type Report struct {
	Session uint32 // differs each time the client joins
	Seq     uint32 // counts the session's reports, and wraps
	X, Z    float32
	Ack     []byte // empty until a packet has arrived
}

// Append appends the report's datagram.
func (r Report) Append(dst []byte) []byte {
	dst = append(dst, format)
	for _, word := range [...]uint32{r.Session, r.Seq, math.Float32bits(r.X), math.Float32bits(r.Z)} {
		dst = binary.LittleEndian.AppendUint32(dst, word)
	}
	return append(dst, r.Ack...)
}

// Decode reads a report, whose Ack borrows the datagram. X and Z may be any float.
func Decode(datagram []byte) (Report, error) {
	if len(datagram) < headerSize || len(datagram) > MaxSize || datagram[0] != format {
		return Report{}, ErrMalformed
	}
	word := func(i int) uint32 { return binary.LittleEndian.Uint32(datagram[1+4*i:]) }
	return Report{word(0), word(1), math.Float32frombits(word(2)), math.Float32frombits(word(3)), datagram[headerSize:]}, nil
}
