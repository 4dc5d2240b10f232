package world

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/earshot-go/earshot/examples/cluster/pack"
)

// MaxName is the most bytes in a player's name.
const MaxName = 64

// ID names an entity throughout the cluster, for life. A replicate.Key names it
// only on one gateway.
type ID struct {
	Origin uint32 // differs for every run of every node
	Serial uint32
}

// AvatarID returns the ID of a player's avatar, which is a hash of the name.
func AvatarID(player string) ID {
	sum := sha256.Sum256([]byte(player))
	return IDFromNumber(binary.BigEndian.Uint64(sum[:]))
}

// Number returns the ID as one integer.
func (id ID) Number() uint64 { return uint64(id.Origin)<<32 | uint64(id.Serial) }

// IDFromNumber undoes [ID.Number].
func IDFromNumber(n uint64) ID { return ID{uint32(n >> 32), uint32(n)} }

// Pack writes or reads the ID.
func (id *ID) Pack(c *pack.Coder) {
	pack.Bits(c, &id.Origin, 32)
	pack.Bits(c, &id.Serial, 32)
}

// Status is what a gateway tells a player when its avatar's node is lost, and again
// when it has the avatar back.
type Status struct{ Lost bool }
