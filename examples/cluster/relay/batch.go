package relay

import (
	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/pack"
)

const orderFormat, reportFormat = 3, 4

// Batch gathers a tick's orders for one node, or its reports for one gateway, into as
// few messages as the server allows. A message is a format byte, its sender's number as
// a uvarint, and then the entries.
type Batch struct {
	nc      *bus.Conn
	subject string
	from    uint64
	coder   pack.Coder
	entries int
	buffer  []byte
}

// NewBatch returns an empty batch, from the node or gateway with the given number.
func NewBatch(nc *bus.Conn, subject string, from uint64) *Batch {
	return &Batch{nc: nc, subject: subject, from: from}
}

// AddOrder adds an order, with as many of its commands as fit a message. It reports
// false if not even one does.
func (b *Batch) AddOrder(o *Order) bool {
	for !b.add(orderFormat, o.pack) {
		if o.Commands = o.Commands[:len(o.Commands)/2]; len(o.Commands) == 0 {
			return false
		}
	}
	return true
}

// AddReport is [Batch.AddOrder] for a report and its results.
func (b *Batch) AddReport(r *Report) bool {
	for !b.add(reportFormat, r.pack) {
		if r.Results = r.Results[:len(r.Results)/2]; len(r.Results) == 0 {
			return false
		}
	}
	return true
}

// add reports false for an entry that is too large for a message of its own.
func (b *Batch) add(format uint8, entry func(*pack.Coder)) bool {
	c := &b.coder
	if b.entries == 0 {
		c.Write(b.buffer[:0])
		c.Format(format)
		pack.Uint(c, &b.from)
	}
	mark := c.W.Mark()
	if entry(c); c.Size() <= b.nc.Limit() {
		b.entries++
		return true
	}
	c.W.Undo(mark)
	return b.Flush() && b.add(format, entry)
}

// Flush sends what has been added, and reports whether there was anything. While NATS is
// away that is dropped, since the next tick says it again.
func (b *Batch) Flush() bool {
	if b.entries == 0 {
		return false
	}
	b.buffer, b.entries = b.coder.W.Bytes(), 0
	b.nc.Send(b.subject, b.buffer)
	return true
}

// ReadOrders calls handle with each order of a message, which is valid during the call.
// It stops at anything malformed, and reports false.
func ReadOrders(message []byte, handle func(gateway uint64, o *Order)) bool {
	return read(message, orderFormat, (*Order).pack, handle)
}

// ReadReports is [ReadOrders] for reports.
func ReadReports(message []byte, handle func(*Report)) bool {
	return read(message, reportFormat, (*Report).pack, func(_ uint64, r *Report) { handle(r) })
}

func read[T any](message []byte, format uint8, unpack func(*T, *pack.Coder), handle func(uint64, *T)) bool {
	var (
		c     pack.Coder
		from  uint64
		entry T
	)
	c.Read(message)
	c.Format(format)
	pack.Uint(&c, &from)
	for c.More() {
		if unpack(&entry, &c); c.More() || c.Done() {
			handle(from, &entry)
		}
	}
	return c.Done()
}
