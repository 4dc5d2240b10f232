// Package game is the outpost's schema, the step that both ends run, and the server's rules.
package game

import "github.com/earshot-go/earshot/replicate"

// Item is a kind of thing in a bag.
type Item uint8

// The items. An arrow is made of one wood and one stone.
const (
	Wood Item = iota
	Stone
	Arrows
	itemCount
)

// Player is a survivor.
type Player struct {
	X, Z      float32 // from the middle of its cart, if it has one
	Cart      replicate.Key
	Name      string
	Health    int
	Score     int
	InDungeon bool
	Reload    int // ticks until it can shoot
	Bag       map[Item]int
}

// Cart seats two. It has a passenger only while it has a driver.
type Cart struct {
	X, Z, VX, VZ      float32
	Driver, Passenger replicate.Key
}

// Arrow is an arrow in flight.
type Arrow struct {
	X, Z, VX, VZ float32
	age          int // in ticks; not listed below, so it stays on the server
}

// Deposit is a tree or a rock.
type Deposit struct {
	X, Z float32
	Item Item
	Left int
}

// Wolf chases whoever is on foot.
type Wolf struct{ X, Z float32 }

// Controls are what a client sends each tick.
type Controls struct {
	MoveX, MoveZ float32
	AimX, AimZ   float32
	Shoot        bool
	Recall       bool // jump to the origin
}

// Target names what a request is about.
type Target struct{ Key replicate.Key }

// Stack is some of one item.
type Stack struct {
	Item  Item
	Count int
}

// Seat answers [Ride].
type Seat struct{ Driving bool }

// Place is the open world, or the player's own dungeon.
type Place struct{ Dungeon bool }

// Line is a line of chat. The server fills in Name.
type Line struct{ Name, Text string }

// Limits of the schema.
const (
	MaxName   = 24  // bytes
	MaxText   = 200 // bytes
	maxHealth = 100
	maxCount  = 9999
)

// Schema is all that travels.
var Schema = replicate.NewSchema()

// The entities.
var (
	Players = replicate.Define(Schema, "player",
		coordinate("x", func(p *Player) *float32 { return &p.X }).Axis(replicate.X),
		coordinate("z", func(p *Player) *float32 { return &p.Z }).Axis(replicate.Z),
		replicate.Ref("cart", func(p *Player) *replicate.Key { return &p.Cart }),
		replicate.String("name", func(p *Player) *string { return &p.Name }, MaxName),
		replicate.Int("health", func(p *Player) *int { return &p.Health }, 0, maxHealth),
		replicate.Int("score", func(p *Player) *int { return &p.Score }, 0, maxCount),
		replicate.Bool("inDungeon", func(p *Player) *bool { return &p.InDungeon }),
		replicate.Int("reload", func(p *Player) *int { return &p.Reload }, 0, reloadTicks).OwnerOnly(),
		replicate.Map("bag", func(p *Player) *map[Item]int { return &p.Bag }, int(itemCount),
			replicate.Enum("item", replicate.Self[Item], int(itemCount)),
			replicate.Int("count", replicate.Self[int], 0, maxCount)).OwnerOnly())
	Carts = replicate.Define(Schema, "cart",
		coordinate("x", func(c *Cart) *float32 { return &c.X }).Axis(replicate.X),
		coordinate("z", func(c *Cart) *float32 { return &c.Z }).Axis(replicate.Z),
		velocity("vx", func(c *Cart) *float32 { return &c.VX }),
		velocity("vz", func(c *Cart) *float32 { return &c.VZ }),
		replicate.Ref("driver", func(c *Cart) *replicate.Key { return &c.Driver }),
		replicate.Ref("passenger", func(c *Cart) *replicate.Key { return &c.Passenger }))
	Shots = replicate.Define(Schema, "arrow",
		coordinate("x", func(a *Arrow) *float32 { return &a.X }).Axis(replicate.X),
		coordinate("z", func(a *Arrow) *float32 { return &a.Z }).Axis(replicate.Z),
		velocity("vx", func(a *Arrow) *float32 { return &a.VX }),
		velocity("vz", func(a *Arrow) *float32 { return &a.VZ }))
	Deposits = replicate.Define(Schema, "deposit",
		coordinate("x", func(d *Deposit) *float32 { return &d.X }).Axis(replicate.X),
		coordinate("z", func(d *Deposit) *float32 { return &d.Z }).Axis(replicate.Z),
		replicate.Enum("item", func(d *Deposit) *Item { return &d.Item }, int(itemCount)),
		replicate.Int("left", func(d *Deposit) *int { return &d.Left }, 0, maxCount))
	Wolves = replicate.Define(Schema, "wolf",
		coordinate("x", func(w *Wolf) *float32 { return &w.X }).Axis(replicate.X),
		coordinate("z", func(w *Wolf) *float32 { return &w.Z }).Axis(replicate.Z))
)

// Input is the controls.
var Input = replicate.DefineInput(Schema, "controls",
	replicate.Float("moveX", func(c *Controls) *float32 { return &c.MoveX }, -1, 1, 1.0/64),
	replicate.Float("moveZ", func(c *Controls) *float32 { return &c.MoveZ }, -1, 1, 1.0/64),
	replicate.Float("aimX", func(c *Controls) *float32 { return &c.AimX }, -1, 1, 1.0/256),
	replicate.Float("aimZ", func(c *Controls) *float32 { return &c.AimZ }, -1, 1, 1.0/256),
	replicate.Bool("shoot", func(c *Controls) *bool { return &c.Shoot }),
	replicate.Bool("recall", func(c *Controls) *bool { return &c.Recall }))

var (
	// Gather takes from a deposit within reach, and says what it got.
	Gather = replicate.DefineRequest(Schema, "gather", targetFields, stackFields)
	// Craft makes a stack from what is in the bag.
	Craft = replicate.DefineRequest(Schema, "craft", stackFields, stackFields)
	// Ride boards a cart within reach, or with the zero key gets off.
	Ride = replicate.DefineRequest(Schema, "ride", targetFields,
		[]replicate.Field[Seat]{replicate.Bool("driving", func(s *Seat) *bool { return &s.Driving })})
	// Travel goes through the gate.
	Travel = replicate.DefineRequest(Schema, "travel", placeFields, placeFields)

	// Say is a client's line of chat.
	Say = replicate.DefineMessage(Schema, "say", textField)
	// Chat brings that to everyone.
	Chat = replicate.DefineEvent(Schema, "chat", replicate.Reliable,
		replicate.String("name", func(l *Line) *string { return &l.Name }, MaxName), textField)
	// Terrain is sent on each arrival in a place; see [Ground].
	Terrain = replicate.DefineDownload(Schema, "terrain", GroundSide*GroundSide, placeFields...)
)

var (
	targetFields = []replicate.Field[Target]{replicate.Ref("target", func(t *Target) *replicate.Key { return &t.Key })}
	placeFields  = []replicate.Field[Place]{replicate.Bool("dungeon", func(p *Place) *bool { return &p.Dungeon })}
	stackFields  = []replicate.Field[Stack]{
		replicate.Enum("item", func(s *Stack) *Item { return &s.Item }, int(itemCount)),
		replicate.Int("count", func(s *Stack) *int { return &s.Count }, 0, maxCount),
	}
	textField = replicate.String("text", func(l *Line) *string { return &l.Text }, MaxText)
)

// coordinate is in metres. It leaves room for an arrow that is shot from the edge.
func coordinate[T any](name string, at func(*T) *float32) replicate.Field[T] {
	return replicate.Float(name, at, -2*Edge, 2*Edge, 1.0/128)
}

// velocity is in metres a tick.
func velocity[T any](name string, at func(*T) *float32) replicate.Field[T] {
	return replicate.Float(name, at, -2, 2, 1.0/128)
}
