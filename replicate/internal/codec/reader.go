package codec

import (
	"encoding/binary"
	"fmt"

	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// Reader is a wire.Reader that also remembers the first value that made no sense.
// A refused value reads as zero, so that parsing can run on without checks.
type Reader struct {
	wire.Reader
	fault string
	spent int64 // bytes of memory that the input has asked for

	meter    *Meter // or nil
	unmarked int    // the bits that remained at the last mark
}

// maxSpent bounds the memory that one packet or message can make a decoder take.
const maxSpent = 8 * schema.MaxFootprint

// Reset starts reading a packet.
func (r *Reader) Reset(packet []byte) {
	r.Reader.Reset(packet)
	r.fault, r.spent, r.meter = "", 0, nil
}

// Fail refuses the packet, unless there is an earlier reason to.
func (r *Reader) Fail(fault string) {
	if r.OK() {
		r.fault = fault
	}
}

// OK reports whether all is well so far.
func (r *Reader) OK() bool { return r.fault == "" && r.Reader.Err() == nil }

// AtMost returns v, or refuses it if it exceeds limit.
func (r *Reader) AtMost(v, limit uint64) uint64 {
	if v > limit {
		r.Fail("a value is out of range")
		return 0
	}
	return v
}

// Count reads an Exp-Golomb number that may not exceed limit.
func (r *Reader) Count(order int, limit uint64) uint64 { return r.AtMost(r.Golomb(order), limit) }

// Spend refuses the input once it has asked for too much memory.
func (r *Reader) Spend(bytes int64) {
	r.spent += bytes
	if r.spent > maxSpent {
		r.Fail("it needs too much memory")
	}
}

// Spent returns how much that is so far.
func (r *Reader) Spent() int64 { return r.spent }

// AppendBytes appends the next n bytes, or none if there are fewer.
func (r *Reader) AppendBytes(dst []byte, n uint64) []byte {
	if n > uint64(r.Remaining()/8) {
		r.Fail("it ends inside a string of bytes")
		return dst
	}
	for ; n >= 8; n -= 8 {
		dst = binary.LittleEndian.AppendUint64(dst, r.Bits(64))
	}
	for range n {
		dst = append(dst, byte(r.Bits(8)))
	}
	return dst
}

// Err reports the first fault so far.
func (r *Reader) Err() error {
	if r.fault != "" {
		return Malformed(r.fault)
	}
	if err := r.Reader.Err(); err != nil {
		return fmt.Errorf("%w: %w", errs.ErrMalformed, err)
	}
	return nil
}

// Finish is Err, after checking that only padding remains.
func (r *Reader) Finish() error {
	left := r.Remaining()
	padding := r.Bits(min(left, 8))
	if left >= 8 || padding != 0 {
		r.Fail("bits follow its end")
	}
	return r.Err()
}

// Malformed returns the error for a packet that a correct peer would not have sent.
func Malformed(fault string) error { return fmt.Errorf("%w: %s", errs.ErrMalformed, fault) }

// CheckSize refuses a packet of more than limit bytes.
func CheckSize(packet []byte, limit int) error {
	if len(packet) > limit {
		return fmt.Errorf("%w: %d bytes, over the packet limit", errs.ErrMalformed, len(packet))
	}
	return nil
}
