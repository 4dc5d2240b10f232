// Package client is a player's end of the cluster: it joins a gateway over UDP,
// keeps a replica, and moves to the next gateway when that one falls silent.
//
// Make one with [New] and start [Client.Run]. Then, from any goroutine, move it with
// [Client.Look] and read it with [Client.AppendEntities].
package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"

	"github.com/earshot-go/earshot/examples/cluster/link"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/replicate"
)

// beat is the time between reports while there is nothing to acknowledge.
const beat = 250 * time.Millisecond

// Config configures a [Client].
type Config struct {
	Layout world.Layout
	// Gateways are tried in turn, round and round.
	Gateways []netip.AddrPort
	// Patience is how long a gateway may be silent. The default is three seconds.
	Patience time.Duration
	// Handlers run inside [Client.Run], and must not call the client. On a change
	// of gateway every entity leaves, and comes back with its ID under a new key.
	Handlers replicate.Handlers[world.Entity]
}

// Stats describes a client.
type Stats struct {
	Gateway   netip.AddrPort // the one it is using or trying
	Joined    bool           // that one has answered
	Joins     uint64         // how many times one has
	Packets   uint64
	Bytes     uint64
	Malformed uint64
}

// Client is one viewer.
type Client struct {
	cfg  Config
	kind *replicate.Kind[world.Entity]

	mu      sync.Mutex
	replica *replicate.Replica
	report  link.Report
	stats   Stats
}

// New returns a client that looks from the origin.
func New(cfg Config) (*Client, error) {
	if len(cfg.Gateways) == 0 || cfg.Layout.Nodes() == 0 || cfg.Patience < 0 {
		return nil, errors.New("client: it needs a Layout, a gateway, and a Patience that is not negative")
	}
	cfg.Patience = cmp.Or(cfg.Patience, 3*time.Second)
	schema, kind := world.NewSchema(cfg.Layout)
	replica, err := replicate.NewReplica(schema, replicate.ReplicaConfig{})
	if err == nil {
		err = kind.On(replica, cfg.Handlers)
	}
	if err != nil {
		return nil, fmt.Errorf("client: %w", err)
	}
	return &Client{cfg: cfg, kind: kind, replica: replica}, nil
}

// Look moves the eye to the nearest [world.Step], which must be inside the world.
func (c *Client) Look(x, z float32) error {
	if _, ok := c.cfg.Layout.Cell(x, z); !ok {
		return fmt.Errorf("client: (%v, %v) is outside the world", x, z)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.report.X, c.report.Z = world.Snap(x), world.Snap(z)
	return nil
}

// Eye returns where the client looks from.
func (c *Client) Eye() (x, z float32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.report.X, c.report.Z
}

// AppendEntities appends what the replica holds, in order of key.
func (c *Client) AppendEntities(dst []world.Entity) []world.Entity {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.kind.All(c.replica) {
		dst = append(dst, e)
	}
	return dst
}

// Stats describes the client.
func (c *Client) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stats
}

// Run keeps the client joined until ctx ends, and then returns nil. It fails if it
// cannot open a socket, or if a gateway serves a world of another size.
func (c *Client) Run(ctx context.Context) error {
	for i := 0; ; i = (i + 1) % len(c.cfg.Gateways) {
		if err := c.visit(ctx, c.cfg.Gateways[i]); err != nil {
			return fmt.Errorf("client: gateway %v: %w", c.cfg.Gateways[i], err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(rand.N(beat)): // a dead gateway's clients do not all arrive at once
		}
	}
}

// visit stays with one gateway for as long as it answers.
func (c *Client) visit(ctx context.Context, gateway netip.AddrPort) error {
	// A socket of its own keeps out whatever the last gateway still sends.
	socket, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(gateway))
	if err != nil {
		return err
	}
	defer socket.Close()
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()

	c.mu.Lock()
	c.replica.Reset()
	c.report.Session, c.stats.Gateway, c.stats.Joined = rand.Uint32(), gateway, false
	c.mu.Unlock()

	buffer := make([]byte, 1500)
	// Silence is counted in beats, so a client that was itself stalled blames nobody.
	for silence := time.Duration(0); silence < c.cfg.Patience; {
		if _, err := socket.Write(c.appendReport(buffer[:0])); err != nil {
			return nil
		}
		switch err := c.await(socket, buffer); {
		case err == nil:
			silence = 0
		case errors.Is(err, os.ErrDeadlineExceeded):
			silence += beat
		case errors.Is(err, replicate.ErrSchema):
			return err
		default:
			return nil // the gateway's port is closed, or ctx has ended
		}
	}
	return nil
}

func (c *Client) appendReport(dst []byte) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.report.Seq++
	c.report.Ack = c.replica.AppendAck(c.report.Ack[:0])
	return c.report.Append(dst)
}

// await reads for up to a beat, until a packet has been applied.
func (c *Client) await(socket *net.UDPConn, buffer []byte) error {
	if err := socket.SetReadDeadline(time.Now().Add(beat)); err != nil {
		return err
	}
	for {
		n, err := socket.Read(buffer)
		if err != nil {
			return err
		}
		if err := c.apply(buffer[:n]); err == nil || errors.Is(err, replicate.ErrSchema) {
			return err
		}
	}
}

func (c *Client) apply(packet []byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.replica.Apply(packet); err != nil {
		if !errors.Is(err, replicate.ErrStale) {
			c.stats.Malformed++
		}
		return err
	}
	if !c.stats.Joined {
		c.stats.Joined = true
		c.stats.Joins++
	}
	c.stats.Packets++
	c.stats.Bytes += uint64(len(packet))
	return nil
}
