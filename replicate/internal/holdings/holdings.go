// Package holdings tracks which version of each entity's collections one client has,
// and plans how the next update brings them up to date.
//
// A small change rides in the update, as edits to the version that the client had at
// the base. A large one is a transfer: its edits go as a reliable message into one of
// the client's slots, while updates say that the collections are behind. Once that
// message has been taken, an update names the slot, and they change together.
package holdings

import (
	"slices"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/reliable"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// version is an entity's collections, as a client has them.
type version struct {
	value  schema.Collections
	tick   schema.Tick // the last at which the server is known to have had them
	behind bool        // the client was told that they are out of date
}

// mention is what one packet said of an entity's collections.
type mention struct {
	version
	seq      codec.Seq
	shape    schema.Shape
	keeps    bool      // the client keeps what it has, so value and tick are not known yet
	transfer *transfer // that it names, or nil
}

// transfer is a change on its way to a slot. Its version and its baseline are fixed.
type transfer struct {
	version
	access  schema.Shape
	slot    uint8
	message uint64
	wanted  bool      // by an entity
	busy    bool      // the slot cannot be filled again yet
	lastUse codec.Seq // the last packet to name it
}

// Holding is one entity's part. The zero value is that of a client that has only
// empty collections.
type Holding struct {
	held     version   // at the base
	flying   []mention // in order; all after the base once settled
	transfer *transfer // wanted, or nil
	planned  mention   // by the last Plan
}

// Client is what one client's holdings share.
type Client struct {
	stream *conn.Stream
	sender *reliable.Sender
	slots  [format2.Slots]transfer
	buf    []byte
	// holdings go by the numbers that the view gives its entities. One is nil, or beyond
	// the end, while all of its entity's collections have been empty.
	holdings []*Holding
}

// NewClient returns a client with nothing on its way.
func NewClient(stream *conn.Stream, sender *reliable.Sender) *Client {
	return &Client{stream: stream, sender: sender}
}

// Restart gives up every transfer, for a new stream, in which no holding counts.
func (c *Client) Restart() {
	c.holdings = nil
	for i := range c.slots {
		c.slots[i].lastUse = 0
		c.release(&c.slots[i])
	}
}

// Of returns an entity's holding, or nil.
func (c *Client) Of(entity uint32) *Holding {
	if int(entity) >= len(c.holdings) {
		return nil
	}
	return c.holdings[entity]
}

// Add gives an entity a new holding.
func (c *Client) Add(entity uint32) *Holding {
	if grow := int(entity) + 1 - len(c.holdings); grow > 0 {
		c.holdings = append(c.holdings, make([]*Holding, grow)...)
	}
	c.holdings[entity] = new(Holding)
	return c.holdings[entity]
}

// Drop forgets an entity's holding, if it has one.
func (c *Client) Drop(entity uint32) {
	if h := c.Of(entity); h != nil {
		c.Abandon(h)
		c.holdings[entity] = nil
	}
}

// Behind settles an entity's collections, and reports whether they are out of date.
func (c *Client) Behind(entity uint32, l *schema.Layout) bool {
	h := c.Of(entity)
	if h == nil {
		return false
	}
	c.Settle(h, l)
	return h.Behind()
}

func (c *Client) release(t *transfer) {
	if t != nil && t.wanted {
		c.sender.Cancel(format2.Collections, t.message)
		t.wanted, t.value = false, nil
	}
}

func (c *Client) delivered(t *transfer) bool { return t.message < c.sender.Taken(format2.Collections) }

// freeSlot returns one that no message will fill and no packet in flight names, or nil.
func (c *Client) freeSlot() *transfer {
	for i := range c.slots {
		if t := &c.slots[i]; !t.busy || !t.wanted && c.delivered(t) && t.lastUse <= c.stream.Base() {
			t.slot = uint8(i)
			return t
		}
	}
	return nil
}

// Abandon gives up an entity's transfer, if it has one.
func (c *Client) Abandon(h *Holding) {
	c.release(h.transfer)
	h.transfer = nil
}

// Settle takes in the fate of the packets up to the base. It must be called before
// each packet while any mention is in flight.
func (c *Client) Settle(h *Holding, l *schema.Layout) {
	settled := 0
	for _, m := range h.flying {
		if m.seq > c.stream.Base() {
			break
		}
		settled++
		switch {
		case !c.stream.Arrived().Has(m.seq):
		case m.keeps:
			h.held.value, h.held.behind = h.held.value.Shown(l, m.shape), true
		default:
			h.held = m.version
			if m.transfer != nil && m.transfer == h.transfer {
				c.Abandon(h)
			}
		}
	}
	h.flying = slices.Delete(h.flying, 0, settled)
}

// Behind reports whether the client's collections are out of date even if every
// packet in flight arrives.
func (h *Holding) Behind() bool {
	if n := len(h.flying); n > 0 {
		return h.flying[n-1].behind
	}
	return h.held.behind
}

// Shows reports whether the client has collections as new as a tick: at the base, or
// by the given packet.
func (h *Holding) Shows(tick schema.Tick, packet codec.Seq) bool {
	v := h.held
	if n := len(h.flying); n > 0 && h.flying[n-1].seq == packet {
		v.behind = h.flying[n-1].behind
		v.tick = max(v.tick, h.flying[n-1].tick)
	}
	return !v.behind || v.tick >= tick
}

// Target is what a client should have.
type Target struct {
	Layout *schema.Layout
	Shape  schema.Shape
	Value  schema.Collections // all of them, shown or not
	Tick   schema.Tick
	Inline codec.Bits // the most that an update's edits may take
	Final  bool       // the entity is gone, so no transfer is to start
}

// Plan writes, to an empty writer, the end of an update that brings the client
// towards a target. It reports false if that only says to keep waiting.
func (c *Client) Plan(w *wire.Writer, h *Holding, to *Target) (progress bool) {
	if t := h.transfer; t != nil && t.access != to.Shape&schema.Access {
		c.Abandon(h)
	}
	current := mention{version: version{value: h.shown(to), tick: to.Tick}, shape: to.Shape}
	switch t := h.transfer; {
	case t == nil && h.held.value.SameShown(to.Value, to.Layout, to.Shape):
		format2.Source{}.Write(w)
		h.planned = current
		return true
	case t == nil:
		fits := writeEdits(w, format2.Source{Edited: true}, h.held.value, to)
		if fits {
			h.planned = current
			return true
		}
		c.start(h, to)
	case c.delivered(t):
		current.transfer = t
		fits := writeEdits(w, format2.Source{Edited: true, Transferred: true, Slot: t.slot}, t.value, to)
		if fits {
			h.planned = current
			return true
		}
		if !h.flyingBeyond(t.tick) {
			format2.Source{Behind: true, Transferred: true, Slot: t.slot}.Write(w)
			h.planned = mention{version: t.version, shape: to.Shape, transfer: t}
			return !slices.ContainsFunc(h.flying, func(m mention) bool { return m.transfer == t })
		}
	}
	format2.Source{Behind: true}.Write(w)
	h.planned = mention{version: version{behind: true}, shape: to.Shape, keeps: true}
	return false
}

// shown returns the part of a target that its shape shows, without allocating if
// the last plan had the same.
func (h *Holding) shown(to *Target) schema.Collections {
	if last := &h.planned; last.value != nil && last.shape == to.Shape && last.value.SameShown(to.Value, to.Layout, to.Shape) {
		return last.value
	}
	return to.Value.Shown(to.Layout, to.Shape)
}

// writeEdits writes nothing, and reports false, if they do not fit an update.
func writeEdits(w *wire.Writer, source format2.Source, from schema.Collections, to *Target) bool {
	start := w.Mark()
	source.Write(w)
	fits := format2.WriteCollections(w, to.Layout, to.Shape, from, to.Value, to.Inline)
	if !fits {
		w.Undo(start)
	}
	return fits
}

// flyingBeyond reports whether a packet in flight has a version later than a tick's,
// from which the client must not be made to step back.
func (h *Holding) flyingBeyond(tick schema.Tick) bool {
	return slices.ContainsFunc(h.flying, func(m mention) bool { return m.tick > tick })
}

// start begins a transfer, if a slot is free and nothing in flight can change the baseline.
func (c *Client) start(h *Holding, to *Target) {
	access := to.Shape & schema.Access
	unsettled := slices.ContainsFunc(h.flying, func(m mention) bool { return !m.keeps || m.shape&schema.Access != access })
	t := c.freeSlot()
	if t == nil || unsettled || to.Final {
		return
	}
	c.buf = format2.AppendTransfer(c.buf[:0], t.slot, to.Layout, to.Shape, h.held.value, to.Value)
	*t = transfer{
		version: version{value: h.shown(to), tick: to.Tick, behind: true}, access: access, slot: t.slot,
		message: c.sender.Push(format2.Collections, c.buf), wanted: true, busy: true,
	}
	h.transfer = t
}

// PlanNone stands for an update that leaves the client with no collections: a
// departure, or one whose shape shows none.
func (c *Client) PlanNone(h *Holding) {
	c.Abandon(h)
	h.planned = mention{}
}

// Leaves follows Plan for an update that is also a departure.
func (h *Holding) Leaves() { h.planned = mention{transfer: h.planned.transfer} }

// Sent records that the last plan is in the stream's next packet.
func (c *Client) Sent(h *Holding) {
	m := h.planned
	m.seq = c.stream.Next()
	if m.transfer != nil {
		m.transfer.lastUse = m.seq
	}
	h.flying = append(h.flying, m)
}
