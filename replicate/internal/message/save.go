package message

import (
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// This file has what a recording needs of a session.

// Meters measure the messages that a client decodes.
type Meters struct {
	Events, Transfers codec.Meter
	on                bool
}

// Reset empties the meters, and turns them on or off.
func (m *Meters) Reset(on bool) {
	m.Events.Marks, m.Transfers.Marks, m.on = m.Events.Marks[:0], m.Transfers.Marks[:0], on
}

// Overhear makes a new client one that reads another's packets. It passes over their
// reports, replies and payloads.
func (c *Client) Overhear(m *Meters) { c.meters, c.channel.Overhearing = m, true }

func (c *Client) eventMeter() *codec.Meter {
	if c.meters == nil || !c.meters.on {
		return nil
	}
	return &c.meters.Events
}

// TransferMeter returns the meter for reading a slot, or nil. Each transfer counts once.
func (c *Client) TransferMeter(slot uint8) *codec.Meter {
	if c.meters == nil || !c.unread[slot] {
		return nil
	}
	c.unread[slot] = false
	if !c.meters.on {
		return nil
	}
	return &c.meters.Transfers
}

// Report returns the report in the last packet read, for reading.
func (s *Server) Report() *format2.Report { return s.incoming.Report() }

// Save writes the session, less its calls and payloads, for a keyframe.
func (c *Client) Save(w *wire.Writer) {
	format2.WriteBytes(w, c.description)
	w.Bool(c.complete)
	w.Bits(uint64(c.completeEpoch), 32)
	w.Golomb(uint64(c.lastEvent), 0)
	for _, transfer := range c.slots {
		format2.WriteBytes(w, transfer)
	}
	c.channel.Receiver.Save(w)
}

// Load reads that into a new client. The error is that of a schema.
func (c *Client) Load(r *codec.Reader) error {
	if description := format2.ReadBytes(r); len(description) > 0 {
		if err := c.takeSchema(description); err != nil {
			return err
		}
	}
	c.complete, c.completeEpoch, c.lastEvent = r.Bool(), uint32(r.Bits(32)), schema.Tick(r.Golomb(0))
	for i := range c.slots {
		c.slots[i] = format2.ReadBytes(r)
	}
	c.channel.Receiver.Load(r)
	return nil
}
