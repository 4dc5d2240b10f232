package main

import (
	"errors"
	"math/rand/v2"
	"net/netip"
	"time"

	"github.com/earshot-go/earshot/replicate"
)

type client struct {
	*socket
	server        netip.AddrPort
	nonce, cookie token // the cookie is zero until the server has answered
	heard, last   time.Duration
	ack           []byte

	replica   *replicate.Replica
	predictor *replicate.Predictor[player, stick]
	stick     stick
	idle      bool
}

// tick is the client's whole loop.
func (c *client) tick(now time.Duration) error {
	if err := c.receive(now); err != nil {
		return err
	}
	c.replica.Advance(now - c.last)
	c.last = now
	// A game would now draw players.Drawn(c.replica), and itself at c.predictor.Render().
	if _, err := c.predictor.Send(c.readStick()); err != nil && !errors.Is(err, replicate.ErrNotConnected) {
		return err
	}
	c.ack = c.replica.AppendAck(c.ack[:0])
	c.reply()
	return nil
}

func newClient(server netip.AddrPort, loss float64) (c *client, err error) {
	c = &client{server: server, nonce: newToken()}
	if c.replica, err = replicate.NewReplica(schema, replicate.ReplicaConfig{}); err != nil {
		return nil, err
	}
	cfg := replicate.PredictorConfig[player, stick]{Step: step, Smoothing: 100 * time.Millisecond}
	if c.predictor, err = replicate.NewPredictor(c.replica, players, sticks, cfg); err != nil {
		return nil, err
	}
	var local netip.Addr // any
	if server.Addr().IsLoopback() {
		local = server.Addr()
	}
	c.socket, err = listen(netip.AddrPortFrom(local, 0), 64, loss)
	return c, err
}

// receive applies what has arrived, and starts again if the server has gone quiet.
func (c *client) receive(now time.Duration) error {
	for d := range c.arrivals() {
		switch {
		case !d.nonce.equal(c.nonce):
		case d.kind == typeChallenge && c.cookie == token{}:
			c.cookie, c.heard = d.cookie, now
		case d.kind == typeState:
			if err := c.replica.Apply(d.payload); err == nil {
				c.heard = now
			} else if errors.Is(err, replicate.ErrSchema) || errors.Is(err, replicate.ErrVersion) {
				return err // the server runs another version of the game
			}
		}
	}
	if now-c.heard > timeout {
		c.nonce, c.cookie, c.heard = newToken(), token{}, now
		c.replica.Reset()
	}
	return nil
}

func (c *client) reply() {
	if c.cookie == (token{}) {
		c.send(c.server, message{kind: typeHello, nonce: c.nonce})
	} else {
		c.send(c.server, message{kind: typeAck, nonce: c.nonce, cookie: c.cookie, payload: c.ack})
	}
}

// readStick stands in for a person, who changes direction about once a second.
func (c *client) readStick() stick {
	if c.idle {
		return stick{}
	}
	if c.stick == (stick{}) || rand.IntN(tickRate) == 0 {
		c.stick = stick{X: 2*rand.Float32() - 1, Z: 2*rand.Float32() - 1}
	}
	return c.stick
}
