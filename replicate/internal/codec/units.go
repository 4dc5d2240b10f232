package codec

import (
	"math/bits"

	"github.com/earshot-go/earshot/wire"
)

// Seq numbers a stream's packets from 1, or counts them. Packet 0 means none.
type Seq uint64

// Window is how many packets a stream remembers. Fewer than that are ever
// unacknowledged, so an acknowledgement always settles the fate of every packet up
// to the one it names: a replica refuses a packet older than its newest, and
// reports all that it applied.
const Window = 64

// Bits is a size in bits.
type Bits int64

// BitsIn returns the size of so many bytes.
func BitsIn(bytes int) Bits { return 8 * Bits(bytes) }

// Bytes returns how many bytes hold b.
func (b Bits) Bytes() int { return int((b + 7) / 8) }

// Written returns the size of what w holds.
func Written(w *wire.Writer) Bits { return Bits(w.Len()) }

// GolombBits returns the size of an Exp-Golomb number.
func GolombBits(v uint64, order int) Bits { return Bits(wire.GolombLen(v, order)) }

// ChoiceBits returns how many bits pick one of n things.
func ChoiceBits(n int) int { return bits.Len(uint(max(n, 1) - 1)) }

// Instant is a moment as one client drew it: a tick with a fraction, and the
// newest packet that it had by then.
type Instant struct {
	Tick   float64
	Packet Seq
}

// InstantSteps is how many parts of a tick an instant tells apart on the wire.
const InstantSteps = 256
