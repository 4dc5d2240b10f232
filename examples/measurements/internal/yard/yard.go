// Package yard is a small rigid-body simulation: a dome-shaped plough drives
// through 901 one-metre cubes, which push one another, tumble and settle.
//
// A cube meets the ground with its eight corners, and meets other bodies as a
// sphere. Contacts are solved by sequential impulses, with friction. Like most
// solvers, this one puts a group of touching cubes to sleep only as a whole.
package yard

import (
	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/rest"
	"github.com/earshot-go/earshot/wire"
)

// The yard's size and clock.
const (
	Cubes      = 901
	Bodies     = Cubes + 1
	Plough     = Cubes // the index of the driven body
	TickRate   = 60
	QuietTicks = 20           // before a body is at rest
	Start      = 2 * TickRate // the tick at which the plough sets off
)

// Lengths are in metres and times in seconds.
const (
	columns      = 30
	spacing      = 1.5
	cubeRadius   = 0.6
	ploughRadius = 2.5
	ploughSpeed  = 6
	touch        = 0.05 // the widest gap that counts as contact
	gravity      = 9.8
	quietSpeed   = 0.05
	quietSpin    = 0.1
	dt           = 1.0 / TickRate
)

// route is where the plough steers, in turn. It begins outside the cubes.
var route = []Vec{{X: -25, Z: -8}, {X: 14, Z: -12}, {X: 12, Z: 12}, {X: -14, Z: 10}}

// Body is one body at one tick.
type Body struct {
	Position Vec
	Rotation wire.Quat
	Velocity Vec
	// Awake is the verdict of a rest.Detector fed the body's own speed.
	Awake bool
	// IslandAwake is the solver's flag, set while any body of the touching group is awake.
	IslandAwake bool
}

// Frame is the yard at one tick.
type Frame [Bodies]Body

// Simulate returns the yard's first ticks. They are the same on every call.
func Simulate(ticks int) []Frame {
	y := newYard()
	frames := make([]Frame, ticks)
	for tick := range frames {
		if tick >= Start {
			y.steer()
		}
		y.step()
		for i := range y.solids {
			frames[tick][i] = y.solids[i].Body
		}
	}
	return frames
}

type yard struct {
	solids   [Bodies]solid
	ground   solid
	leg      int // the waypoint ahead
	detector *rest.Detector
	grid     *field.Grid
	points   [Cubes]field.Point
	near     []uint32
	active   []uint32 // the cubes of the islands that are awake
	contacts []contact
}

func newYard() *yard {
	y := &yard{leg: 1, detector: rest.New(QuietTicks), grid: field.New(2*ploughRadius, field.FlatBand)}
	rng := clientutils.NewRand(0x9E3779B97F4A7C15)
	place := func(n int) float32 { // up to 10 cm out of line
		return float32((float32(n)-columns/2)*spacing) + float32((rng.Unit()-0.5)*0.2)
	}
	for i := range Cubes {
		at := Vec{place(i % columns), 0.5, place(i / columns)}
		y.solids[i] = solid{Body: Body{Position: at, Rotation: wire.Quat{W: 1}}, mobility: 1}
	}
	y.solids[Plough].Body = Body{Position: route[0], Rotation: wire.Quat{W: 1}}
	return y
}

// steer eases the plough's velocity towards the next waypoint.
func (y *yard) steer() {
	p := &y.solids[Plough]
	ahead := route[y.leg].Sub(p.Position)
	if ahead.Len() < ploughRadius {
		y.leg = (y.leg + 1) % len(route)
	}
	wanted := ahead.Scale(ploughSpeed / ahead.Len())
	p.Velocity = p.Velocity.Add(wanted.Sub(p.Velocity).Scale(3 * dt))
}

func (y *yard) step() {
	y.findContacts()
	for _, i := range y.active {
		y.solids[i].Velocity.Y -= gravity * dt
	}
	for range iterations {
		for i := range y.contacts {
			y.contacts[i].solve()
		}
	}
	for i := range y.solids {
		s := &y.solids[i]
		if s.IslandAwake {
			s.Position = s.Position.Add(s.Velocity.Scale(dt))
			s.Rotation = turn(s.Rotation, s.spin.Scale(dt))
		} else {
			s.Velocity, s.spin = Vec{}, Vec{}
		}
		y.detector.Observe(uint32(i), s.Velocity.Len() > quietSpeed || s.spin.Len() > quietSpin)
		s.Awake = !y.detector.AtRest(uint32(i))
	}
}

// findContacts spreads out from the plough and from each cube that is awake,
// waking whatever they touch, and lists the contacts on the way.
func (y *yard) findContacts() {
	y.active, y.contacts = y.active[:0], y.contacts[:0]
	for i := range y.points {
		s := &y.solids[i]
		y.points[i] = field.Point(s.Position)
		if s.IslandAwake = s.Awake; s.Awake {
			y.active = append(y.active, uint32(i))
		}
	}
	y.grid.Rebuild(y.points[:])
	y.solids[Plough].IslandAwake = true
	y.touchCubes(Plough, ploughRadius)
	for n := 0; n < len(y.active); n++ {
		y.touchCubes(y.active[n], cubeRadius)
		y.touchGround(&y.solids[y.active[n]])
	}
}

func (y *yard) touchCubes(i uint32, radius float32) {
	b := &y.solids[i]
	y.near = y.grid.AppendWithin(y.near[:0], field.Point(b.Position), radius+cubeRadius+touch)
	for _, j := range y.near {
		a := &y.solids[j]
		if !a.IslandAwake {
			a.IslandAwake = true
			y.active = append(y.active, j)
		}
		if j < i { // each pair once
			apart := a.Position.Sub(b.Position)
			normal := apart.Scale(1 / apart.Len())
			point := b.Position.Add(normal.Scale(radius))
			y.contacts = append(y.contacts, newContact(a, b, point, normal, apart.Len()-radius-cubeRadius))
		}
	}
}

func (y *yard) touchGround(s *solid) {
	for n := range 8 {
		arm := Vec{float32(n&1) - 0.5, float32(n>>1&1) - 0.5, float32(n>>2) - 0.5}
		if corner := s.Position.Add(rotate(s.Rotation, arm)); corner.Y < 2*touch {
			y.contacts = append(y.contacts, newContact(s, &y.ground, corner, Vec{Y: 1}, corner.Y))
		}
	}
}
