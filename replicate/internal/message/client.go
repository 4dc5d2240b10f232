package message

import (
	"maps"
	"slices"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/reliable"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// Event is one that has arrived. Its value is valid during the call that gives it.
type Event struct {
	Kind int
	Tick schema.Tick
	format2.Value
}

// Reply is the end of a request: an answer, a refusal, or the end of the session.
type Reply struct {
	format2.Value
	Refused bool
	Reason  string
	Err     error
}

// Listener is told what a session brings.
type Listener interface {
	// Schema may refuse the server's, which ends the session.
	Schema(c *schema.Catalog) error
	Event(e *Event)
	Payload(kind int, header format2.Value, t *Transfer)
}

type pendingRequest struct {
	layout *schema.Layout // of the reply
	handle func(*Reply)
}

// maxSpent is the memory, in bytes, after which no more values are decoded until the
// next packet: a few bits may stand for a large one. Their sender keeps polling.
const maxSpent = 2 * schema.MaxFootprint

// Client is the client's end of a session.
type Client struct {
	listener      Listener
	channel       reliable.Channel
	catalog       *schema.Catalog // nil until it has arrived
	description   []byte          // of that
	err           error           // that ended the session
	complete      bool            // the first view is, of the stream whose epoch is
	completeEpoch uint32

	slots     [format2.Slots][]byte // transfers of collections
	lastEvent schema.Tick
	event     Event
	reply     Reply
	pending   map[uint64]pendingRequest
	payloads  payloads
	buf       []byte
	spent     int64 // on the values decoded since the last packet

	meters *Meters             // or nil
	unread [format2.Slots]bool // the slot's transfer has not been measured
}

// NewClient begins a session.
func NewClient(l Listener) *Client {
	c := &Client{listener: l, pending: map[uint64]pendingRequest{}}
	c.payloads.channel = &c.channel
	c.setLimits()
	return c
}

func (c *Client) setLimits() {
	down, up := format2.StreamLimits(c.catalog)
	c.channel.Receiver.SetLimits(down)
	c.channel.Sender.SetLimits(up)
}

// Catalog returns the server's schema, or nil before it has arrived.
func (c *Client) Catalog() *schema.Catalog { return c.catalog }

// Err returns what has ended the session, or nil.
func (c *Client) Err() error { return c.err }

// Complete reports whether the first view of a stream is.
func (c *Client) Complete(epoch uint32) bool { return c.complete && c.completeEpoch == epoch }

// Channel returns the session's channel, to read and write its parts of packets.
func (c *Client) Channel() *reliable.Channel { return &c.channel }

// Slot returns the last transfer of collections into a slot, or nil.
func (c *Client) Slot(slot uint8) []byte { return c.slots[slot] }

// Events returns how many reliable events have been handled.
func (c *Client) Events() uint64 { return c.channel.Receiver.Taken(format2.Events) }

// Call queues a message, or with a handler for its reply, a request.
func (c *Client) Call(kind int, body *format2.Body, handle func(*Reply)) error {
	if c.channel.Sender.Len(format2.Calls) >= MaxPending || len(c.pending) >= MaxPending {
		return errs.ErrQueueFull
	}
	c.buf = appendMessage(c.buf[:0], format2.Head{Kind: kind}, body)
	number := c.channel.Sender.Push(format2.Calls, c.buf)
	if handle != nil {
		c.pending[number] = pendingRequest{c.catalog.Requests[kind].Reply, handle}
	}
	return nil
}

// SendPayload queues a payload, whose data must not change until the transfer is over.
func (c *Client) SendPayload(kind int, header *format2.Body, data []byte) (*Transfer, error) {
	return c.payloads.send(c.catalog, kind, header, data)
}

// Close ends the session, and fails its requests and transfers in order.
func (c *Client) Close() {
	for _, number := range slices.Sorted(maps.Keys(c.pending)) {
		request := c.pending[number]
		delete(c.pending, number)
		request.handle(&Reply{Err: interrupted(&c.channel.Sender, format2.Calls, number)})
	}
	c.payloads.close()
}

// These hand over what has arrived. Each message is taken before its handler runs,
// so one that panics is not handled again. An error ends the session.

// DeliverNotices takes the schema, and whatever else the game's handlers never see.
func (c *Client) DeliverNotices() {
	c.spent = 0
	c.drain(format2.Control, c.takeNotice)
	c.payloads.settle()
	c.drain(format2.Collections, c.takeTransfer)
}

// DeliverEvents hands over the reliable events.
func (c *Client) DeliverEvents() { c.drain(format2.Events, c.takeEvent) }

// DeliverReplies hands over the replies.
func (c *Client) DeliverReplies() { c.drain(format2.Calls, c.takeReply) }

// DeliverPayloads begins and ends transfers.
func (c *Client) DeliverPayloads() {
	c.payloads.tell()
	for more := true; more && c.err == nil && c.spent < maxSpent; {
		more, c.err = c.payloads.takeNext(c.catalog, false, c.beginPayload)
	}
}

func (c *Client) beginPayload(kind int, header format2.Value, t *Transfer) {
	c.spent += header.Footprint()
	c.listener.Payload(kind, header, t)
}

func (c *Client) drain(stream format2.StreamID, take func(data []byte) error) {
	for m, ok := c.channel.Receiver.Peek(stream); ok && c.err == nil && c.spent < maxSpent; m, ok = c.channel.Receiver.Peek(stream) {
		if m.Cancelled {
			c.channel.Receiver.Take(stream)
		} else {
			c.err = take(m.Data)
		}
	}
}

func (c *Client) takeNotice(data []byte) error {
	if len(data) == 0 {
		return codec.Malformed("a notice is empty")
	}
	number, numbered := format2.ReadNumber(data[1:])
	switch notice := format2.Notice(data[0]); {
	case notice == format2.SchemaNotice:
		if err := c.takeSchema(data[1:]); err != nil {
			return err
		}
	case notice > format2.CancelNotice:
	case !numbered:
		return codec.Malformed("a notice is of the wrong length")
	case notice == format2.CompleteNotice:
		c.completeEpoch, c.complete = number, true
	default:
		c.payloads.cancelled(data[1:])
	}
	c.channel.Receiver.Take(format2.Control)
	return nil
}

func (c *Client) takeSchema(description []byte) error {
	if c.catalog != nil {
		return codec.Malformed("a second schema")
	}
	catalog, err := format2.ReadDescription(description)
	if err != nil {
		return err
	}
	if err := c.listener.Schema(catalog); err != nil {
		return err
	}
	c.catalog, c.description = catalog, slices.Clone(description)
	c.setLimits()
	return nil
}

func (c *Client) takeTransfer(data []byte) error {
	if len(data) == 0 {
		return codec.Malformed("a transfer is empty")
	}
	slot := format2.TransferSlot(data)
	c.slots[slot], c.unread[slot] = c.channel.Receiver.Keep(format2.Collections), true
	return nil
}

func (c *Client) takeEvent(data []byte) error {
	var r codec.Reader
	r.Reset(data)
	r.Measure(c.eventMeter())
	head := format2.ReadHead(&r, len(c.catalog.Events))
	if r.OK() {
		c.event.Read(&r, c.catalog.Events[head.Kind].Layout)
	}
	if err := r.Finish(); err != nil {
		return err
	}
	c.channel.Receiver.Take(format2.Events)
	c.spent += c.event.Footprint()
	c.lastEvent += schema.Tick(head.Number)
	c.event.Kind, c.event.Tick = head.Kind, c.lastEvent
	c.listener.Event(&c.event)
	return nil
}

func (c *Client) takeReply(data []byte) error {
	var r codec.Reader
	r.Reset(data)
	head := format2.ReadHead(&r, format2.ReplyKinds)
	request, awaited := c.pending[head.Number]
	if !awaited { // the client knows it as a message that has no reply
		c.channel.Receiver.Take(format2.Calls)
		return r.Err()
	}
	c.reply.Refused, c.reply.Reason = head.Kind == format2.Refusal, ""
	if c.reply.Refused {
		c.reply.Reason = format2.ReadReason(&r)
	} else {
		c.reply.Read(&r, request.layout)
	}
	if err := r.Finish(); err != nil {
		return err
	}
	c.channel.Receiver.Take(format2.Calls)
	c.spent += r.Spent()
	delete(c.pending, head.Number)
	request.handle(&c.reply)
	return nil
}
