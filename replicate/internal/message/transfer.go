package message

import (
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/format2"
)

// Transfer is one payload on its way, as one end sees it.
type Transfer struct {
	end      *payloads // nil once it is over
	message  uint64    // the number of its bytes in their stream
	outgoing bool
	size     int
	done     int    // as last seen
	err      error  // why it is over, unless it arrived
	data     []byte // that arrived, until onEnd has had it
	onEnd    func(data []byte, err error)
}

// Unsent returns a transfer that never began.
func Unsent() *Transfer { return &Transfer{err: errs.ErrNeverSent} }

// Progress returns how many bytes have arrived, of how many.
func (t *Transfer) Progress() (done, size int) {
	if t.end != nil && t.outgoing {
		t.done = max(t.done, t.end.channel.Sender.Arrived(format2.Payloads, t.message)) // which is 0 once they are taken
	}
	return t.done, t.size
}

// Result reports whether the transfer is over, and if it failed, why.
func (t *Transfer) Result() (over bool, err error) { return t.end == nil, t.err }

// OnEnd sets what is called once the transfer is over, which may be now.
func (t *Transfer) OnEnd(f func(data []byte, err error)) {
	t.onEnd = f
	t.tell()
}

// Cancel ends a transfer that is not over, and tells the other end.
func (t *Transfer) Cancel() {
	t.cancel()
	t.tell()
}

func (t *Transfer) cancel() {
	p := t.end
	t.finish(nil, errs.ErrCancelled)
	switch {
	case p == nil:
	case t.outgoing:
		p.channel.Sender.Cancel(format2.Payloads, t.message)
	case p.channel.Sender.Len(format2.Control) < maxQueuedPayloads: // or else it is not listening
		p.channel.Sender.Push(format2.Control, format2.CancelNotice.With(uint32(t.message)))
	}
}

// finish ends a transfer that is not over, and calls nothing of the game's.
func (t *Transfer) finish(data []byte, err error) {
	if t.end == nil {
		return
	}
	t.done, _ = t.Progress()
	if err == nil {
		t.done = t.size
	}
	t.end, t.data, t.err = nil, data, err
}

// tell calls onEnd, once, if the transfer is over.
func (t *Transfer) tell() {
	if f, data := t.onEnd, t.data; f != nil && t.end == nil {
		t.onEnd, t.data = nil, nil
		f(data, t.err)
	}
}
