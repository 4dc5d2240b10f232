package game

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
