// Package client is the arena's client, less the screen. The browser runs it as
// WebAssembly, and tests run it natively.
//
// [Client] is the game, and knows of no network. [Session] connects one to a server.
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
	// Replica is for a transport to feed.
	Replica *replicate.Replica

	schema    *game.Schema
	predictor *replicate.Predictor[game.Player, game.Input]
	steps     *clientutils.FixedTimestep
	now       time.Duration

	settings     game.Settings
	settingsSent bool

	solids  []game.Prop
	effects []Effect
	killCam *killCam
}

// New returns a client with an empty replica.
func New() (*Client, error) {
	c := &Client{
		schema:   game.NewSchema(),
		steps:    clientutils.NewFixedTimestep(clientutils.TimestepConfig{Step: game.Tick}),
		settings: game.Settings{Budget: game.DefaultBudget},
	}
	var err error
	if c.Replica, err = replicate.NewReplica(c.schema.Schema, replicate.ReplicaConfig{}); err != nil {
		return nil, err
	}
	c.predictor, err = replicate.NewPredictor(c.Replica, c.schema.Players, c.schema.Inputs, replicate.PredictorConfig[game.Player, game.Input]{
		Step:      func(p *game.Player, in game.Input) { c.schema.Step(p, in, c.solids) },
		Smoothing: 150 * time.Millisecond,
	})
	if err != nil {
		return nil, err
	}
	if c.killCam, err = newKillCam(c.schema, c.Replica); err != nil {
		return nil, err
	}
	return c, listen(c.schema, c.Replica, c.show)
}

// Configure changes the settings, which go to the server as soon as they can.
func (c *Client) Configure(settings game.Settings) {
	c.settingsSent = c.settingsSent && settings == c.settings
	c.settings = settings
}

// Frame moves the client on to now, and returns what to draw. It calls receive to have
// what has arrived applied to the replica. After a frame that [Scene.Stepped], send the
// replica's acknowledgement.
func (c *Client) Frame(controls Controls, now time.Duration, receive func()) (Scene, error) {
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

	receive()
	c.Replica.Advance(dt)

	if steps > 0 && !c.settingsSent {
		err := c.schema.Settings.Send(c.Replica, c.settings)
		if err != nil && !errors.Is(err, replicate.ErrNotConnected) && !errors.Is(err, replicate.ErrQueueFull) {
			return Scene{}, err
		}
		c.settingsSent = err == nil
	}

	scene := c.scene()
	scene.Stepped = steps > 0
	err := c.replay(&scene, dt)
	return scene, err
}

// act sends one tick's input, and shows its result without waiting for the server.
func (c *Client) act(controls Controls) error {
	before, ok := c.predictor.Logical()
	if !ok {
		return nil
	}
	c.solids = c.solids[:0]
	for _, prop := range c.schema.Props.All(c.Replica) {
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
