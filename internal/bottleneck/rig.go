// Package bottleneck runs a real server and its clients over one simulated downlink,
// and measures what the link carries and how long packets queue at it. The server's
// ticks and each client's frames keep their own time, and follow the guide's order
// of calls. A seed fixes the whole run.
package bottleneck

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate"
)

// Overhead is the bytes that the link adds to each packet.
const Overhead = 28

// Config describes a run.
type Config struct {
	TickRate float64
	// Link is the downlink. Each uplink is the same, without its limit on bandwidth.
	Link clientutils.LinkConfig
	// Movers is how many entities run in circles. With none, the world is noise that
	// overfills every packet.
	Movers int
	// Timed has the server use ReceiveAt. It needs a link without jitter or stalls.
	Timed bool
	Seed  uint64
}

// Rig is a run in progress.
type Rig struct {
	cfg      Config
	rng      *clientutils.Rand
	world    *world
	down     *clientutils.Link[datagram]
	due      []datagram
	clients  []*Client
	interval time.Duration
	now      time.Duration // of the last tick
}

type datagram struct {
	to   *Client
	data []byte
}

// Client is both ends of one connection.
type Client struct {
	Viewer *replicate.Viewer
	Up     *clientutils.Link[Ack]
	// Frame is the time between the client's frames: at first a 60th of a second,
	// or a tick if that is less.
	Frame time.Duration

	index     int
	replica   *replicate.Replica
	steps     *clientutils.FixedTimestep
	lastFrame time.Duration
	nextFrame time.Duration
	inbox     [][]byte
	acks      []Ack
}

// Ack is a client's packet.
type Ack struct {
	data    []byte
	arrived time.Duration
}

// New returns a rig with no clients.
func New(cfg Config) (*Rig, error) {
	r := &Rig{cfg: cfg, rng: clientutils.NewRand(cfg.Seed), interval: time.Duration(float64(time.Second) / cfg.TickRate)}
	r.down = clientutils.NewSizedLink(clientutils.LinkConfig{}, r.rng, func(d datagram) int { return len(d.data) })
	var err error
	r.world, err = newWorld(cfg)
	return r, cmp.Or(err, r.SetLink(cfg.Link))
}

// SetLink changes the downlink.
func (r *Rig) SetLink(link clientutils.LinkConfig) error {
	link.OverheadBytes = Overhead
	return r.down.SetConfig(link)
}

// Stall makes the downlink hold its packets for a time.
func (r *Rig) Stall(d time.Duration) { r.down.Stall(d, r.now) }

// Now returns the time of the last tick.
func (r *Rig) Now() time.Duration { return r.now }

// Join adds a client.
func (r *Rig) Join(cfg replicate.ViewerConfig) (*Client, error) {
	viewer, err := r.world.server.AddViewer(cfg)
	if err != nil {
		return nil, err
	}
	replica, err := replicate.NewReplica(r.world.schema, replicate.ReplicaConfig{})
	if err != nil {
		return nil, err
	}
	up := r.cfg.Link
	up.BitsPerSecond, up.QueueBytes, up.MaxBacklog = 0, 0, time.Minute
	c := &Client{
		Viewer: viewer, Up: clientutils.NewLink[Ack](up, r.rng), Frame: min(time.Second/60, r.interval),
		index: len(r.clients), replica: replica, steps: clientutils.NewFixedTimestep(clientutils.TimestepConfig{Step: r.interval}),
		lastFrame: r.now, nextFrame: r.now + time.Duration(r.rng.UpTo(uint64(r.interval))),
	}
	r.clients = append(r.clients, c)
	return c, viewer.SetEye(field.Point{})
}

// Hitch makes the client's next frame that much later.
func (c *Client) Hitch(d time.Duration) { c.nextFrame += d }

// Play runs for the whole number of ticks nearest to d.
func (r *Rig) Play(d time.Duration) (*Span, error) {
	ticks := (d + r.interval/2) / r.interval
	span := &Span{Length: ticks * r.interval, Bits: make([]int64, len(r.clients))}
	for range ticks {
		r.now += r.interval
		if err := cmp.Or(r.runClients(span), r.tick(span)); err != nil {
			return nil, fmt.Errorf("at %v: %w", r.now, err)
		}
	}
	slices.Sort(span.Waits)
	return span, nil
}

// Freeze lets the clients run for a time in which the server does not.
func (r *Rig) Freeze(d time.Duration) { r.now += d }

// runClients runs every frame up to now, in order.
func (r *Rig) runClients(span *Span) error {
	for len(r.clients) > 0 {
		c := slices.MinFunc(r.clients, func(a, b *Client) int { return cmp.Compare(a.nextFrame, b.nextFrame) })
		if c.nextFrame > r.now {
			break
		}
		r.due = r.down.AppendDue(r.due[:0], c.nextFrame)
		for _, d := range r.due {
			d.to.inbox = append(d.to.inbox, d.data)
			span.Bits[d.to.index] += 8 * int64(len(d.data)+Overhead)
		}
		if err := r.frame(c, span); err != nil {
			return err
		}
	}
	return nil
}

func (r *Rig) frame(c *Client, span *Span) error {
	now, before := c.nextFrame, c.replica.Stats().Updates
	for _, packet := range c.inbox {
		if err := unlessStale(c.replica.Apply(packet)); err != nil {
			return err
		}
	}
	span.Updates += c.replica.Stats().Updates - before
	if c.steps.Advance(now-c.lastFrame) > 0 && c.replica.Tick() > 0 {
		c.Up.Send(Ack{c.replica.AppendAck(nil), now + c.Up.Config().Latency}, now)
	}
	// No client's clock runs quite with the server's.
	c.inbox, c.lastFrame, c.nextFrame = c.inbox[:0], now, now+c.Frame-c.Frame/50+time.Duration(r.rng.UpTo(uint64(c.Frame/25)))
	return nil
}

func (r *Rig) tick(span *Span) error {
	for _, c := range r.clients {
		c.acks = c.Up.AppendDue(c.acks[:0], r.now)
		for _, ack := range c.acks {
			if err := unlessStale(r.receive(c, ack)); err != nil {
				return err
			}
		}
	}
	if err := r.world.tick(r.now); err != nil {
		return err
	}
	for _, c := range r.clients {
		packet, err := c.Viewer.AppendPacket(nil)
		if err != nil {
			return err
		}
		if len(packet) > 0 {
			span.Waits = append(span.Waits, r.down.QueueDelay(r.now))
			span.Digest = crc32.Update(span.Digest, crc32.IEEETable, packet)
			r.down.Send(datagram{c, packet}, r.now)
		}
	}
	return nil
}

func (r *Rig) receive(c *Client, ack Ack) error {
	if r.cfg.Timed {
		return c.Viewer.ReceiveAt(ack.data, ack.arrived)
	}
	return c.Viewer.Receive(ack.data)
}

func unlessStale(err error) error {
	if errors.Is(err, replicate.ErrStale) {
		return nil
	}
	return err
}
