package codec

import "github.com/earshot-go/earshot/wire"

// MaxPacket is the most bytes in a packet.
const MaxPacket = 1<<16 - 1

const (
	// EndBits are the end of the events and the crowd's flag.
	EndBits Bits = 2
	// TailBits are those and the synced flag.
	TailBits = 1 + EndBits
	// MaxFrameBits bounds a packet less its updates, events and crowd.
	MaxFrameBits = maxHeaderBits + MaxStatusBits + ShortListBits + TailBits
)

// WriteEmpty ends a packet that has only a header.
func WriteEmpty(w *wire.Writer) {
	InputStatus{}.Write(w)
	WriteRankedCount(w, 0)
	WriteKeyedCount(w, 0)
	w.Bits(0, int(TailBits))
}
