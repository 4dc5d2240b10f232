package client

import (
	"bytes"
	"context"
	"math/rand/v2"
	"net"
	"sync"
	"time"

	"github.com/earshot-go/earshot/replicate/transport"
)

const (
	maxInFlight = 256 // frames, each way
	// resendAfter is how much longer than a round trip a reliable carrier takes to replace a lost frame.
	resendAfter = 50 * time.Millisecond
	drainFor    = 500 * time.Millisecond
)

// Network simulates delay and loss on top of real connections. The zero Network adds none.
type Network struct {
	mu          sync.Mutex
	latency     time.Duration
	lossPercent float64
}

// Set changes the delay and the loss, which apply in each direction.
func (n *Network) Set(latency time.Duration, lossPercent float64) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.latency, n.lossPercent = latency, lossPercent
}

// flight is a frame on its way.
type flight struct {
	frame []byte
	due   time.Time
}

// launch decides a frame's fate. A reliable carrier loses nothing: as on TCP, the frame
// comes a round trip late instead, and holds up those behind it.
func (n *Network) launch(frame []byte, reliable bool) (f flight, survives bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delay := n.latency + rand.N(n.latency/10+1)
	lost := 100*rand.Float64() < n.lossPercent
	if lost {
		delay += 2*n.latency + resendAfter
	}
	return flight{bytes.Clone(frame), time.Now().Add(delay)}, reliable || !lost
}

// impair returns a dialer whose connections go through the network.
func (n *Network) impair(dial transport.Dialer) transport.Dialer {
	return func(ctx context.Context) (transport.Conn, error) {
		conn, err := dial(ctx)
		if err != nil {
			return conn, err
		}
		c := &impaired{
			network: n, conn: conn, down: make(chan flight, maxInFlight), up: make(chan flight, maxInFlight),
			closing: make(chan struct{}), drained: make(chan struct{}),
		}
		go c.readAll()
		go c.writeAll()
		conn.Read, conn.Write, conn.Close = c.read, c.write, c.close
		return conn, nil
	}
}

// impaired is a connection with a queue of flights in each direction.
type impaired struct {
	network          *Network
	conn             transport.Conn
	down, up         chan flight
	readErr          error // set before down is closed
	closing, drained chan struct{}
}

func (c *impaired) readAll() {
	defer close(c.down)
	for c.readErr == nil {
		var frame []byte
		if frame, c.readErr = c.conn.Read(); c.readErr == nil {
			c.readErr = c.enqueue(c.down, frame)
		}
	}
}

func (c *impaired) read() ([]byte, error) {
	f, ok := <-c.down
	if !ok {
		return nil, c.readErr
	}
	c.await(f)
	return f.frame, nil
}

func (c *impaired) write(frame []byte) error { return c.enqueue(c.up, frame) }

// writeAll sends flights as they come due, and on closing, all that are left. It leaves
// a failed connection for the reader to report.
func (c *impaired) writeAll() {
	defer close(c.drained)
	for {
		select {
		case f := <-c.up:
			c.await(f)
			_ = c.conn.Write(f.frame)
		case <-c.closing:
			if len(c.up) == 0 {
				return
			}
		}
	}
}

func (c *impaired) enqueue(queue chan<- flight, frame []byte) error {
	f, survives := c.network.launch(frame, c.conn.Reliable)
	if !survives {
		return nil
	}
	select {
	case queue <- f:
		return nil
	case <-c.closing:
		return net.ErrClosed
	}
}

func (c *impaired) await(f flight) {
	if wait := time.Until(f.due); wait > 0 {
		select {
		case <-time.After(wait):
		case <-c.closing:
		}
	}
}

func (c *impaired) close(reason transport.Reason) {
	close(c.closing)
	select {
	case <-c.drained: // the last frame says why
	case <-time.After(drainFor):
	}
	c.conn.Close(reason)
}
