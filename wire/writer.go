package wire

import (
	"encoding/binary"
	"math/bits"
)

// Writer appends bits to a byte slice. The zero value is ready to use. It
// allocates only when the slice given to [Writer.Reset] runs out of capacity.
type Writer struct {
	buf   []byte // the caller's bytes, then whole 64-bit words
	acc   uint64 // bits not yet in buf; zero above the lowest n
	n     uint   // below 64
	start int    // how much of buf is the caller's
}

// Mark is a position in a [Writer].
type Mark struct {
	size int
	acc  uint64
	n    uint
}

// Reset starts a new stream after dst's contents.
func (w *Writer) Reset(dst []byte) { *w = Writer{buf: dst, start: len(dst)} }

// Bits writes the low n bits of v. The caller keeps n between 0 and 64.
func (w *Writer) Bits(v uint64, n int) {
	v &= 1<<uint(n) - 1
	w.acc |= v << (w.n & 63)
	w.n += uint(n)
	if w.n >= 64 {
		w.buf = binary.LittleEndian.AppendUint64(w.buf, w.acc)
		w.n -= 64
		w.acc = v >> (uint(n) - w.n)
	}
}

// Bool writes one bit.
func (w *Writer) Bool(b bool) {
	if b {
		w.acc |= 1 << (w.n & 63)
	}
	w.n++
	if w.n == 64 {
		w.buf = binary.LittleEndian.AppendUint64(w.buf, w.acc)
		w.acc, w.n = 0, 0
	}
}

// Golomb writes v in the exponential Golomb code of order k, from 0 to 64, which
// suits values near 2^k. With m = (v>>k)+1 and z = floor(log2 m), the code is z
// zeros, a one, the low z bits of m, then the low k bits of v.
func (w *Writer) Golomb(v uint64, k int) {
	m := v>>(k&63) + 1
	z := uint(bits.Len64(m|1) - 1)
	n := 2*z + 1 + uint(k)
	if n >= 64 || m == 0 {
		w.longGolomb(v, k)
		return
	}
	body := m&^(1<<(z&63)) | v<<(z&63)
	w.Bits((body<<1|1)<<(z&63), int(n&63))
}

func (w *Writer) longGolomb(v uint64, k int) {
	z := (GolombLen(v, k) - k) / 2
	w.Bits(0, z)
	w.Bool(true)
	w.Bits(v>>uint(k)+1, z)
	w.Bits(v, k)
}

// Uvarint writes v in groups of eight bits, as [binary.AppendUvarint] does, but
// at any bit position.
func (w *Writer) Uvarint(v uint64) {
	for ; v >= 0x80; v >>= 7 {
		w.Bits(v|0x80, 8)
	}
	w.Bits(v, 8)
}

// Varint writes the [Zigzag] of v with [Writer.Uvarint].
func (w *Writer) Varint(v int64) { w.Uvarint(Zigzag(v)) }

// Copy writes n bits of src, starting at bit from. It panics if src lacks them.
func (w *Writer) Copy(src []byte, from, n int) {
	if from < 0 || n < 0 || n > len(src)*8-from {
		panic("wire: Copy: from and n reach outside src")
	}
	if words := min(n/64, (len(src)-from/8-1)/8); words > 0 {
		w.copyWords(src[from/8:][:8*words+1], uint(from%8))
		from, n = from+64*words, n-64*words
	}
	for ; n > peekBits; from, n = from+peekBits, n-peekBits {
		w.Bits(peek(src, from), peekBits)
	}
	w.Bits(peek(src, from), n)
}

// copyWords writes the whole words of src that follow its first few bits.
func (w *Writer) copyWords(src []byte, skip uint) {
	buf, acc, n := w.buf, w.acc, w.n&63
	for ; len(src) > 8; src = src[8:] {
		v := binary.LittleEndian.Uint64(src)>>(skip&7) | uint64(src[8])<<56<<(8-skip&7)
		buf, acc = binary.LittleEndian.AppendUint64(buf, acc|v<<n), v>>1>>(63-n)
	}
	w.buf, w.acc = buf, acc
}

// Len returns the number of bits written since [Writer.Reset].
func (w *Writer) Len() int { return (len(w.buf)-w.start)*8 + int(w.n) }

// Mark returns the present position, for [Writer.Undo].
func (w *Writer) Mark() Mark { return Mark{len(w.buf), w.acc, w.n} }

// Undo takes back everything written since m. A mark is valid until the writer
// is reset or undone to an earlier one.
func (w *Writer) Undo(m Mark) { w.buf, w.acc, w.n = w.buf[:m.size], m.acc, m.n }

// Bytes returns the slice given to [Writer.Reset] followed by what was written,
// padded with zeros to a whole byte. Writing may continue afterwards, which
// overwrites the result.
func (w *Writer) Bytes() []byte {
	var tail [8]byte
	binary.LittleEndian.PutUint64(tail[:], w.acc)
	out := append(w.buf, tail[:(w.n+7)/8]...)
	w.buf = out[:len(w.buf)]
	return out
}

// GolombLen returns the number of bits that [Writer.Golomb] writes.
func GolombLen(v uint64, k int) int {
	m := v>>uint(k) + 1
	if m == 0 {
		return 129
	}
	return 2*bits.Len64(m) - 1 + k
}

// Zigzag maps 0, -1, 1, -2, 2... to 0, 1, 2, 3, 4...
func Zigzag(v int64) uint64 { return uint64(v<<1 ^ v>>63) }

// Unzigzag is the inverse of [Zigzag].
func Unzigzag(v uint64) int64 { return int64(v>>1) ^ -int64(v&1) }
