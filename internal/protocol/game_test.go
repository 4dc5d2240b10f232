package protocol

import (
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/wire"
)

const gameHead = `kind ship
  float x -200 200 0.125 X
  float y 0 50 0.1 Y
  float z -200 200 0.125 Z
  angle yaw 10
  rotation tilt 9
  int health -20 200
  int class 0 10
  bool shield
  string name 12
  ref target
  int ammo 5 4294967300 owner-only
  float fuel 10 90 0.5 group-only
  float zoom 1 8 0.01 stepped
  ref quest owner-only
kind rock
  float x -300 250 0.25 X
  float z -100 100 0.25 Z
  int era 3 3
kind score
  int points 0 29
reliable chat
  ref from
  string text 20
unreliable spark
  angle towards 6
  ref on
  bool big
inputs stick
  float push -1 1 0.01
  angle turn 8
  rotation look 7
  int gear -1 3
  bool fire
  string say 4
  ref aim
`

type (
	ship struct {
		X, Y, Z, Yaw float32
		Tilt         wire.Quat
		Health       int16
		Class        uint8
		Shield       bool
		Name         string
		Target       replicate.Key
		Ammo         int64
		Fuel, Zoom   float32
		Quest        replicate.Key
	}
	rock struct {
		X, Z float32
		Era  int
	}
	score struct{ Points int }
	chat  struct {
		From replicate.Key
		Text string
	}
	spark struct {
		Towards float32
		On      replicate.Key
		Big     bool
	}
	stick struct {
		Push, Turn float32
		Look       wire.Quat
		Gear       int8
		Fire       bool
		Say        string
		Aim        replicate.Key
	}
)

type game struct {
	schema *replicate.Schema
	ships  *replicate.Kind[ship]
	rocks  *replicate.Kind[rock]
	scores *replicate.Kind[score]
	chats  *replicate.Event[chat]
	sparks *replicate.Event[spark]
	sticks *replicate.Input[stick]
}

func defineGame() (game, *replicaClient) {
	g := game{schema: replicate.NewSchema()}
	g.ships = replicate.Define(g.schema, "ship",
		replicate.Float("x", func(s *ship) *float32 { return &s.X }, -200, 200, 0.125).Axis(replicate.X),
		replicate.Float("y", func(s *ship) *float32 { return &s.Y }, 0, 50, 0.1).Axis(replicate.Y),
		replicate.Float("z", func(s *ship) *float32 { return &s.Z }, -200, 200, 0.125).Axis(replicate.Z),
		replicate.Angle("yaw", func(s *ship) *float32 { return &s.Yaw }, 10),
		replicate.Rotation("tilt", func(s *ship) *wire.Quat { return &s.Tilt }, 9),
		replicate.Int("health", func(s *ship) *int16 { return &s.Health }, -20, 200),
		replicate.Enum("class", func(s *ship) *uint8 { return &s.Class }, 11),
		replicate.Bool("shield", func(s *ship) *bool { return &s.Shield }),
		replicate.String("name", func(s *ship) *string { return &s.Name }, 12),
		replicate.Ref("target", func(s *ship) *replicate.Key { return &s.Target }),
		replicate.Int("ammo", func(s *ship) *int64 { return &s.Ammo }, 5, 1<<32+4).OwnerOnly(),
		replicate.Float("fuel", func(s *ship) *float32 { return &s.Fuel }, 10, 90, 0.5).GroupOnly(),
		replicate.Float("zoom", func(s *ship) *float32 { return &s.Zoom }, 1, 8, 0.01).Stepped(),
		replicate.Ref("quest", func(s *ship) *replicate.Key { return &s.Quest }).OwnerOnly())
	g.rocks = replicate.Define(g.schema, "rock",
		replicate.Float("x", func(r *rock) *float32 { return &r.X }, -300, 250, 0.25).Axis(replicate.X),
		replicate.Float("z", func(r *rock) *float32 { return &r.Z }, -100, 100, 0.25).Axis(replicate.Z),
		replicate.Int("era", func(r *rock) *int { return &r.Era }, 3, 3))
	g.scores = replicate.Define(g.schema, "score",
		replicate.Int("points", func(s *score) *int { return &s.Points }, 0, 29))
	g.chats = replicate.DefineEvent(g.schema, "chat", replicate.Reliable,
		replicate.Ref("from", func(c *chat) *replicate.Key { return &c.From }),
		replicate.String("text", func(c *chat) *string { return &c.Text }, 20))
	g.sparks = replicate.DefineEvent(g.schema, "spark", replicate.Unreliable,
		replicate.Angle("towards", func(s *spark) *float32 { return &s.Towards }, 6),
		replicate.Ref("on", func(s *spark) *replicate.Key { return &s.On }),
		replicate.Bool("big", func(s *spark) *bool { return &s.Big }))
	g.sticks = replicate.DefineInput(g.schema, "stick",
		replicate.Float("push", func(s *stick) *float32 { return &s.Push }, -1, 1, 0.01),
		replicate.Angle("turn", func(s *stick) *float32 { return &s.Turn }, 8),
		replicate.Rotation("look", func(s *stick) *wire.Quat { return &s.Look }, 7),
		replicate.Int("gear", func(s *stick) *int8 { return &s.Gear }, -1, 3),
		replicate.Bool("fire", func(s *stick) *bool { return &s.Fire }),
		replicate.String("say", func(s *stick) *string { return &s.Say }, 4),
		replicate.Ref("aim", func(s *stick) *replicate.Key { return &s.Aim }))

	c := newReplicaClient(g.schema)
	watch(c, g.ships)
	watch(c, g.rocks)
	watch(c, g.scores)
	listen(c, g.chats)
	listen(c, g.sparks)
	predict(c, g.ships, g.sticks)
	return g, c
}
