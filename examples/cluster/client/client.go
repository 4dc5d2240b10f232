// Package client is a player's end of the cluster. It joins a gateway, keeps a replica,
// predicts its avatar, and moves to another gateway when that one dies.
//
// Make one with [New]. Then, each tick and on one goroutine:
//
//  1. Take in what has arrived: [Client.Receive].
//  2. Play: [Client.Move] and [Client.Request].
//  3. Send that: [Client.Send].
package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
)

// Config configures a [Client].
type Config struct {
	Layout world.Layout
	// Gateways are tried in turn, round and round.
	Gateways []transport.Dialer
	// Token returns what a gateway's Authenticate will check.
	Token func(ctx context.Context) (string, error)
	// Patience is how long a gateway may be silent. The default is three seconds.
	Patience time.Duration

	// These run inside [Client.Receive], and any may be nil. On a change of gateway
	// every entity leaves, and comes back with its ID under a new key.
	Entities replicate.Handlers[game.Entity]
	Notice   func(game.Notice)
	Effect   func(game.Effect)
}

// Stats describes a client.
type Stats struct {
	Joined bool   // it has a connection
	Lost   bool   // its gateway has said that the avatar's node is lost
	Joins  uint64 // how many seats it has had
	Losses uint64 // how many times it has been told that

	Packets   uint64
	Bytes     uint64
	Malformed uint64

	Corrections uint64 // of its prediction
	Pending     int    // inputs that have yet to show in the avatar that it is sent
}

// Client is one player.
type Client struct {
	cfg       Config
	schema    game.Schema
	replica   *replicate.Replica
	predictor *replicate.Predictor[game.Entity, game.Input]
	link      *transport.Client // nil between attempts
	pause     time.Duration     // until the next attempt
	eye       game.Entity
	stats     Stats
}

// New returns a client, which begins to connect at its first [Client.Receive].
func New(cfg Config) (*Client, error) {
	if len(cfg.Gateways) == 0 || cfg.Layout.Nodes() == 0 || cfg.Patience < 0 {
		return nil, errors.New("client: it needs a Layout, a gateway, and a Patience that is not negative")
	}
	cfg.Patience = cmp.Or(cfg.Patience, 3*time.Second)
	c := &Client{cfg: cfg, schema: game.NewSchema(cfg.Layout)}
	var err error
	if c.replica, err = replicate.NewReplica(c.schema.Schema, replicate.ReplicaConfig{}); err != nil {
		return nil, fmt.Errorf("client: %w", err)
	}
	c.predictor, err = replicate.NewPredictor(c.replica, c.schema.Entities, c.schema.Inputs, replicate.PredictorConfig[game.Entity, game.Input]{
		Step: func(e *game.Entity, in game.Input) { game.Move(cfg.Layout, e, in) },
	})
	if err = cmp.Or(err,
		c.schema.Entities.On(c.replica, cfg.Entities),
		c.schema.Notices.On(c.replica, cfg.Notice),
		c.schema.Effects.On(c.replica, cfg.Effect),
		c.schema.Status.On(c.replica, c.told),
	); err != nil {
		return nil, fmt.Errorf("client: %w", err)
	}
	return c, nil
}

func (c *Client) told(status world.Status) {
	if c.stats.Lost = status.Lost; status.Lost {
		c.stats.Losses++
	}
}

// Receive applies what has arrived, moves the clock on, and keeps the client joined. It
// fails if trying again would not help: the token is refused, the player has logged in
// somewhere else, or a gateway serves another game.
func (c *Client) Receive(dt time.Duration) error {
	if c.link == nil {
		if c.pause -= dt; c.pause > 0 {
			return nil
		}
		if err := c.connect(); err != nil {
			return fmt.Errorf("client: %w", err)
		}
	}
	for _, event := range c.link.Receive() {
		switch event.Kind {
		case transport.Joined:
			c.stats.Joins++
			c.stats.Lost = false
		case transport.Left:
			return c.left(event.Cause)
		}
	}
	c.replica.Advance(dt)
	if key, ok := c.replica.Followed(); ok {
		c.eye, _ = c.schema.Entities.Get(c.replica, key)
	}
	return nil
}

// connect leaves a lost connection to the transport, which tries every gateway. The one that has
// the seat resumes it. Any other gives a new one, and the requests that were pending then fail.
func (c *Client) connect() (err error) {
	c.link, err = transport.NewClient(c.replica, transport.ClientConfig{
		Dialers: c.cfg.Gateways, Token: c.cfg.Token,
		Timeout: c.cfg.Patience, DialTimeout: c.cfg.Patience, HandshakeTimeout: 3 * c.cfg.Patience,
	})
	return err
}

// left starts again with the next gateway, unless the cause is final.
func (c *Client) left(cause *transport.CloseError) error {
	c.Leave()
	c.replica.Reset()
	switch cause.Reason {
	case transport.Refused, transport.Kicked, transport.Unsupported, transport.Protocol:
		return fmt.Errorf("client: %w", cause)
	}
	c.cfg.Gateways = slices.Concat(c.cfg.Gateways[1:], c.cfg.Gateways[:1])
	c.pause = rand.N(time.Second / 2) // a gateway's clients do not all arrive at the next at once
	return nil
}

// Leave gives up the seat, which may take two seconds. It calls no handler.
func (c *Client) Leave() {
	if c.link != nil {
		c.link.Close()
		c.stats.Malformed += c.link.Stats().BadPackets
		c.link = nil
	}
}

// Move runs an input on the predicted avatar, and queues it. Call it at most once a tick.
func (c *Client) Move(input game.Input) error {
	_, err := c.predictor.Send(input)
	return err
}

// Request queues a request. Unless it fails, done is called once: with the reply, a
// [*replicate.RefusedError], [replicate.ErrNeverSent] or [replicate.ErrOutcomeUnknown].
func (c *Client) Request(request game.Request, done func(game.Reply, error)) error {
	return c.schema.Requests.Send(c.replica, request, done)
}

// Send sends what is queued, and acknowledges what has arrived.
func (c *Client) Send() {
	if c.link != nil {
		c.link.Send()
	}
}

// Avatar returns the predicted avatar. It reports false while there is none to play.
func (c *Client) Avatar() (avatar game.Entity, ok bool) {
	avatar, ok = c.predictor.Logical()
	return avatar, ok && c.link != nil && c.link.Connected() && !c.stats.Lost
}

// Private returns what only this player sees of its avatar.
func (c *Client) Private() (private game.Private, ok bool) {
	for _, private = range c.schema.Private.All(c.replica) {
		return private, true
	}
	return private, false
}

// Eye returns where the gateway last had the avatar, and so looks from.
func (c *Client) Eye() (x, z float32) { return c.eye.X, c.eye.Z }

// AppendEntities appends what the replica holds, in order of key.
func (c *Client) AppendEntities(dst []game.Entity) []game.Entity {
	for _, e := range c.schema.Entities.All(c.replica) {
		dst = append(dst, e)
	}
	return dst
}

// Stats describes the client.
func (c *Client) Stats() Stats {
	stats, applied, predicted := c.stats, c.replica.Stats(), c.predictor.Stats()
	stats.Packets, stats.Bytes = applied.Packets, applied.Bits/8
	stats.Corrections, stats.Pending = predicted.Corrections, predicted.Pending
	if c.link != nil {
		stats.Joined = c.link.Connected()
		stats.Malformed += c.link.Stats().BadPackets
	}
	return stats
}
