package replicate

import (
	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/message"
)

// Transfer is a download or an upload, as one end sees it. On the server it belongs
// to its viewer, so use it only where that may be used.
type Transfer struct {
	_    incomparable
	core *message.Transfer
}

// state returns, for the zero Transfer that comes with an error, one that was never sent.
func (t Transfer) state() *message.Transfer {
	if t.core == nil {
		return message.Unsent()
	}
	return t.core
}

// Progress returns how many bytes have arrived, of how many.
func (t Transfer) Progress() (done, size int) { return t.state().Progress() }

// Result reports whether the transfer is over. The error is nil if it arrived, or
// else [ErrCancelled], or for a sender whose stream has ended, [ErrNeverSent] or
// [ErrOutcomeUnknown].
func (t Transfer) Result() (over bool, err error) { return t.state().Result() }

// Cancel ends the transfer, from either end, and tells the other. One whose last
// bytes are already on their way may still count there as having arrived.
func (t Transfer) Cancel() { t.state().Cancel() }

// OnDone sets the function that takes an incoming transfer's bytes, which are then
// the game's own, or the error of [Transfer.Result]. A sender gets no bytes. It is called
// once: by [Replica.Apply] or [Viewer.Dispatch], by whatever cancels the transfer or
// ends its stream, or at once if the transfer is over.
func (t Transfer) OnDone(done func(data []byte, err error)) { t.state().OnEnd(done) }

// Download is one kind of large, opaque message to a client, such as terrain, with a
// header H that says what it is. A viewer's downloads arrive in order, in what its
// events and entities leave of its budget, and at least a quarter of that. They need
// format 2, and for more than a packet a tick, [Viewer.AppendFurther] or [Server.Serve].
type Download[H any] struct {
	binding *binding.Binding
	index   int
}

// DefineDownload adds a kind of download, of up to maxBytes, at most [MaxPayload].
func DefineDownload[H any](schema *Schema, name string, maxBytes int, header ...Field[H]) *Download[H] {
	b := bind(schema, name, header)
	return &Download[H]{b, schema.addPayload(b, false, maxBytes)}
}

// Send queues data for a viewer, without a copy, so that many can share it. It must
// not change until the transfer is over. At most 256 wait for one viewer.
func (d *Download[H]) Send(v *Viewer, header H, data []byte) (Transfer, error) {
	s := v.server
	if s == nil {
		return Transfer{}, ErrNoViewer
	}
	if err := checkDefined(s.definitions.Payloads, d.index, d.binding); err != nil {
		return Transfer{}, err
	}
	if err := encodeBody(&s.encoder, d.binding, d.binding, &header); err != nil {
		return Transfer{}, err
	}
	t, err := v.sender.Session.SendPayload(d.index, &s.encoder.Body, data)
	return Transfer{core: t}, err
}

// On sets the function that [Replica.Apply] calls as each download of this kind
// begins. It should call [Transfer.OnDone]. Without one, downloads are cancelled.
func (d *Download[H]) On(p *Replica, begin func(header H, t Transfer)) error {
	if err := checkDefined(p.core.Definitions().Payloads, d.index, d.binding); err != nil {
		return err
	}
	p.core.OnPayload(d.index, nil)
	if begin != nil {
		p.core.OnPayload(d.index, func(b *binding.Binding, v format2.Value, t *message.Transfer) {
			begin(decode[H](b, v), Transfer{core: t})
		})
	}
	return nil
}

// Upload is a [Download] the other way, within [ReplicaConfig.Budget].
type Upload[H any] struct {
	binding *binding.Binding
	index   int
}

// DefineUpload adds a kind of upload. Any client can make the server hold maxBytes.
func DefineUpload[H any](schema *Schema, name string, maxBytes int, header ...Field[H]) *Upload[H] {
	b := bind(schema, name, header)
	return &Upload[H]{b, schema.addPayload(b, true, maxBytes)}
}

// Send is [Download.Send] from a client.
func (u *Upload[H]) Send(p *Replica, header H, data []byte) (Transfer, error) {
	match, err := p.connected(checkDefined(p.core.Definitions().Payloads, u.index, u.binding))
	if err != nil {
		return Transfer{}, err
	}
	if err := encodeBody(&p.encoder, match.Payloads.Bindings[u.index], u.binding, &header); err != nil {
		return Transfer{}, err
	}
	t, err := p.core.Session().SendPayload(match.Payloads.Wire[u.index], &p.encoder.Body, data)
	return Transfer{core: t}, err
}

// Handle is [Download.On] for the server, where [Viewer.Dispatch] makes the calls.
func (u *Upload[H]) Handle(s *Server, begin func(from *Viewer, header H, t Transfer)) error {
	if err := checkDefined(s.definitions.Payloads, u.index, u.binding); err != nil {
		return err
	}
	s.onUpload[u.index] = nil
	if begin != nil {
		s.onUpload[u.index] = func(from *Viewer, v format2.Value, t *message.Transfer) {
			begin(from, decode[H](u.binding, v), Transfer{core: t})
		}
	}
	return nil
}
