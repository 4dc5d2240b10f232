package message

import (
	"cmp"
	"fmt"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// MaxPending is the most of a client's messages and requests that may be untaken or
// unanswered.
const MaxPending = format2.MessageWindow

// calls is the server's half of a client's messages and requests.
type calls struct {
	credit     float64 // messages that may be taken now
	creditAt   schema.Tick
	unanswered map[uint64]bool // requests, by number
	value      format2.Value
	running    bool // a handler may be
}

// Handlers are the game's functions for what a client sends.
type Handlers interface {
	// Call takes a message or a request, with its number. The value is valid during the call.
	Call(kind int, number uint64, value format2.Value)
	Payload(kind int, header format2.Value, t *Transfer)
}

// Dispatch hands over, in order, what has arrived, as far as the client's rate
// allows at this tick. It passes over a malformed message, and returns its error.
func (s *Server) Dispatch(tick schema.Tick, h Handlers) (err error) {
	c := &s.calls
	if c.running {
		return fmt.Errorf("%w: Dispatch was called from a handler", errs.ErrConfig)
	}
	c.running = true
	defer func() { c.running = false }()
	c.credit, c.creditAt = min(c.credit+float64(s.cfg.perTick*float64(tick-c.creditAt)), s.cfg.burst), tick
	s.payloads.tell()
	for more := true; more && !s.closed; {
		var took [2]bool
		var faults [2]error
		if c.credit >= 1 && len(c.unanswered)+s.replies.drafts.Len() < MaxPending {
			took[0], faults[0] = s.takeCall(h)
		}
		if c.credit >= 1 && !s.closed {
			took[1], faults[1] = s.payloads.takeNext(s.cfg.catalog, true, h.Payload)
		}
		if took[1] {
			c.credit--
		}
		more, err = took[0] || took[1], cmp.Or(err, faults[0], faults[1])
	}
	return err
}

// takeCall reports whether there was a message.
func (s *Server) takeCall(h Handlers) (bool, error) {
	in, c, requests := &s.channel.Receiver, &s.calls, s.cfg.catalog.Requests
	m, ok := in.Peek(format2.Calls)
	if !ok {
		return false, nil
	}
	var r codec.Reader
	r.Reset(m.Data)
	head := format2.ReadHead(&r, len(requests))
	if r.OK() {
		c.value.Read(&r, requests[head.Kind].Layout)
	}
	number, err := in.Taken(format2.Calls), r.Finish()
	in.Take(format2.Calls)
	c.credit--
	if err != nil {
		return true, err
	}
	if requests[head.Kind].Reply != nil {
		c.unanswered[number] = true
	}
	h.Call(head.Kind, number, c.value)
	return true, nil
}

// Reply queues a copy of the answer to a request, whose number is in its head.
func (s *Server) Reply(d *Draft) error {
	switch {
	case s.closed:
		return fmt.Errorf("%w: the request's stream has ended", errs.ErrNoViewer)
	case !s.calls.unanswered[d.Head.Number]:
		return fmt.Errorf("%w: the request has been answered", errs.ErrConfig)
	}
	delete(s.calls.unanswered, d.Head.Number)
	s.replies.drafts.add(d)
	return nil
}
