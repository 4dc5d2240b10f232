package recording

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/tape"
)

// Buffer holds the last stretch of a tap's stream in memory.
type Buffer struct {
	tap  *Tap
	keep time.Duration
	// Both files run to the present. Once the newer is long enough, the older begins again.
	older, newer reel
}

// reel is a file in memory.
type reel struct {
	frames      tape.Writer
	data        []byte // empty until it has begun
	first, last schema.Tick
}

func (r *reel) begin(tick schema.Tick, keyframe []byte) {
	*r = reel{data: r.data[:0], first: tick}
	r.add(tape.Keyframe, tick, keyframe)
}

func (r *reel) add(kind tape.Kind, tick schema.Tick, body []byte) {
	r.data, r.last = r.frames.Append(r.data, kind, tick, body), tick
}

// Keep starts a buffer, which holds between once and twice the given time. That takes
// the memory of up to four times as much of the stream, and two keyframes.
func (t *Tap) Keep(last time.Duration) (*Buffer, error) {
	if err := t.usable(); err != nil {
		return nil, err
	}
	if last <= 0 {
		return nil, fmt.Errorf("%w: a buffer of %v", replicate.ErrConfig, last)
	}
	b := &Buffer{tap: t, keep: last}
	if t.shadow.Connected() {
		b.begin(t.keyframe())
	}
	t.sinks = append(t.sinks, b)
	return b, nil
}

func (b *Buffer) begin(keyframe []byte) {
	b.older.begin(b.tap.tick, keyframe)
	b.newer.begin(b.tap.tick, keyframe)
}

func (b *Buffer) took(kind tape.Kind, packet []byte, rewound bool) {
	t := b.tap
	switch {
	case len(b.older.data) == 0:
		b.begin(t.empty)
	case rewound || len(b.newer.data) > maxBuffered:
		b.begin(t.keyframe())
		return
	}
	b.older.add(kind, t.tick, packet)
	b.newer.add(kind, t.tick, packet)
	if t.since(b.newer.first) >= b.keep {
		b.older, b.newer = b.newer, b.older
		b.newer.begin(t.tick, t.keyframe())
	}
}

// maxBuffered is the bytes at which a buffer starts afresh, however little time they
// cover. A server could otherwise fill a client's memory without moving its tick.
const maxBuffered = 64 << 20

func (b *Buffer) ended(error) {}

// Clip returns a copy of what the buffer holds. It may be called from a handler, and
// then includes the packet being applied. Before any packet it is an [replicate.ErrNotConnected].
func (b *Buffer) Clip() (*Recording, error) {
	if len(b.older.data) == 0 {
		return nil, replicate.ErrNotConnected
	}
	clip := b.older
	clip.data = slices.Clone(clip.data)
	clip.add(tape.End, clip.last, nil)
	return Open(bytes.NewReader(clip.data), int64(len(clip.data)))
}

// Stop ends the buffer, which keeps what it has.
func (b *Buffer) Stop() { b.tap.sinks = without[sink](b.tap.sinks, b) }
