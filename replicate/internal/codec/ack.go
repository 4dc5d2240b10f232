package codec

import "github.com/earshot-go/earshot/wire"

// maxAckBits bounds a packet to the server, less its inputs.
const maxAckBits = preambleBits + 13 + Window + 13 + 2*64

// Receipts says which of the packets between the newest applied and its base were
// applied too.
type Receipts struct {
	Count   Seq
	Applied uint64 // bit i stands for the packet i+1 before the newest
}

// WriteAck starts a packet to the server. The preamble names the newest packet applied.
func WriteAck(w *wire.Writer, p Preamble, earlier Receipts) {
	p.write(w, true)
	earlier.Write(w)
}

// Write writes the receipts.
func (earlier Receipts) Write(w *wire.Writer) {
	w.Golomb(uint64(earlier.Count), baseOrder)
	w.Bits(earlier.Applied, int(earlier.Count))
}

// ReadAckPreamble reads the start of a packet to the server.
func ReadAckPreamble(r *Reader) (Preamble, error) { return readPreamble(r, true) }

// ReadReceipts reads what follows a preamble that names the packet newest.
func ReadReceipts(r *Reader, newest Seq) Receipts {
	count := r.Count(baseOrder, uint64(min(Window-2, newest-1)))
	return Receipts{Seq(count), r.Bits(int(count))}
}
