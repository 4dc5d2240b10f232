package delta

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
)

// ErrMalformed is wrapped by the error for a packet or an acknowledgement that no
// honest peer could have made.
var ErrMalformed = errors.New("delta: malformed message")

// Packet brings a client to one state of the set. Send it with
// [Packet.AppendBinary], or in an encoding of your own beside each entering key's
// data.
type Packet[K Key] struct {
	// Seq numbers the stream's packets from one.
	Seq uint64
	// Base is the oldest packet that this one can be applied on top of, or zero
	// if it is Full.
	Base uint64
	// Full says that Entered is the whole set, and Left is empty.
	Full bool
	// Entered and Left ascend and share no key. The client may have heard of any
	// of these changes already, and may never have held a key that left.
	Entered, Left []K
	// Digest is that of the resulting set.
	Digest uint64
}

// Validate returns an error that wraps [ErrMalformed] if p breaks a rule that its
// fields state.
func (p *Packet[K]) Validate() error {
	switch {
	case p.Base >= p.Seq:
		return malformed("a packet must be newer than its base")
	case p.Full != (p.Base == 0) || p.Full && len(p.Left) > 0:
		return malformed("a packet is either full or has a base")
	case !ascending(p.Entered) || !ascending(p.Left):
		return malformed("keys must ascend")
	}
	for _, key := range p.Left {
		if _, found := search(p.Entered, key); found {
			return malformed("a key both entered and left")
		}
	}
	return nil
}

// maxHeader is the most that an encoded packet spends on other things than keys:
// the digest, two sequence numbers and two counts.
const maxHeader = 8 + 2*binary.MaxVarintLen64 + 2*binary.MaxVarintLen32

// KeysThatFit returns a [Config.MaxKeys] with which [Packet.AppendBinary] never
// exceeds size bytes, provided that no key is above largest. It panics if size
// cannot hold one key; 48 bytes always can.
func KeysThatFit[K Key](size int, largest K) int {
	perKey := (bits.Len64(uint64(largest)|1) + 6) / 7
	if size < maxHeader+perKey {
		panic("delta: KeysThatFit: size is too small for one key")
	}
	return (size - maxHeader) / perKey
}

// AppendBinary appends the packet: Digest as eight little-endian bytes, then
// unsigned varints for Seq, Seq-Base, and each of Entered and Left as a count
// followed by each key's distance from the one before, or from zero. It fails,
// appending nothing, if [Packet.Validate] does.
func (p *Packet[K]) AppendBinary(dst []byte) ([]byte, error) {
	if err := p.Validate(); err != nil {
		return dst, err
	}
	dst = binary.LittleEndian.AppendUint64(dst, p.Digest)
	dst = binary.AppendUvarint(binary.AppendUvarint(dst, p.Seq), p.Seq-p.Base)
	return appendKeys(appendKeys(dst, p.Entered), p.Left), nil
}

// UnmarshalBinary overwrites p, reusing its slices, with a packet that is all of
// data. It stores at most one key for each byte. On an error, which wraps
// [ErrMalformed], p is left empty.
func (p *Packet[K]) UnmarshalBinary(data []byte) error {
	d := decoder{data: data}
	p.Digest, p.Seq = d.fixed(), d.uvarint()
	p.Base = p.Seq - d.uvarint()
	p.Full = p.Base == 0
	p.Entered = readKeys(p.Entered[:0], &d)
	p.Left = readKeys(p.Left[:0], &d)
	err := d.finish()
	if err == nil {
		err = p.Validate()
	}
	if err != nil {
		*p = Packet[K]{Entered: p.Entered[:0], Left: p.Left[:0]}
	}
	return err
}

// AppendBinary appends at most 19 bytes: Digest as eight little-endian bytes, then
// Seq and Resync (0 or 1) as unsigned varints. It never fails.
func (a Ack) AppendBinary(dst []byte) ([]byte, error) {
	dst = binary.AppendUvarint(binary.LittleEndian.AppendUint64(dst, a.Digest), a.Seq)
	if a.Resync {
		return append(dst, 1), nil
	}
	return append(dst, 0), nil
}

// UnmarshalBinary overwrites a with an acknowledgement that is all of data. On an
// error, which wraps [ErrMalformed], a is unchanged.
func (a *Ack) UnmarshalBinary(data []byte) error {
	d := decoder{data: data}
	digest, seq, flag := d.fixed(), d.uvarint(), d.uvarint()
	d.bad = d.bad || flag > 1
	if err := d.finish(); err != nil {
		return err
	}
	*a = Ack{Seq: seq, Digest: digest, Resync: flag == 1}
	return nil
}

func appendKeys[K Key](dst []byte, keys []K) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(keys)))
	var previous K
	for _, key := range keys {
		dst, previous = binary.AppendUvarint(dst, uint64(key-previous)), key
	}
	return dst
}

func readKeys[K Key](dst []K, d *decoder) []K {
	var key K
	for n := d.uvarint(); n > 0 && !d.bad; n-- {
		gap := d.uvarint()
		d.bad = d.bad || gap > uint64(^key)
		key += K(gap)
		dst = append(dst, key)
	}
	return dst
}

// decoder reads whole bytes, and remembers a failure.
type decoder struct {
	data []byte
	bad  bool
}

func (d *decoder) fixed() (v uint64) {
	if len(d.data) < 8 {
		d.bad = true
		return 0
	}
	v, d.data = binary.LittleEndian.Uint64(d.data), d.data[8:]
	return v
}

func (d *decoder) uvarint() uint64 {
	v, n := binary.Uvarint(d.data)
	d.data, d.bad = d.data[max(n, 0):], d.bad || n <= 0
	return v
}

func (d *decoder) finish() error {
	if d.bad || len(d.data) > 0 {
		return malformed("it is cut short, too long, or has a number out of range")
	}
	return nil
}

func malformed(why string) error { return fmt.Errorf("%w: %s", ErrMalformed, why) }
