// Package keyframe writes all of a replica's state that decoding and drawing need,
// and reads it back. docs/recording.md specifies the bits.
package keyframe

import (
	"slices"
	"time"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/replica"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

const (
	formatBits  = 4
	historyBits = 11
)

// Append appends a keyframe. First describes the schema for streams of format 1, and
// is empty if there can be none.
func Append(dst []byte, p *replica.Replica, first []byte) []byte {
	var w wire.Writer
	w.Reset(dst)
	format2.WriteBytes(&w, first)
	if !p.Connected() {
		w.Bits(0, formatBits)
		return w.Bytes()
	}
	in := p.Insides()
	w.Bits(uint64(p.Newest().Format), formatBits)
	writeStream(&w, in.Stream)
	if p.Session() != nil {
		p.Session().Save(&w)
	} else {
		in.Inbox.Save(&w)
	}
	codec.WriteCrowd(&w, true, *in.Crowd)
	w.Golomb(uint64(len(p.Tracks())), 0)
	var last schema.Key
	for _, e := range p.Tracks() {
		codec.WriteIndexStep(&w, e.Key.Index()-last.Index())
		w.Golomb(uint64(e.Key.Generation()), 0)
		writeTrack(&w, p, e.Track)
		last = e.Key
	}
	return w.Bytes()
}

// Load fills an empty replica from a keyframe, during a Jump.
func Load(data []byte, b *replica.Playback) error {
	var r codec.Reader
	r.Reset(data)
	first, err := readFirst(format2.ReadBytes(&r))
	if err != nil {
		return err
	}
	format := int(r.AtMost(r.Bits(formatBits), format2.Version))
	if format == 1 && first == nil {
		r.Fail("a stream of format 1 has no schema")
	}
	if !r.OK() {
		return r.Err()
	}
	if err := b.Begin(first, format == format2.Version); err != nil {
		return err
	}
	if format == 0 {
		return r.Finish()
	}
	in := b.Insides()
	if readStream(&r, in.Stream, format, first); !r.OK() {
		return r.Err()
	}
	if b.Session() == nil {
		in.Inbox.Load(&r)
	} else if err := b.Session().Load(&r); err != nil {
		return err
	}
	*in.Crowd, _ = codec.ReadCrowd((*in.Crowd)[:0], &r)
	if err := readTracks(&r, b); err != nil {
		return err
	}
	return r.Finish()
}

// maxFirstWidth bounds an event's words in format 1, whose packets may have hundreds.
const maxFirstWidth = 1 << 15

// Describe returns what Append needs of a schema for format 1: nothing, if that
// format cannot carry it.
func Describe(c *schema.Catalog) ([]byte, error) {
	if !carried(c) {
		return nil, nil
	}
	return format2.Describe(c)
}

func carried(c *schema.Catalog) bool {
	return c.BeyondFormat1() == "" && !slices.ContainsFunc(c.Events, func(e schema.Event) bool { return e.Width > maxFirstWidth })
}

func readFirst(description []byte) (*schema.Catalog, error) {
	if len(description) == 0 {
		return nil, nil
	}
	c, err := format2.ReadDescription(description)
	if err == nil && !carried(c) {
		return nil, codec.Malformed("format 1 cannot carry its schema")
	}
	return c, err
}

func writeStream(w *wire.Writer, stream *conn.Receiver) {
	p := stream.Newest()
	w.Bits(uint64(p.Epoch), 32)
	w.Bits(uint64(p.Session), 32)
	w.Bits(uint64(p.Interval), codec.IntervalBits)
	w.Bits(uint64(p.History), historyBits)
	w.Bits(uint64(p.PacketBytes), 16)
	w.Golomb(uint64(p.Base), 0)
	w.Golomb(uint64(p.Seq-p.Base-1), 0)
	var last schema.Tick
	for seq := max(p.Base, 1); seq <= p.Seq; seq++ {
		tick, applied := stream.TickOf(seq)
		w.Bool(applied)
		if applied {
			w.Golomb(uint64(tick-last-1), 0)
			last = tick
		}
	}
}

func readStream(r *codec.Reader, stream *conn.Receiver, format int, first *schema.Catalog) {
	p := conn.Position{Greeting: codec.Greeting{
		Format: format, Epoch: uint32(r.Bits(32)), Session: uint32(r.Bits(32)), Interval: time.Duration(r.Bits(codec.IntervalBits)),
		History: schema.Tick(r.Bits(historyBits)), PacketBytes: int(r.Bits(16)),
	}}
	if format == 1 {
		p.Checksum = codec.Checksum(first)
		r.AtMost(uint64(p.History-1), schema.MaxHistory-1)
	}
	if p.Interval < time.Millisecond || p.Interval > time.Second {
		r.Fail("its interval is out of range")
	}
	p.Base = codec.Seq(r.Count(0, codec.TickLimit))
	newest := p.Base + 1 + codec.Seq(r.Count(0, codec.Window-1))
	for p.Seq = max(p.Base, 1); p.Seq <= newest && r.OK(); p.Seq++ {
		if applied := r.Bool(); applied {
			p.Tick = schema.Tick(r.AtMost(uint64(p.Tick)+1+r.Count(0, codec.TickLimit), codec.TickLimit-1))
			stream.Applied(p)
		} else if p.Seq == p.Base || p.Seq == newest {
			r.Fail("its base or its newest packet was never applied")
		}
	}
}
