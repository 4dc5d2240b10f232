package wire

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

// Errors that [Reader.Err] reports.
var (
	ErrTruncated = errors.New("wire: the input ends inside a value")
	ErrOverflow  = errors.New("wire: a value does not fit 64 bits")
)

// Reader reads what a [Writer] wrote. No input makes it panic: the first failure
// sticks, and that read and every later one give zero. The zero value is empty.
// Where int has 32 bits, the input must be shorter than 256 MiB.
type Reader struct {
	src  []byte
	pos  int // bits read
	left int // bits unread; zero after a failure
	err  error
}

// peekBits is how many bits one load yields at any bit position.
const peekBits = 57

// peek returns at least peekBits bits of src from bit pos, zeros past the end.
func peek(src []byte, pos int) uint64 {
	src = src[pos>>3:]
	var v uint64
	if len(src) >= 8 {
		v = binary.LittleEndian.Uint64(src)
	} else {
		for i, b := range src {
			v |= uint64(b) << (8 * uint(i))
		}
	}
	return v >> (pos & 7)
}

// Reset starts reading src, which the reader borrows, and clears the error.
func (r *Reader) Reset(src []byte) { *r = Reader{src: src, left: max(len(src)*8, 0)} }

// Bits reads n bits. An n outside 0 to 64 fails with [ErrOverflow].
func (r *Reader) Bits(n int) uint64 {
	if uint(n) > 64 {
		return r.fail(ErrOverflow)
	}
	if n > r.left {
		return r.fail(ErrTruncated)
	}
	v := peek(r.src, r.pos)
	if n > peekBits {
		v |= peek(r.src, r.pos+32) << 32
	}
	r.pos += n
	r.left -= n
	return v & (1<<uint(n) - 1)
}

// Bool reads one bit.
func (r *Reader) Bool() bool {
	if r.left == 0 {
		r.fail(ErrTruncated)
		return false
	}
	b := r.src[r.pos>>3] >> (r.pos & 7)
	r.pos++
	r.left--
	return b&1 != 0
}

// Golomb reads a value that [Writer.Golomb] wrote with the same k.
func (r *Reader) Golomb(k int) uint64 {
	if uint(k) > 64 {
		return r.fail(ErrOverflow)
	}
	v := peek(r.src, r.pos)
	z := uint(bits.TrailingZeros64(v))
	n := int(2*z+1) + k
	if n > peekBits || n > r.left {
		return r.longGolomb(k)
	}
	r.pos += n
	r.left -= n
	v >>= (z + 1) & 63
	ones := uint64(1)<<(z&63) - 1
	return (v&ones+ones)<<(k&63) | v>>(z&63)&(1<<(k&63)-1)
}

func (r *Reader) longGolomb(k int) uint64 {
	z := 0
	for !r.Bool() {
		if z++; r.err != nil || z > 64-k {
			return r.fail(ErrOverflow)
		}
	}
	high, carry := bits.Add64(r.Bits(z), 1<<uint(z)-1, 0)
	low := r.Bits(k)
	if r.err != nil || carry != 0 || bits.Len64(high) > 64-k {
		return r.fail(ErrOverflow)
	}
	return high<<uint(k) | low
}

// Uvarint reads a value that [Writer.Uvarint] wrote: ten groups at most.
func (r *Reader) Uvarint() uint64 {
	var v uint64
	for shift := 0; ; shift += 7 {
		group := r.Bits(8)
		if r.err != nil || shift == 63 && group > 1 {
			return r.fail(ErrOverflow)
		}
		v |= group & 0x7F << shift
		if group < 0x80 {
			return v
		}
	}
}

// Varint reads a value that [Writer.Varint] wrote.
func (r *Reader) Varint() int64 { return Unzigzag(r.Uvarint()) }

// Remaining returns the number of unread bits, padding included, or zero after
// a failure.
func (r *Reader) Remaining() int { return r.left }

// Err returns the first failure since [Reader.Reset], or nil.
func (r *Reader) Err() error { return r.err }

// fail records err unless there is an earlier failure, and returns zero.
func (r *Reader) fail(err error) uint64 {
	if r.err == nil {
		r.err = err
	}
	r.left = 0
	return 0
}
