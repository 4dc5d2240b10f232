package format2

import (
	"cmp"
	"encoding/binary"
	"math"
	"strings"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// The messages of each stream. A number that picks from the schema is an
// Exp-Golomb code, and each message is padded to whole bytes.

// Notice is the first byte of a message on the Control stream. One that is not
// known is passed over.
type Notice uint8

// The notices.
const (
	SchemaNotice   Notice = iota // a description follows
	CompleteNotice               // the client has all of its first view; the stream's epoch follows
	CancelNotice                 // the low bits of a message on the other end's Payloads stream follow
)

// With returns a notice that has a number.
func (n Notice) With(number uint32) []byte {
	return binary.LittleEndian.AppendUint32([]byte{byte(n)}, number)
}

// ReadNumber reads what follows the first byte of such a notice.
func ReadNumber(data []byte) (uint32, bool) {
	if len(data) != 4 {
		return 0, false
	}
	return binary.LittleEndian.Uint32(data), true
}

// maxMessageOverhead bounds a message less its value, in bytes.
const maxMessageOverhead = 64 + MaxReason

// StreamLimits returns, for each stream in each direction, the most bytes that may
// be sent and not yet taken. Before the schema has arrived, the catalog is nil.
func StreamLimits(c *schema.Catalog) (down, up [Streams]int) {
	const least = 1 << 16
	down[Control], up[Control] = MaxDescription+1, least
	if c == nil {
		return down, up
	}
	raise := func(limit *int, l *schema.Layout, bytes int) {
		*limit = max(*limit, least, MaxValueBits(l).Bytes()+maxMessageOverhead+bytes)
	}
	for _, l := range c.Kinds {
		raise(&down[Collections], l, 0)
	}
	for _, e := range c.Events {
		raise(&down[Events], e.Layout, 0)
	}
	for _, q := range c.Requests {
		raise(&up[Calls], q.Layout, 0)
		raise(&down[Calls], cmp.Or(q.Reply, &schema.Layout{}), 0)
	}
	for _, p := range c.Payloads {
		if p.Upstream {
			raise(&up[Payloads], p.Layout, p.MaxBytes)
		} else {
			raise(&down[Payloads], p.Layout, p.MaxBytes)
		}
	}
	return down, up
}

// Value is the content of an event, a request, a reply or a payload's header.
type Value struct {
	State       []uint32
	Collections schema.Collections
}

// Footprint returns about how many bytes the value takes.
func (v *Value) Footprint() int64 { return 4*int64(len(v.State)) + v.Collections.Footprint() }

// Body is a value encoded ahead, but for its references: which of those may be
// named depends on the viewer.
type Body struct {
	bytes []byte
	bits  int
	Refs  []schema.Key
}

// Encode makes b the body of a value, in the memory that it has.
func (b *Body) Encode(l *schema.Layout, v Value) {
	var w wire.Writer
	w.Reset(b.bytes[:0])
	codec.WriteState(&w, l, v.State, 0)
	WriteCollections(&w, l, 0, nil, v.Collections, math.MaxInt64)
	*b = Body{w.Bytes(), w.Len(), b.Refs[:0]}
	for i := range l.Refs {
		b.Refs = append(b.Refs, l.Target(v.State, i))
	}
}

// CopyFrom makes b a copy of another, in the memory that it has.
func (b *Body) CopyFrom(other *Body) {
	*b = Body{append(b.bytes[:0], other.bytes...), other.bits, append(b.Refs[:0], other.Refs...)}
}

const (
	refIndexOrder = 8
	maxRefBits    = (2*schema.IndexBits + 1 - refIndexOrder) + 2*schema.GenerationBits + 1
)

// MaxBits bounds what Write writes.
func (b *Body) MaxBits() codec.Bits { return codec.Bits(b.bits + len(b.Refs)*maxRefBits) }

// Write writes the body, with its references as they now stand.
func (b *Body) Write(w *wire.Writer) {
	w.Copy(b.bytes, 0, b.bits)
	for _, key := range b.Refs {
		w.Golomb(uint64(key.Index()), refIndexOrder)
		w.Golomb(uint64(key.Generation()), 0)
	}
}

// Read replaces v with a value of the given layout, in the memory that it has.
func (v *Value) Read(r *codec.Reader, l *schema.Layout) {
	r.Spend(4 * int64(l.Width))
	v.State = sliceutil.Resized(v.State, l.Width)
	codec.ReadState(r, l, v.State, 0)
	v.Collections = ReadCollections(r, l, 0, nil)
	for i := range l.Refs {
		l.SetTarget(v.State, i, schema.NewKey(uint32(r.Count(refIndexOrder, schema.MaxIndex)), uint16(r.Count(0, schema.MaxGeneration))))
		r.Mark(l, codec.Part(l.Refs[i].Word))
	}
}

// Head starts a message with two numbers. A value follows it.
//
//	event, reliable    its kind; ticks since the stream's last event, or since 0
//	event, unreliable  its kind; its age, in ticks before the packet's
//	request            its kind; 0
//	reply              0, or 1 for a refusal, whose reason follows instead; the request's number
//	payload            its kind; the size of the next message, which is its bytes
type Head struct {
	Kind   int
	Number uint64
}

const (
	// MaxUnreliable is the most unreliable events in a packet.
	MaxUnreliable = 256
	// MaxUnreliableHeadBits bounds the head of one, which is at most a second old.
	MaxUnreliableHeadBits codec.Bits = 17 + 19
)

// Write writes the head.
func (h Head) Write(w *wire.Writer) {
	w.Golomb(uint64(h.Kind), 0)
	w.Golomb(h.Number, 0)
}

// ReadHead reads the head of one of so many kinds. It is one of those if the reader is still OK.
func ReadHead(r *codec.Reader, kinds int) Head {
	h := Head{int(r.Count(0, schema.MaxKinds)), r.Count(0, codec.TickLimit)}
	if h.Kind >= kinds {
		r.Fail("a message is of an unknown kind")
	}
	return h
}

// The kinds of reply.
const (
	Answer = iota
	Refusal
	ReplyKinds
)

// OutcomeUnknown is the reason of a refusal that is none: the request may have been carried out.
const OutcomeUnknown = "outcome unknown"

// MaxReason is the most bytes in a refusal's reason.
const MaxReason = 255

// EncodeReason makes b the body of a refusal, whose reason it cuts to [MaxReason] bytes.
func (b *Body) EncodeReason(reason string) {
	var w wire.Writer
	w.Reset(b.bytes[:0])
	if len(reason) > MaxReason {
		reason = strings.ToValidUTF8(reason[:MaxReason], "")
	}
	writeName(&w, reason)
	*b = Body{w.Bytes(), w.Len(), b.Refs[:0]}
}

// ReadReason reads the body of a refusal.
func ReadReason(r *codec.Reader) string { return readName(r) }

// WriteBytes writes a length, and that many bytes.
func WriteBytes(w *wire.Writer, data []byte) {
	w.Golomb(uint64(len(data)), 0)
	w.Copy(data, 0, 8*len(data))
}

// ReadBytes reads those.
func ReadBytes(r *codec.Reader) []byte { return r.AppendBytes(nil, r.Golomb(0)) }
