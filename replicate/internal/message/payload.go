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

// Transfer is one payload on its way, as one end sees it.
type Transfer struct {
	end      *payloads // nil once it is over
	message  uint64    // the number of its bytes in their stream
	outgoing bool
	size     int
	done     int   // when it was over
	err      error // why it is over, unless it arrived
	onEnd    func(data []byte, err error)
}

// Progress returns how many bytes have arrived, of how many.
func (t *Transfer) Progress() (done, size int) {
	switch {
	case t.end == nil:
		return t.done, t.size
	case !t.outgoing:
		return min(t.end.channel.Receiver.Progress(format2.Payloads), t.size), t.size
	}
	return t.end.channel.Sender.Arrived(format2.Payloads, t.message), t.size
}

// Result reports whether the transfer is over, and if it failed, why.
func (t *Transfer) Result() (over bool, err error) { return t.end == nil, t.err }

// OnEnd sets what an incoming transfer calls when it is over.
func (t *Transfer) OnEnd(f func(data []byte, err error)) { t.onEnd = f }

// Cancel ends a transfer that is not over, and tells the other end.
func (t *Transfer) Cancel() {
	switch p := t.end; {
	case p == nil:
		return
	case t.outgoing:
		t.finish(nil, errs.ErrCancelled)
		p.channel.Sender.Cancel(format2.Payloads, t.message)
	default:
		if p.channel.Sender.Len(format2.Control) < maxQueuedPayloads { // or else it is not listening
			p.channel.Sender.Push(format2.Control, format2.CancelNotice.With(uint32(t.message)))
		}
		t.finish(nil, errs.ErrCancelled)
	}
}

func (t *Transfer) finish(data []byte, err error) {
	if t.end == nil {
		return
	}
	t.done = t.size
	if err != nil {
		t.done, _ = t.Progress()
	}
	t.end, t.err = nil, err
	if t.onEnd != nil {
		t.onEnd(data, err)
	}
}

// startFunc is told of a payload that has begun to arrive.
type startFunc func(kind int, header format2.Value, t *Transfer)

// payloads is one end's transfers. Each is two messages: its header, and its bytes.
type payloads struct {
	channel  *reliable.Channel
	outgoing ring.Ring[*Transfer] // those whose messages have not been taken
	incoming *Transfer            // the one whose bytes are next, even if it is over; or nil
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

// settle finishes the outgoing transfers that the other end has taken.
func (p *payloads) settle() {
	for p.outgoing.Len() > 0 && (*p.outgoing.At(0)).message < p.channel.Sender.Taken(format2.Payloads) {
		p.outgoing.PopFront().finish(nil, nil)
	}
}

// cancelled takes the content of the other end's notice.
func (p *payloads) cancelled(notice []byte) {
	message, ok := format2.ReadNumber(notice)
	for i := 0; ok && i < p.outgoing.Len(); i++ {
		if t := *p.outgoing.At(i); uint32(t.message) == message {
			t.Cancel()
		}
	}
}

// takeNext handles one message of the stream, and reports whether there was one.
func (p *payloads) takeNext(c *schema.Catalog, upstream bool, start startFunc) (bool, error) {
	m, ok := p.channel.Receiver.Peek(format2.Payloads)
	if !ok {
		return false, nil
	}
	if p.incoming == nil {
		return true, p.takeHeader(c, upstream, m.Data, start)
	}
	t := p.incoming
	p.incoming = nil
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
	}
	if p.incoming != nil {
		p.incoming.finish(nil, errs.ErrCancelled)
	}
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
