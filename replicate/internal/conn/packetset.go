package conn

import (
	"math/bits"

	"github.com/earshot-go/earshot/replicate/internal/codec"
)

// PacketSet is a set of a stream's last [codec.Window] packets. Packet n is bit n%Window.
type PacketSet uint64

// Only returns the set of one packet.
func Only(seq codec.Seq) PacketSet { return 1 << (seq % codec.Window) }

// Has reports whether the set holds a packet, which must be within the window.
func (s PacketSet) Has(seq codec.Seq) bool { return s&Only(seq) != 0 }

// Age counts packets back from the last one sent, whose age is 0.
type Age int

// NoAge is beyond the window.
const NoAge Age = codec.Window

// AgeSet is a [PacketSet] turned so that its top bit is the last packet sent.
type AgeSet uint64

// Newest returns the least age in the set, or [NoAge].
func (s AgeSet) Newest() Age { return Age(bits.LeadingZeros64(uint64(s))) }

// Oldest returns the greatest age in a set that is not empty.
func (s AgeSet) Oldest() Age { return NoAge - 1 - Age(bits.TrailingZeros64(uint64(s))) }

// NewestFrom returns the least age in the set that is at least from, or [NoAge] or more.
func (s AgeSet) NewestFrom(from Age) Age { return from + (s << uint(from)).Newest() }

// Has reports whether the set holds an age.
func (s AgeSet) Has(age Age) bool { return s<<uint(age)>>63 != 0 }

// Without returns the set less an age within the window.
func (s AgeSet) Without(age Age) AgeSet { return s &^ (1 << 63 >> uint(age)) }
