// Package client is the arena's client, less the socket and the screen. The browser
// runs it as WebAssembly, and tests run it natively.
//
// Give it packets with [Client.Receive], and call [Client.Frame] for each [Scene].
package client

import (
	"errors"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/replicate"
)

// Controls is the state of the keys and the pointer.
type Controls struct {
	DX, DZ       float32 // each -1, 0 or 1
	AimX, AimZ   float32 // the pointer's place in the arena
	Fire, Reload bool
}

// Client holds one player's view of the arena. It is for one goroutine.
type Client struct {
	schema    *game.Schema
	replica   *replicate.Replica
	predictor *replicate.Predictor[game.Player, game.Input]
	steps     *clientutils.FixedTimestep
	now       time.Duration

	// A WebSocket loses nothing, so a bad network is simulated on either side of it.
	down, up *clientutils.Link[[]byte]
	send     func(packet []byte)

	solids  []game.Prop
	effects []Effect
	due     [][]byte // scratch
	ack     []byte   // scratch
}

// New returns a client that gives send its packets for the server, each valid for that call.
func New(seed uint64, send func(packet []byte)) (*Client, error) {
	rng := clientutils.NewRand(seed)
	c := &Client{
		schema: game.NewSchema(),
		steps:  clientutils.NewFixedTimestep(clientutils.TimestepConfig{Step: game.Tick}),
		down:   clientutils.NewByteLink(clientutils.LinkConfig{}, rng),
		up:     clientutils.NewByteLink(clientutils.LinkConfig{}, rng),
		send:   send,
	}
	var err error
	if c.replica, err = replicate.NewReplica(c.schema.Schema, replicate.ReplicaConfig{}); err != nil {
		return nil, err
	}
	c.predictor, err = replicate.NewPredictor(c.replica, c.schema.Players, c.schema.Inputs, replicate.PredictorConfig[game.Player, game.Input]{
		Step:      func(p *game.Player, in game.Input) { c.schema.Step(p, in, c.solids) },
		Smoothing: 150 * time.Millisecond,
	})
	if err != nil {
		return nil, err
	}
	return c, c.listen()
}

// SetNetwork sets the simulated delay and loss, which apply in each direction.
func (c *Client) SetNetwork(latency time.Duration, lossPercent float64) error {
	cfg := clientutils.LinkConfig{Latency: latency, Jitter: latency / 10, LossPercent: lossPercent, MaxInFlight: 256}
	return errors.Join(c.down.SetConfig(cfg), c.up.SetConfig(cfg))
}

// Reset forgets a connection that has closed.
func (c *Client) Reset() {
	c.replica.Reset()
	c.down.Reset()
	c.up.Reset()
}

// Receive takes a packet from the socket.
func (c *Client) Receive(packet []byte, now time.Duration) { c.down.Send(packet, now) }

// Frame moves the client on to now, and returns what to draw.
func (c *Client) Frame(controls Controls, now time.Duration) (Scene, error) {
	dt := now - c.now
	c.now, c.effects = now, nil

	// Inputs go first. The player aimed at the frame that is still on the screen,
	// and that is the instant to which the server must rewind.
	steps := c.steps.Advance(dt)
	for range steps {
		if err := c.act(controls); err != nil {
			return Scene{}, err
		}
	}

	c.due = c.down.AppendDue(c.due[:0], now)
	for _, packet := range c.due {
		if err := c.replica.Apply(packet); err != nil && !errors.Is(err, replicate.ErrStale) {
			return Scene{}, err
		}
	}
	c.replica.Advance(dt)

	if steps > 0 {
		if c.ack = c.replica.AppendAck(c.ack[:0]); len(c.ack) > 0 {
			c.up.Send(c.ack, now)
		}
	}
	c.due = c.up.AppendDue(c.due[:0], now)
	for _, packet := range c.due {
		c.send(packet)
	}

	scene := c.scene()
	scene.Stepped = steps > 0
	return scene, nil
}

// act sends one tick's input, and shows its result without waiting for the server.
func (c *Client) act(controls Controls) error {
	before, ok := c.predictor.Logical()
	if !ok {
		return nil
	}
	c.solids = c.solids[:0]
	for _, prop := range c.schema.Props.All(c.replica) {
		if prop.Solid() {
			c.solids = append(c.solids, prop)
		}
	}
	aim := game.Bearing(controls.AimX-before.X, controls.AimZ-before.Z)
	input := game.Input{DX: controls.DX, DZ: controls.DZ, Aim: aim, Fire: controls.Fire, Reload: controls.Reload}
	if _, err := c.predictor.Send(input); err != nil {
		return err
	}
	if trial := before; c.schema.Step(&trial, input, nil) {
		c.predictShot(before, aim)
	}
	return nil
}
