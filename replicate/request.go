package replicate

import (
	"fmt"

	"github.com/earshot-go/earshot/replicate/internal/binding"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/message"
	"github.com/earshot-go/earshot/replicate/internal/replica"
)

// Message is one kind of reliable message from a client, whose content is a T. A
// client's messages and requests reach the server's handlers exactly once and in
// order, whatever their kinds. They need format 2.
//
// A [Ref] in one is whatever the client claims: check it with [Viewer.Sees].
type Message[T any] struct {
	binding *binding.Binding
	index   int
}

// DefineMessage adds a kind of message to the schema.
func DefineMessage[T any](schema *Schema, name string, fields ...Field[T]) *Message[T] {
	b := bind(schema, name, fields)
	return &Message[T]{b, schema.addRequest(b, nil)}
}

// Send queues a message for [Replica.AppendAck]. It fails with [ErrNotConnected]
// until the server's schema has arrived, and with [ErrQueueFull] while 1,024 wait.
func (m *Message[T]) Send(p *Replica, value T) error { return m.send(p, &value, nil) }

func (m *Message[T]) send(p *Replica, value *T, handle func(*message.Reply)) error {
	match, err := p.connected(checkDefined(p.core.Definitions().Requests, m.index, m.binding))
	if err != nil {
		return err
	}
	if err := encodeBody(&p.encoder, match.Requests.Bindings[m.index], m.binding, value); err != nil {
		return err
	}
	return p.core.Session().Call(match.Requests.Wire[m.index], &p.encoder.Body, handle)
}

// Handle sets the function that [Viewer.Dispatch] calls with each message of this
// kind. Without one they are dropped.
func (m *Message[T]) Handle(s *Server, handle func(from *Viewer, value T)) error {
	if handle == nil {
		return m.handle(s, nil)
	}
	return m.handle(s, func(from *Viewer, _ uint64, value T) { handle(from, value) })
}

func (m *Message[T]) handle(s *Server, handle func(from *Viewer, number uint64, value T)) error {
	if err := checkDefined(s.definitions.Requests, m.index, m.binding); err != nil {
		return err
	}
	s.onCall[m.index] = nil
	if handle != nil {
		s.onCall[m.index] = func(from *Viewer, number uint64, v format2.Value) { handle(from, number, decode[T](m.binding, v)) }
	}
	return nil
}

// Request is a [Message] with content Q, to which the server replies with an R.
type Request[Q, R any] struct {
	message Message[Q]
	reply   *binding.Binding
}

// DefineRequest adds a kind of request to the schema.
func DefineRequest[Q, R any](schema *Schema, name string, fields []Field[Q], replyFields []Field[R]) *Request[Q, R] {
	b, reply := bind(schema, name, fields), bind(schema, name+" reply", replyFields)
	return &Request[Q, R]{Message[Q]{b, schema.addRequest(b, reply)}, reply}
}

// RefusedError is the server's answer to a request that it will not carry out.
type RefusedError struct{ Reason string }

func (e *RefusedError) Error() string { return "replicate: the request was refused: " + e.Reason }

// Send is [Message.Send] for a request. Unless it fails, done is called exactly once:
// by [Replica.Apply] with the reply or a [*RefusedError], or when the stream ends,
// with [ErrNeverSent] or [ErrOutcomeUnknown]. [Call.Abandon] also gives that last.
//
// By the time of a reply, the entities in view that the client follows, controls or owns
// are at least as new as the tick in which the server gave it.
func (r *Request[Q, R]) Send(p *Replica, request Q, done func(reply R, err error)) error {
	if done == nil {
		return fmt.Errorf("%w: a request needs a function for its reply", ErrConfig)
	}
	return r.message.send(p, &request, func(reply *message.Reply) {
		var value R
		err := reply.Err
		if reply.Refused && reply.Reason == format2.OutcomeUnknown {
			err = ErrOutcomeUnknown
		} else if reply.Refused {
			err = &RefusedError{reply.Reason}
		} else if err == nil {
			b := p.core.Match().Replies.Bindings[r.message.index]
			value = replica.Guard(&p.core, b, decode[R](b, reply.Value))
		}
		done(value, err)
	})
}

// Handle sets the function that [Viewer.Dispatch] calls with each request of this
// kind. Without one they are refused.
func (r *Request[Q, R]) Handle(s *Server, handle func(call Call[Q, R])) error {
	if handle == nil {
		return r.message.handle(s, nil)
	}
	return r.message.handle(s, func(from *Viewer, number uint64, request Q) {
		handle(Call[Q, R]{From: from, Request: request, to: caller{s, from.sender.Session, number}, reply: r.reply})
	})
}

// Call is a request that has reached the server. Answer it once, at once or in a
// later tick. A viewer with 1,024 unanswered has no more dispatched.
type Call[Q, R any] struct {
	_       incomparable
	From    *Viewer
	Request Q

	to    caller
	reply *binding.Binding
}

// Reply answers the request. It is an [ErrNoViewer] if the viewer has been closed
// or reset since. After an [ErrRange] the request is still unanswered.
func (c Call[Q, R]) Reply(reply R) error {
	if c.to.server == nil {
		return ErrNoViewer
	}
	err := encodeBody(&c.to.server.encoder, c.reply, c.reply, &reply)
	if err != nil {
		return err
	}
	return c.to.answer(format2.Answer)
}

// Refuse answers the request with a [*RefusedError]. Its reason is cut to 255 bytes.
func (c Call[Q, R]) Refuse(reason string) error { return c.to.refuse(reason) }

// Abandon answers the request with [ErrOutcomeUnknown], as when it was passed on to a
// server that has since died. It travels as a refusal with the reason "outcome unknown",
// which is reserved for it.
func (c Call[Q, R]) Abandon() error { return c.to.refuse(format2.OutcomeUnknown) }

// caller is where a request's answer goes.
type caller struct {
	server  *Server
	session *message.Server
	number  uint64
}

func (c caller) refuse(reason string) error {
	if c.server == nil {
		return ErrNoViewer
	}
	c.server.encoder.Body.EncodeReason(reason)
	return c.answer(format2.Refusal)
}

func (c caller) answer(kind int) error {
	d := &c.server.encoder.Draft
	d.Head, d.Subject, d.Tick = format2.Head{Kind: kind, Number: c.number}, 0, c.server.world.Tick()+1
	return c.session.Reply(d)
}

// Dispatch calls the handlers for the messages, requests and uploads that have
// arrived from the client, as far as [Config.MessageRate] allows. Call it once a tick,
// before [Server.Tick]. A malformed message is passed over, and is an [ErrMalformed].
func (v *Viewer) Dispatch() error {
	s, session := v.server, v.sender.Session
	if s == nil {
		return ErrNoViewer
	}
	if session == nil {
		return nil
	}
	return session.Dispatch(s.world.Tick(), (*dispatcher)(v))
}

// dispatcher is a viewer, as its session needs it.
type dispatcher Viewer

func (v *dispatcher) Call(kind int, number uint64, value format2.Value) {
	if handle := v.server.onCall[kind]; handle != nil {
		handle((*Viewer)(v), number, value)
	} else if v.server.catalog.Requests[kind].Reply != nil {
		_ = caller{v.server, v.sender.Session, number}.refuse("the server does not handle it") // it is unanswered, so this cannot fail
	}
}

func (v *dispatcher) Payload(kind int, header format2.Value, t *message.Transfer) {
	if handle := v.server.onUpload[kind]; handle != nil {
		handle((*Viewer)(v), header, t)
	} else {
		t.Cancel()
	}
}
