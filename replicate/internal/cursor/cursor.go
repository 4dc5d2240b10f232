// Package cursor moves a replica through a recording.
package cursor

import (
	"errors"
	"io"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/keyframe"
	"github.com/earshot-go/earshot/replicate/internal/replica"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/tape"
)

// Cursor is a place in a recording, and the replica that holds what was held there.
type Cursor struct {
	Reader   *tape.Reader
	Playback *replica.Playback
	// OnRecord, if not nil, is called after each record is played, but not while seeking.
	OnRecord func(record tape.Record, bytes int)

	inGap   bool
	seeking bool
	err     error // that stops it until the next Seek
}

// New returns a cursor before a file's first record.
func New(f *tape.File, b *replica.Playback) *Cursor {
	return &Cursor{Reader: f.NewReader(), Playback: b, inGap: true}
}

// InGap reports whether records are missing here.
func (c *Cursor) InGap() bool { return c.inGap }

// Seek leaves the replica as PlayTo would from the start, and tells its game only of
// the difference. After an error it is empty.
func (c *Cursor) Seek(tick schema.Tick) error {
	return c.Playback.Jump(func() error {
		c.seeking, c.inGap = true, true
		defer func() { c.seeking = false }()
		c.err = c.Reader.SeekKeyframe(tick)
		return c.PlayTo(tick)
	})
}

// PlayTo plays the records up to the end of a tick.
func (c *Cursor) PlayTo(tick schema.Tick) error {
	for c.err == nil {
		record, err := c.Reader.Peek()
		if errors.Is(err, io.EOF) || err == nil && record.Tick > tick {
			break
		}
		if c.err = err; err == nil {
			c.err = c.play(record)
		}
	}
	return c.err
}

func (c *Cursor) play(record tape.Record) error {
	body, err := c.Reader.Take(record)
	if err != nil {
		return err
	}
	switch record.Kind {
	case tape.Keyframe:
		err = c.load(body)
	case tape.Gap:
		c.inGap = true
	case tape.Packet, tape.Filler:
		err = c.apply(body, record.Tick)
	}
	if err != nil {
		return c.Reader.At(record.Place, err)
	}
	if c.OnRecord != nil && !c.seeking {
		c.OnRecord(record, len(body))
	}
	return nil
}

// load passes over a keyframe that says nothing new.
func (c *Cursor) load(body []byte) error {
	if !c.inGap {
		return nil
	}
	c.inGap = false
	if c.seeking {
		return keyframe.Load(body, c.Playback)
	}
	return c.Playback.Jump(func() error { return keyframe.Load(body, c.Playback) })
}

func (c *Cursor) apply(packet []byte, tick schema.Tick) error {
	if c.inGap {
		return codec.Malformed("it follows a gap, with no keyframe")
	}
	err := c.Playback.Play(packet)
	if errors.Is(err, errs.ErrStale) || err == nil && len(packet) > 0 && c.Playback.Newest().Tick != tick {
		return codec.Malformed("it is out of its place in the stream")
	}
	return err
}
