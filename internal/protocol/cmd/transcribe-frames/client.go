package main

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/earshot-go/earshot/replicate"
)

const smoothing = 100 * time.Millisecond

// client is the Go replica, which writes down what it is given and what it does.
type client struct {
	out        io.Writer
	replica    *replicate.Replica
	prediction *replicate.Prediction[move]
	kinds      []*replicate.Predicted[body]
}

func newClient(out io.Writer, cfg replicate.ReplicaConfig, maxInputs int) (c *client, err error) {
	c = &client{out: out}
	description, err := schema.MarshalBinary()
	if err != nil {
		return nil, err
	}
	c.say("new %x %d %d %d", description, cfg.Budget, cfg.RenderDelay, maxInputs)
	if c.replica, err = replicate.NewReplica(schema, cfg); err != nil {
		return nil, err
	}
	c.prediction, err = replicate.NewPrediction(c.replica, moves, replicate.PredictionConfig[move]{Step: step, Smoothing: smoothing, MaxInputs: maxInputs})
	if err != nil {
		return nil, err
	}
	settled := func(provisional, key replicate.Key) { c.say("  settled %d %d", provisional, key) }
	for _, kind := range []*replicate.Kind[body]{walkers, carts, shots} {
		predicted, err := replicate.Predict(c.prediction, kind, replicate.PredictedConfig[body]{Move: fly, Settled: settled})
		if err != nil {
			return nil, err
		}
		c.kinds = append(c.kinds, predicted)
	}
	return c, bangs.OnDrawn(c.replica, func(shot replicate.Key) { c.say("  bang %d %d", c.replica.EventTick(), shot) })
}

func (c *client) say(format string, args ...any) {
	_, _ = fmt.Fprintf(c.out, format+"\n", args...) // the flush reports it
}

func (c *client) down(packet []byte, now time.Duration) error {
	c.say("down %x %d", packet, now.Milliseconds())
	if err := c.replica.ApplyAt(packet, now.Truncate(time.Millisecond)); !errors.Is(err, replicate.ErrStale) {
		return err
	}
	return nil
}

func (c *client) advance(dt time.Duration) {
	c.say("advance %d", dt)
	c.replica.Advance(dt)
	c.say("  instant %v", c.replica.Instant().Tick)
}

func (c *client) send(m move) {
	if _, err := c.prediction.Send(m); err == nil {
		c.say("send %v %v %v", float64(m.Push), m.Fire, m.Jump)
	}
}

func (c *client) upload(size int) {
	if _, err := files.Send(c.replica, struct{}{}, make([]byte, size)); err == nil {
		c.say("upload %d", size)
	}
}

func (c *client) up(now time.Duration) []byte {
	ack := c.replica.AppendAckAt(nil, now.Truncate(time.Millisecond))
	if len(ack) > 0 {
		c.say("up %d\n  %x", now.Milliseconds(), ack)
	}
	return ack
}

func (c *client) draw(alpha float32) {
	c.say("draw %v", float64(alpha))
	for _, kind := range c.kinds {
		for key, b := range kind.Drawn(alpha) {
			c.say("  %d %v %v %d %d", key, float64(b.X), float64(b.Heading), b.Tows, len(b.Shells))
		}
	}
	stats := c.prediction.Stats()
	c.say("  stats %d %d %d", stats.Reconciled, stats.Corrections, stats.Pending)
}
