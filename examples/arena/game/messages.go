package game

// A WebSocket's binary messages are replicate's packets, untouched. Its text
// messages are the JSON in this file.

// The budgets that a client may ask for, in bits a second.
const (
	MinBudget = 6_000
	MaxBudget = 96_000
)

// Hello is a client's first message.
type Hello struct {
	// Token is that of an earlier [Welcome], to return to its seat.
	Token string `json:"token"`
	Settings
}

// Settings is every later text message from a client.
type Settings struct {
	Name   string `json:"name"`
	Budget int    `json:"budget"`
	Truth  bool   `json:"truth"` // asks for [Report.Truth]
}

// Notice is a text message from the server, with one field set.
type Notice struct {
	Welcome *Welcome `json:"welcome,omitempty"`
	Report  *Report  `json:"report,omitempty"`
}

// Welcome answers a [Hello].
type Welcome struct {
	Token   string `json:"token"`
	Seat    int    `json:"seat"`
	Resumed bool   `json:"resumed"`
}

// Report feeds the page's instruments each tick. The game does not need it, so it
// goes outside the budget and round the simulated network.
type Report struct {
	Millis    int64    `json:"millis"` // the server's clock
	Bits      Bits     `json:"bits"`
	Budget    int      `json:"budget"`
	RoundTrip int64    `json:"roundTrip"` // milliseconds
	Loss      float64  `json:"loss"`
	Waiting   int      `json:"waiting"`
	Entities  int      `json:"entities"`
	Truth     *Picture `json:"truth,omitempty"`
}

// Bits counts what a connection has been sent, and the parts that three kinds took.
type Bits struct {
	Total   uint64 `json:"total"`
	Players uint64 `json:"players"`
	Moths   uint64 `json:"moths"`
	Props   uint64 `json:"props"`
}

// Picture is a view of the arena, ready for the page to paint.
type Picture struct {
	Figures []Figure `json:"figures"`
	Sprites []Sprite `json:"sprites"`
}

// Figure is what anyone may know of a player.
type Figure struct {
	Seat     int     `json:"seat"`
	X        float32 `json:"x"`
	Z        float32 `json:"z"`
	Aim      float32 `json:"aim"`
	State    State   `json:"state"`
	Shielded bool    `json:"shielded"`
}

// Sprite is a prop or a moth: its [Look], then x, z, radius and angle in hundredths.
type Sprite [5]int16

// Figure returns the player's part of a [Picture].
func (p Player) Figure() Figure { return Figure{p.Seat, p.X, p.Z, p.Aim, p.State, p.Shielded} }

// Sprite returns the prop's part of a [Picture].
func (p Prop) Sprite() Sprite { return sprite(p.Look, p.X, p.Z, p.Radius, 0) }

// Sprite returns the moth's part of a [Picture].
func (m Moth) Sprite() Sprite { return sprite(mothLook, m.X, m.Z, MothRadius, m.Heading) }

func sprite(look Look, x, z, radius, angle float32) Sprite {
	return Sprite{int16(look), int16(x * 100), int16(z * 100), int16(radius * 100), int16(angle * 100)}
}
