package game

import (
	"math"
	"time"
)

// The room and its clock.
const (
	TickRate = 30
	Tick     = time.Second / TickRate
	Seats    = 20
	Parties  = 5
	MaxName  = 24 // characters
	MaxScore = 99_999
)

// Lengths, in metres.
const (
	Edge         = 100 // the arena spans -Edge to Edge on both axes
	ViewRadius   = 26
	Range        = 22 // of a shot: less than ViewRadius, so you see who shoots you
	PlayerRadius = 0.9
	MothRadius   = 0.6
	Stride       = 8.0 / TickRate // walked in a tick
)

// The fight.
const (
	MaxHealth   = 100
	Damage      = 20
	Magazine    = 18
	ShotTicks   = 6
	ReloadTicks = 40
	ShieldTicks = 5 * TickRate
)

// PartyOf returns a seat's party. Neighbouring seats are rivals.
func PartyOf(seat int) int { return seat % Parties }

// Solid reports whether the prop stops players and shots.
func (p Prop) Solid() bool { return p.Look == Rock || p.Look == Tree }

// Stops reports whether the player stops a shot fired from a seat.
func (p Player) Stops(seat int) bool { return p.State == Playing && PartyOf(p.Seat) != PartyOf(seat) }

// Step runs one input on a player, and reports whether it fired, which it does
// from where it stood before. The server runs it for real and the client to
// predict, each among the solid props that it knows.
func (s *Schema) Step(p *Player, in Input, solids []Prop) (fired bool) {
	if p.State != Playing {
		return false
	}
	p.Aim = in.Aim
	fired = p.workGun(in)
	p.walk(in, solids)
	// Rounding as the wire does keeps the two ends in exact agreement.
	if rounded, err := s.Players.Quantize(*p); err == nil {
		*p = rounded
	}
	return fired
}

func (p *Player) workGun(in Input) (fired bool) {
	if in.Reload && 0 < p.Ammo && p.Ammo < Magazine { // even between two shots
		p.Ammo, p.Cooldown = 0, ReloadTicks
		return false
	}
	if p.Cooldown = max(p.Cooldown-1, 0); p.Cooldown > 0 {
		return false
	}
	switch {
	case p.Ammo == 0:
		p.Ammo = Magazine
	case in.Fire:
		p.Ammo, p.Cooldown, p.Shielded, fired = p.Ammo-1, ShotTicks, false, true
	}
	if p.Ammo == 0 {
		p.Cooldown = ReloadTicks
	}
	return fired
}

func (p *Player) walk(in Input, solids []Prop) {
	length := Length(in.DX, in.DZ)
	if length == 0 {
		return
	}
	p.X += in.DX * Stride / length
	p.Z += in.DZ * Stride / length
	// Solids stand too far apart to be touched two at once, so their order does not matter.
	for _, solid := range solids {
		dx, dz := p.X-solid.X, p.Z-solid.Z
		if gap, least := Length(dx, dz), solid.Radius+PlayerRadius; gap > 0 && gap < least {
			p.X, p.Z = solid.X+dx*least/gap, solid.Z+dz*least/gap
		}
	}
	const limit = Edge - PlayerRadius
	p.X, p.Z = min(max(p.X, -limit), limit), min(max(p.Z, -limit), limit)
}

// Length returns the length of a vector.
func Length(dx, dz float32) float32 {
	return float32(math.Sqrt(float64(float32(dx*dx) + float32(dz*dz))))
}

// Bearing returns the angle of a vector, from the X axis towards Z.
func Bearing(dx, dz float32) float32 { return float32(math.Atan2(float64(dz), float64(dx))) }

// Direction returns the unit vector at an angle.
func Direction(angle float32) (dx, dz float32) {
	sin, cos := math.Sincos(float64(angle))
	return float32(cos), float32(sin)
}

// Turn returns the angle from moved towards the angle to by at most limit, the short way round.
func Turn(from, to, limit float32) float32 {
	gap := float32(math.Remainder(float64(to-from), 2*math.Pi))
	return float32(math.Remainder(float64(from+min(max(gap, -limit), limit)), 2*math.Pi))
}
