// Package game is what the arena's server and client share.
//
//   - What travels, and who may see it: [NewSchema].
//   - The rules that both ends run: [Schema.Step] and [Ray].
//   - What the page's sliders and instruments use: [Settings] and [Report].
package game

import (
	"unicode/utf8"

	"github.com/earshot-go/earshot/replicate"
)

// State says whether a player is in the fight.
type State uint8

// The states of a player.
const (
	Playing State = iota
	Down          // waiting to respawn
	Away          // disconnected, with the seat held
	states
)

// Player is the body that a person or a bot steers.
type Player struct {
	X, Z, Aim float32
	Seat      int
	State     State
	Shielded  bool // it cannot be hurt
	Health    int  // known to its party
	Ammo      int  // known to its owner
	Cooldown  int  // ticks until it can fire, known to its owner
}

// Moth is a creature that flies in a flock, over everything.
type Moth struct{ X, Z, Heading float32 }

// Look says what a prop is, or what a [Sprite] shows.
type Look uint8

// Trees and rocks are solid, berries heal, and the rest is scenery.
const (
	Fern Look = iota
	Mushroom
	Berry
	Rock
	Tree
	mothLook
)

// Prop is a thing that stands still.
type Prop struct {
	X, Z, Radius float32
	Look         Look
}

// Standing is a seat's line on the scoreboard. It has no position, and everyone sees it.
type Standing struct {
	Seat  int    `json:"seat"`
	Name  string `json:"name"`
	Bot   bool   `json:"bot"`
	Score int    `json:"score"`
}

// Input is one tick of a player's controls.
type Input struct {
	DX, DZ, Aim  float32
	Fire, Reload bool
}

// Shot tells onlookers where a shot ended.
type Shot struct {
	By   replicate.Key
	X, Z float32
}

// Hit tells a shooter that the server agrees it hit a player.
type Hit struct{ Target replicate.Key }

// Kill tells everyone which seat brought down which.
type Kill struct{ By, Victim int }

// Schema is everything that the arena replicates.
type Schema struct {
	*replicate.Schema
	Players   *replicate.Kind[Player]
	Moths     *replicate.Kind[Moth]
	Props     *replicate.Kind[Prop]
	Standings *replicate.Kind[Standing]
	Shots     *replicate.Event[Shot]
	Hits      *replicate.Event[Hit]
	Kills     *replicate.Event[Kill]
	Inputs    *replicate.Input[Input]
	Settings  *replicate.Message[Settings]
	Reports   *replicate.Event[Report]
}

// NewSchema describes the game. Both ends call it, so they cannot disagree.
func NewSchema() *Schema {
	s := replicate.NewSchema()
	return &Schema{
		Schema: s,
		Players: replicate.Define(s, "player",
			coordinate("x", func(p *Player) *float32 { return &p.X }).Axis(replicate.X),
			coordinate("z", func(p *Player) *float32 { return &p.Z }).Axis(replicate.Z),
			replicate.Angle("aim", func(p *Player) *float32 { return &p.Aim }, 8),
			seat("seat", func(p *Player) *int { return &p.Seat }),
			replicate.Enum("state", func(p *Player) *State { return &p.State }, int(states)),
			replicate.Bool("shielded", func(p *Player) *bool { return &p.Shielded }),
			replicate.Int("health", func(p *Player) *int { return &p.Health }, 0, MaxHealth).GroupOnly(),
			replicate.Int("ammo", func(p *Player) *int { return &p.Ammo }, 0, Magazine).OwnerOnly(),
			replicate.Int("cooldown", func(p *Player) *int { return &p.Cooldown }, 0, ReloadTicks).OwnerOnly()),
		Moths: replicate.Define(s, "moth",
			coordinate("x", func(m *Moth) *float32 { return &m.X }).Axis(replicate.X),
			coordinate("z", func(m *Moth) *float32 { return &m.Z }).Axis(replicate.Z),
			replicate.Angle("heading", func(m *Moth) *float32 { return &m.Heading }, 6)),
		Props: replicate.Define(s, "prop",
			coordinate("x", func(p *Prop) *float32 { return &p.X }).Axis(replicate.X),
			coordinate("z", func(p *Prop) *float32 { return &p.Z }).Axis(replicate.Z),
			replicate.Float("radius", func(p *Prop) *float32 { return &p.Radius }, 0, 3, 0.1),
			replicate.Enum("look", func(p *Prop) *Look { return &p.Look }, int(mothLook))),
		Standings: replicate.Define(s, "standing",
			seat("seat", func(s *Standing) *int { return &s.Seat }),
			name(func(s *Standing) *string { return &s.Name }),
			replicate.Bool("bot", func(s *Standing) *bool { return &s.Bot }),
			replicate.Int("score", func(s *Standing) *int { return &s.Score }, 0, MaxScore)),

		// A lost tracer is not worth a resend. A hit or a kill is.
		Shots: replicate.DefineEvent(s, "shot", replicate.Unreliable,
			replicate.Ref("by", func(s *Shot) *replicate.Key { return &s.By }),
			coordinate("x", func(s *Shot) *float32 { return &s.X }),
			coordinate("z", func(s *Shot) *float32 { return &s.Z })),
		Hits: replicate.DefineEvent(s, "hit", replicate.Reliable,
			replicate.Ref("target", func(h *Hit) *replicate.Key { return &h.Target })),
		Kills: replicate.DefineEvent(s, "kill", replicate.Reliable,
			seat("by", func(k *Kill) *int { return &k.By }),
			seat("victim", func(k *Kill) *int { return &k.Victim })),

		Inputs: replicate.DefineInput(s, "input",
			replicate.Float("dx", func(in *Input) *float32 { return &in.DX }, -1, 1, 1),
			replicate.Float("dz", func(in *Input) *float32 { return &in.DZ }, -1, 1, 1),
			replicate.Angle("aim", func(in *Input) *float32 { return &in.Aim }, 12),
			replicate.Bool("fire", func(in *Input) *bool { return &in.Fire }),
			replicate.Bool("reload", func(in *Input) *bool { return &in.Reload })),

		Settings: defineSettings(s),
		Reports:  defineReports(s),
	}
}

// coordinate reaches past the arena's edge, as shots and moths do.
func coordinate[T any](name string, at func(*T) *float32) replicate.Field[T] {
	return replicate.Float(name, at, -Edge-Range, Edge+Range, 1.0/64)
}

func name[T any](at func(*T) *string) replicate.Field[T] {
	return replicate.String("name", at, MaxName*utf8.UTFMax)
}

func seat[T any](name string, at func(*T) *int) replicate.Field[T] {
	return replicate.Enum(name, at, Seats)
}
