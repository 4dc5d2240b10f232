package replicate_test

import (
	"math"
	"testing"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
)

// This file is the rig of the tests of scenes: a game of walkers, carts and arrows.

type rider struct {
	X, Z   float32 // on its cart, if it has one
	Cart   replicate.Key
	Quiver int
	Trail  []itemStack
}

type wagon struct{ X, Z, Yaw, Speed float32 }

type bolt struct{ X, Z, VX float32 }

type reins struct {
	Forward, Turn float32
	Shots         int
	Blink         bool
}

const (
	walkPerTick = 0.2
	boltPerTick = 1.5
	blinkLength = 490
	easing      = 100 * time.Millisecond
)

type road struct {
	*site
	riders *replicate.Kind[rider]
	wagons *replicate.Kind[wagon]
	bolts  *replicate.Kind[bolt]
	reins  *replicate.Input[reins]
	seed   uint64 // of the links
	due    []replicate.Command[reins]
	runErr error // of the last Command.Run that had one
}

func newRoadSchema(r *road) *replicate.Schema {
	s := replicate.NewSchema()
	r.riders = replicate.Define(s, "rider",
		replicate.Float("x", func(p *rider) *float32 { return &p.X }, -2000, 2000, 0.01).Axis(replicate.X),
		replicate.Float("z", func(p *rider) *float32 { return &p.Z }, -2000, 2000, 0.01).Axis(replicate.Z),
		replicate.Ref("cart", func(p *rider) *replicate.Key { return &p.Cart }),
		replicate.Int("quiver", func(p *rider) *int { return &p.Quiver }, 0, 999).OwnerOnly(),
		replicate.List("trail", func(p *rider) *[]itemStack { return &p.Trail }, 4,
			replicate.Int("count", func(s *itemStack) *int { return &s.Count }, 0, 9999)))
	r.wagons = replicate.Define(s, "wagon",
		replicate.Float("x", func(c *wagon) *float32 { return &c.X }, -2000, 2000, 0.01).Axis(replicate.X),
		replicate.Float("z", func(c *wagon) *float32 { return &c.Z }, -2000, 2000, 0.01).Axis(replicate.Z),
		replicate.Angle("yaw", func(c *wagon) *float32 { return &c.Yaw }, 12),
		replicate.Float("speed", func(c *wagon) *float32 { return &c.Speed }, -1, 1, 0.001))
	r.bolts = replicate.Define(s, "bolt",
		replicate.Float("x", func(a *bolt) *float32 { return &a.X }, -2000, 2000, 0.01).Axis(replicate.X),
		replicate.Float("z", func(a *bolt) *float32 { return &a.Z }, -2000, 2000, 0.01).Axis(replicate.Z),
		replicate.Float("vx", func(a *bolt) *float32 { return &a.VX }, -2, 2, 0.01))
	r.reins = replicate.DefineInput(s, "reins",
		replicate.Float("forward", func(in *reins) *float32 { return &in.Forward }, -1, 1, 0.1),
		replicate.Float("turn", func(in *reins) *float32 { return &in.Turn }, -1, 1, 0.1),
		replicate.Int("shots", func(in *reins) *int { return &in.Shots }, 0, 3),
		replicate.Bool("blink", func(in *reins) *bool { return &in.Blink }))
	return s
}

// play is the step of both ends.
func (r *road) play(s *replicate.Scene, in reins) {
	me, ok := r.riders.Edit(s, s.Followed())
	if !ok {
		return
	}
	for _, c := range r.wagons.EditAll(s) {
		c.Speed += float32((float32(in.Forward*0.5) - c.Speed) * 0.1)
		c.Yaw += float32(in.Turn * 0.05)
		c.X += float32(c.Speed * float32(math.Cos(float64(c.Yaw))))
		c.Z += float32(c.Speed * float32(math.Sin(float64(c.Yaw))))
	}
	if me.Cart == 0 {
		me.X += float32(in.Forward * walkPerTick)
	}
	if in.Blink {
		me.X += blinkLength
		s.Teleport(s.Followed())
	}
	for shot := range min(in.Shots, me.Quiver) {
		me.Quiver--
		r.bolts.SpawnIn(s, bolt{X: me.X, Z: me.Z + float32(shot), VX: boltPerTick})
	}
	if len(me.Trail) > 0 {
		me.Trail[0].Count++
	}
}

func flyBolt(a *bolt) { a.X += a.VX }

func newRoad(t testing.TB) *road {
	r := new(road)
	r.site = newSite(t, newRoadSchema(r), replicate.Config{})
	r.each(r.rules)
	return r
}

// rules is the server's tick. A bolt lasts until it has passed x = 90.
func (r *road) rules() {
	for key, a := range r.bolts.Living(r.server) {
		if flyBolt(&a); a.X > 90 {
			r.ok(r.server.Despawn(key))
		} else {
			r.ok(r.bolts.Set(r.server, key, a))
		}
	}
	for _, c := range r.campers {
		r.due = r.reins.AppendDue(r.due[:0], c.Viewer)
		for _, command := range r.due {
			if err := command.Run(c.Viewer, r.play); err != nil {
				r.runErr = err
			}
		}
	}
}

// traveller is a client that predicts all three kinds.
type traveller struct {
	*camper
	key        replicate.Key
	prediction *replicate.Prediction[reins]
	riders     *replicate.Predicted[rider]
	wagons     *replicate.Predicted[wagon]
	bolts      *replicate.Predicted[bolt]

	input   reins                           // Shots and Blink are sent once
	alpha   float32                         // of the frame being drawn
	settled map[replicate.Key]replicate.Key // by provisional key
	onDraw  func()                          // each frame, after any input
}

func (r *road) travel(at rider, link clientutils.LinkConfig) *traveller {
	c := &traveller{camper: r.join(replicate.ViewerConfig{}, link), settled: map[replicate.Key]replicate.Key{}}
	rng := clientutils.NewRand(1 + 100*r.seed + c.Tag())
	c.down, c.up = clientutils.NewByteLink(link, rng), clientutils.NewByteLink(link, rng)
	c.key = must(r.riders.Spawn(r.server, at))
	r.ok(r.server.SetOwner(c.key, c.Viewer))
	r.ok(c.Follow(c.key))
	c.prediction = must(replicate.NewPrediction(c.replica, r.reins, replicate.PredictionConfig[reins]{Step: r.play, Smoothing: easing}))
	c.riders = must(replicate.Predict(c.prediction, r.riders, replicate.PredictedConfig[rider]{}))
	c.wagons = must(replicate.Predict(c.prediction, r.wagons, replicate.PredictedConfig[wagon]{}))
	c.bolts = must(replicate.Predict(c.prediction, r.bolts, replicate.PredictedConfig[bolt]{
		Move: flyBolt,
		Settled: func(provisional, key replicate.Key) {
			if _, again := c.settled[provisional]; again {
				r.t.Errorf("%v was settled twice", provisional)
			}
			c.settled[provisional] = key
		},
	}))
	c.alpha = 0.5
	c.onFrame = func() {
		if c.alpha = 0.5 - c.alpha; c.alpha == 0 {
			if _, ok := c.riders.Logical(c.key); ok {
				must(c.prediction.Send(c.input))
				c.input.Shots, c.input.Blink = 0, false
			}
		}
		if c.onDraw != nil {
			c.onDraw()
		}
	}
	r.settled(c.camper)
	r.run(2 * time.Second) // for the inputs' lead to settle
	return c
}

// where returns where a client draws a rider in the world.
func (c *traveller) where(key replicate.Key) (x, z float32, ok bool) {
	p, ok := c.riders.Render(key, c.alpha)
	if !ok || p.Cart == 0 {
		return p.X, p.Z, ok
	}
	cart, ok := c.wagons.Render(p.Cart, c.alpha)
	return cart.X + p.X, cart.Z + p.Z, ok
}

// mount seats a rider a metre from the middle of a cart.
func (r *road) mount(key, cart replicate.Key) {
	p, _ := r.riders.Value(r.server, key)
	p.X, p.Z, p.Cart = 1, 0, cart
	r.ok(r.riders.Set(r.server, key, p))
	r.ok(r.server.SetParent(key, cart))
}

func (r *road) dismount(key replicate.Key, x float32) {
	p, _ := r.riders.Value(r.server, key)
	p.X, p.Cart = x, 0
	r.ok(r.riders.Set(r.server, key, p))
	r.ok(r.server.SetParent(key, 0))
}
