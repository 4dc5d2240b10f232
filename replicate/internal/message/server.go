package message

import (
	"math"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/reliable"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Config is what all of a server's sessions have in common.
type Config struct {
	catalog  *schema.Catalog
	notice   []byte // of the schema
	down, up reliable.Limits

	eventLimit int
	eventLife  schema.Tick
	perTick    float64 // messages from a client
	burst      float64
}

// NewConfig describes sessions whose clients may send so many messages a second.
func NewConfig(c *schema.Catalog, eventLimit int, messageRate, tickRate float64) (*Config, error) {
	description, err := format2.Describe(c)
	if err != nil {
		return nil, err
	}
	cfg := &Config{
		catalog: c, notice: append([]byte{byte(format2.SchemaNotice)}, description...),
		eventLimit: eventLimit, eventLife: schema.Tick(math.Round(tickRate)),
		perTick: messageRate / tickRate, burst: max(messageRate, 1),
	}
	cfg.down, cfg.up = format2.StreamLimits(c)
	return cfg, nil
}

// Server is the server's end of a session. Until the client has taken the schema,
// nothing else is sent.
type Server struct {
	cfg      *Config
	view     Entities
	channel  reliable.Channel
	incoming reliable.Part
	ready    bool
	closed   bool

	events, replies outbox
	unreliable      unreliable
	lastEvent       schema.Tick           // of the last one encoded
	naming          map[schema.Key]uint64 // the last reliable event in the channel to name each
	payloads        payloads
	calls           calls
	bulkFirst       int // takes turns between the two bulk streams
	buf             []byte
}

// NewServer begins a session.
func NewServer(cfg *Config, view Entities) *Server {
	s := &Server{cfg: cfg, view: view, events: outbox{stream: format2.Events}, replies: outbox{stream: format2.Calls}, naming: map[schema.Key]uint64{}}
	s.payloads.channel = &s.channel
	s.calls = calls{credit: cfg.burst, unanswered: map[uint64]bool{}}
	first, _ := format2.StreamLimits(nil)
	s.channel.Sender.SetLimits(first)
	s.channel.Receiver.SetLimits(cfg.up)
	s.channel.Sender.PushShared(format2.Control, cfg.notice)
	return s
}

// Close ends the session, and its transfers.
func (s *Server) Close() {
	s.closed = true
	s.payloads.close()
}

// Ready reports whether the client has the schema.
func (s *Server) Ready() bool { return s.ready }

// Sender returns the channel's sending half, for the stream of collections.
func (s *Server) Sender() *reliable.Sender { return &s.channel.Sender }

// Queued returns how many events are unsent, or reliable and not yet handled.
func (s *Server) Queued() int { return s.events.drafts.Len() + s.unreliable.drafts.Len() }

// Expired returns how many unreliable events have found no room in time.
func (s *Server) Expired() uint64 { return s.unreliable.expired }

// Largest returns the size of the largest unreliable event that is queued.
func (s *Server) Largest() (size codec.Bits) {
	for i := range s.unreliable.drafts.Len() {
		size = max(size, UnreliableBits(s.unreliable.drafts.at(i)))
	}
	return size
}

// SendEvent queues a copy of an event.
func (s *Server) SendEvent(d *Draft) error {
	queue := &s.unreliable.drafts
	if s.cfg.catalog.Events[d.Head.Kind].Reliable {
		queue = &s.events.drafts
	}
	if queue.Len() >= s.cfg.eventLimit {
		return errs.ErrQueueFull
	}
	queue.add(d)
	return nil
}

// SendPayload queues a payload, whose data must not change until the transfer is over.
func (s *Server) SendPayload(kind int, header *format2.Body, data []byte) (*Transfer, error) {
	return s.payloads.send(s.cfg.catalog, kind, header, data)
}

// SendComplete tells the client that it has all of its first view of a stream.
func (s *Server) SendComplete(epoch uint32) {
	s.channel.Sender.Push(format2.Control, format2.CompleteNotice.With(epoch))
}

// LastNaming returns how many reliable events the client must handle before an
// entity leaves, if any that it has yet to handle names it.
func (s *Server) LastNaming(key schema.Key) (count uint64, ok bool) {
	last, ok := s.naming[key]
	return last + 1, ok
}

// maxAwaited is how many of a stream's next messages hurry what they wait for.
const maxAwaited = 256

// Prepare encodes the messages whose tick has closed, and hurries the entities that
// they wait for. The view must be that of this tick.
func (s *Server) Prepare(tick schema.Tick) {
	for d := s.events.next(tick); d != nil; d = s.events.next(tick) {
		d.Head.Number, s.lastEvent = uint64(d.Tick-s.lastEvent), d.Tick
		message := s.encode(&s.events, d)
		for key := range d.keys {
			s.naming[key] = message
		}
	}
	for d := s.replies.next(tick); d != nil; d = s.replies.next(tick) {
		s.encode(&s.replies, d)
	}
	s.unreliable.prepare(tick, s.cfg.eventLife, s.view)
	s.await(&s.events)
	if last := s.await(&s.replies); last != 0 {
		s.view.AwaitOwn(last)
	}
}

func (s *Server) encode(o *outbox, d *Draft) uint64 {
	d.name(s.view)
	s.buf = appendMessage(s.buf[:0], d.Head, &d.Body)
	o.encoded++
	return s.channel.Sender.Push(o.stream, s.buf)
}

// await returns the tick of the last message that it hurried for, or 0.
func (s *Server) await(o *outbox) (last schema.Tick) {
	count := 0
	for message := range s.channel.Sender.Due(o.stream) {
		d := o.draft(message)
		d.await(s.view)
		last, count = d.Tick, count+1
		if count == maxAwaited {
			break
		}
	}
	return last
}

// Admits reports whether the client has what a message needs.
func (s *Server) Admits(stream format2.StreamID, message uint64) bool {
	switch stream {
	case format2.Events:
		return s.events.draft(message).shown(s.view)
	case format2.Calls:
		d := s.replies.draft(message)
		return d.shown(s.view) && s.view.ShowsOwn(d.Tick)
	}
	return true
}

// Read parses the end of a client's packet, for Accept.
func (s *Server) Read(r *codec.Reader) {
	s.channel.ReadOptional(r, &s.incoming)
	format2.SkipExtensions(r)
}

// Accept takes what Read parsed without fault.
func (s *Server) Accept() {
	s.channel.Accept(&s.incoming)
	sender := &s.channel.Sender
	if !s.ready && sender.Taken(format2.Control) > 0 {
		s.ready = true
		sender.SetLimits(s.cfg.down)
	}
	for s.events.first < sender.Taken(format2.Events) {
		for key := range s.events.drafts.at(0).keys {
			if s.naming[key] == s.events.first {
				delete(s.naming, key)
			}
		}
		s.events.drop()
	}
	for s.replies.first < sender.Taken(format2.Calls) {
		s.replies.drop()
	}
	for m, ok := s.channel.Receiver.Peek(format2.Control); ok; m, ok = s.channel.Receiver.Peek(format2.Control) {
		if len(m.Data) > 0 && format2.Notice(m.Data[0]) == format2.CancelNotice {
			s.payloads.cancelled(m.Data[1:])
		}
		s.channel.Receiver.Take(format2.Control)
	}
	s.payloads.settle()
}
