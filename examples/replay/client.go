package main

import (
	"errors"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
)

// client is one viewer, its replica and the links between them.
type client struct {
	viewer   *replicate.Viewer
	replica  *replicate.Replica
	down, up *clientutils.Link[[]byte]

	ride *actor // nil until it first has one; gone while it waits for another
	eye  body

	packet, ack []byte
	acks, due   [][]byte
	traffic     traffic
	drift       drift // as of the replica's newest packet
	err         error // from a packet that the replica should have taken
}

// exchange sends this tick's packet, applies those that arrive and acknowledges
// them. It reports whether the replica took any.
func (c *client) exchange(now time.Duration) (applied bool) {
	if len(c.packet) > 0 {
		c.down.Send(c.packet, now)
	}
	c.due = c.down.AppendDue(c.due[:0], now)
	for _, packet := range c.due {
		if err := c.replica.Apply(packet); err == nil {
			applied = true
		} else if !errors.Is(err, replicate.ErrStale) {
			c.err = err
		}
	}
	if c.ack = c.replica.AppendAck(c.ack[:0]); len(c.ack) > 0 {
		c.up.Send(c.ack, now)
	}
	return applied
}

// step returns the world's step in the replica's newest packet.
func (c *client) step() int { return int(c.replica.Tick()) - 1 }

// traffic measures the packets themselves, so it does not rely on the server's
// own accounts.
type traffic struct {
	bits, peak int64 // in all, and in the worst second
	largest    int   // bytes

	second   []sending
	inSecond int64
}

type sending struct {
	at   time.Duration
	bits int64
}

func (t *traffic) add(bytes int, now time.Duration) {
	for len(t.second) > 0 && now-t.second[0].at >= time.Second {
		t.inSecond -= t.second[0].bits
		t.second = t.second[1:]
	}
	bits := 8 * int64(bytes)
	t.second = append(t.second, sending{now, bits})
	t.bits, t.inSecond = t.bits+bits, t.inSecond+bits
	t.peak, t.largest = max(t.peak, t.inSecond), max(t.largest, bytes)
}
