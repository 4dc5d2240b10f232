package message

import (
	"fmt"

	"github.com/earshot-go/earshot/internal/ring"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/reliable"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// maxQueuedPayloads is the most payloads that wait at one end.
const maxQueuedPayloads = 256

// startFunc is told of a payload that has begun to arrive.
type startFunc func(kind int, header format2.Value, t *Transfer)

// payloads is one end's transfers. Each is two messages: its header, and its bytes.
type payloads struct {
	channel  *reliable.Channel
	outgoing ring.Ring[*Transfer] // those whose messages have not been taken
	incoming *Transfer            // the one whose bytes are next, even if it is over; or nil
	untold   ring.Ring[*Transfer] // those that are over, and whose onEnd is yet to be called
	header   format2.Value
}

func (p *payloads) send(c *schema.Catalog, kind int, header *format2.Body, data []byte) (*Transfer, error) {
	switch described := c.Payloads[kind]; {
	case len(data) > described.MaxBytes:
		return nil, fmt.Errorf("%w: a %q of %d bytes, at most %d", errs.ErrTooLarge, described.Name, len(data), described.MaxBytes)
	case p.outgoing.Len() == maxQueuedPayloads:
		return nil, errs.ErrQueueFull
	}
	p.channel.Sender.Push(format2.Payloads, appendMessage(nil, format2.Head{Kind: kind, Number: uint64(len(data))}, header))
	t := &Transfer{end: p, message: p.channel.Sender.PushShared(format2.Payloads, data), outgoing: true, size: len(data)}
	p.outgoing.Push(t)
	return t, nil
}

// settle finishes the outgoing transfers that the other end has taken. It runs while
// a packet is being received, so the game is told later.
func (p *payloads) settle() {
	for p.outgoing.Len() > 0 && (*p.outgoing.At(0)).message < p.channel.Sender.Taken(format2.Payloads) {
		t := p.outgoing.PopFront()
		t.finish(nil, nil)
		if t.onEnd != nil {
			p.untold.Push(t)
		}
	}
}

// tell calls the game for the transfers that settle has finished.
func (p *payloads) tell() {
	for p.untold.Len() > 0 {
		p.untold.PopFront().tell()
	}
}

// cancelled takes the content of the other end's notice. It comes before settle, since that
// end also takes the bytes that it has refused.
func (p *payloads) cancelled(notice []byte) {
	message, ok := format2.ReadNumber(notice)
	for i := 0; ok && i < p.outgoing.Len(); i++ {
		if t := *p.outgoing.At(i); uint32(t.message) == message {
			t.cancel()
		}
	}
}

// takeNext handles one message of the stream, and reports whether there was one.
func (p *payloads) takeNext(c *schema.Catalog, upstream bool, start startFunc) (bool, error) {
	m, ok := p.channel.Receiver.Peek(format2.Payloads)
	if !ok {
		if t := p.incoming; t != nil && t.end != nil {
			t.done = min(p.channel.Receiver.Progress(format2.Payloads), t.size)
		}
		return false, nil
	}
	if p.incoming == nil {
		return true, p.takeHeader(c, upstream, m.Data, start)
	}
	t := p.incoming
	p.incoming = nil
	defer t.tell()
	switch data := p.channel.Receiver.Keep(format2.Payloads); {
	case m.Cancelled:
		t.finish(nil, errs.ErrCancelled)
	case len(data) != t.size:
		err := codec.Malformed("a payload is not of the size announced")
		t.finish(nil, err)
		return true, err
	default:
		t.finish(data, nil)
	}
	return true, nil
}

func (p *payloads) takeHeader(c *schema.Catalog, upstream bool, data []byte, start startFunc) error {
	var r codec.Reader
	r.Reset(data)
	head := format2.ReadHead(&r, len(c.Payloads))
	if r.OK() {
		described := c.Payloads[head.Kind]
		p.header.Read(&r, described.Layout)
		if described.Upstream != upstream || head.Number > uint64(described.MaxBytes) {
			r.Fail("a payload is too large, or going the wrong way")
		}
	}
	err := r.Finish()
	p.channel.Receiver.Take(format2.Payloads)
	if err != nil {
		return err
	}
	p.incoming = &Transfer{end: p, message: p.channel.Receiver.Taken(format2.Payloads), size: int(head.Number)}
	start(head.Kind, p.header, p.incoming)
	return nil
}

// close ends every transfer.
func (p *payloads) close() {
	for p.outgoing.Len() > 0 {
		t := p.outgoing.PopFront()
		t.finish(nil, interrupted(&p.channel.Sender, format2.Payloads, t.message))
		p.untold.Push(t)
	}
	if t := p.incoming; t != nil {
		t.finish(nil, errs.ErrCancelled)
		p.untold.Push(t)
	}
	p.incoming = nil
	p.tell()
}

// interrupted returns the error for a message whose session has ended.
func interrupted(s *reliable.Sender, stream format2.StreamID, message uint64) error {
	if s.Started(stream, message) {
		return errs.ErrOutcomeUnknown
	}
	return errs.ErrNeverSent
}

func appendMessage(dst []byte, head format2.Head, body *format2.Body) []byte {
	var w wire.Writer
	w.Reset(dst)
	head.Write(&w)
	body.Write(&w)
	return w.Bytes()
}
