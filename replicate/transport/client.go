package transport

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport/internal/frame"
)

// Client keeps a replica connected to a server.
//
// [Client.Close] and [Client.Stats] are for any goroutine. The rest is for the replica's.
type Client struct {
	replica   *replicate.Replica
	links     linkConfig
	connector connector
	stop      context.CancelCauseFunc

	link   *link // the connection that the game has been told of, if any
	left   *CloseError
	events []Event
	ack    []byte
}

// NewClient begins to connect, and returns at once. [Client.Receive] reports the outcome,
// as [Joined] or [Left]. The replica is reset on joining, so it may have been used before.
func NewClient(replica *replicate.Replica, cfg ClientConfig) (*Client, error) {
	if replica == nil {
		return nil, fmt.Errorf("%w: the replica is nil", ErrConfig)
	}
	cfg.Dialers = slices.Clone(cfg.Dialers)
	if err := cfg.resolve(); err != nil {
		return nil, err
	}
	c := &Client{replica: replica, links: linkConfig{timeout: cfg.Timeout, queueBytes: cfg.QueueBytes, began: time.Now()}}
	c.connector = connector{cfg: cfg, links: &c.links, changes: make(chan change, 1), done: make(chan struct{})}
	c.connector.ctx, c.stop = context.WithCancelCause(context.Background())
	go c.connector.run()
	return c, nil
}

// Receive applies the packets that have arrived, and reports what became of the
// connection. Call it each frame. The events are valid until the next call.
func (c *Client) Receive() []Event {
	clear(c.events)
	c.events = c.events[:0]
	if c.left != nil {
		return nil
	}
	outcome := c.connector.outcome.Load() // first, so that no change before it is missed
	select {
	case change := <-c.connector.changes:
		c.apply()
		c.follow(change)
	default:
	}
	c.apply()
	if outcome != nil {
		c.report(Left, outcome)
		c.link, c.left = nil, outcome
	}
	return c.events
}

func (c *Client) follow(to change) {
	if to.kind == Joined {
		c.replica.Reset()
	}
	c.link = to.link
	c.report(to.kind, to.cause)
	if to.kind == Dropped {
		c.link = nil
	}
}

func (c *Client) report(kind EventKind, cause *CloseError) {
	c.links.counters.events[kind].Add(1)
	c.events = append(c.events, Event{Kind: kind, Carrier: c.Carrier(), Cause: cause})
	c.connector.cfg.Logger.Debug("connection "+kind.String(), "carrier", c.Carrier(), "cause", cause)
}

func (c *Client) apply() {
	if c.link == nil {
		return
	}
	for b, arrived := range c.link.in.take() {
		err := c.replica.ApplyAt(b[frame.Header:], arrived)
		if err == nil || errors.Is(err, replicate.ErrStale) {
			continue
		}
		c.links.counters.badPackets.Add(1)
		// A replica at its limit recovers once the server resends, which it does not on a reliable carrier.
		if !errors.Is(err, replicate.ErrLimit) || c.link.conn.Reliable {
			c.stop(&CloseError{Reason: Protocol, Text: "the client could not apply a packet", Err: err})
			return
		}
	}
}

// Send queues the replica's acknowledgement, with its inputs and messages. Call it once
// a tick. It never blocks, and does nothing without a connection.
func (c *Client) Send() {
	if c.link == nil {
		return
	}
	c.ack = c.replica.AppendAckAt(c.ack[:0], c.links.now())
	if len(c.ack) > 0 {
		c.link.send(&frame.Frame{Type: frame.Packet, Body: c.ack})
	}
}

// Connected reports whether the last event was [Joined] or [Resumed].
func (c *Client) Connected() bool { return c.link != nil }

// Carrier names the connection's carrier, or is empty without a connection.
func (c *Client) Carrier() string {
	if c.link == nil {
		return ""
	}
	return c.link.conn.Carrier
}

// Silence returns the time since the server was heard, or 0 without a connection. On a
// sound one it stays under a round trip and a quarter of [ClientConfig.Timeout].
func (c *Client) Silence() time.Duration {
	if c.link == nil {
		return 0
	}
	heard := time.Duration(c.link.heardAt.Load())
	return c.links.now() - heard
}

// Err returns the *[CloseError] of [Left], once that has been reported, and until then nil.
func (c *Client) Err() error {
	if c.left == nil {
		return nil
	}
	return c.left
}

// Stats describes the client.
func (c *Client) Stats() Stats { return c.links.counters.stats() }

// Close gives up the seat, and waits for the client's goroutines, for up to about two
// seconds. In a browser's callback, which must not wait, start it with go.
func (c *Client) Close() {
	c.stop(because(Quit, ""))
	<-c.connector.done
}
