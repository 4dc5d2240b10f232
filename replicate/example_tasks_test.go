package replicate_test

import (
	"fmt"
	"slices"
	"time"

	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate"
)

type Robot struct {
	X, Z         float32
	Health, Ammo int
}

func defineRobots(schema *replicate.Schema) *replicate.Kind[Robot] {
	return replicate.Define(schema, "robot",
		replicate.Float("x", func(r *Robot) *float32 { return &r.X }, -500, 500, 0.01).Axis(replicate.X),
		replicate.Float("z", func(r *Robot) *float32 { return &r.Z }, -500, 500, 0.01).Axis(replicate.Z))
}

// Ends is the two ends of one client's stream.
type Ends struct {
	Viewer  *replicate.Viewer
	Replica *replicate.Replica
}

// lookFromOrigin adds a client whose eye is at the origin.
func lookFromOrigin(server *replicate.Server, schema *replicate.Schema, cfg replicate.ViewerConfig) Ends {
	viewer := orPanic(server.AddViewer(cfg))
	panicOn(viewer.SetEye(field.Point{}))
	return Ends{viewer, orPanic(replicate.NewReplica(schema, replicate.ReplicaConfig{}))}
}

// tickAndDeliver closes a tick, and carries its packets both ways over a perfect link.
func tickAndDeliver(server *replicate.Server, clients ...Ends) {
	server.Tick(time.Duration(server.Stats().Tick) * time.Second / 30)
	for _, c := range clients {
		if packet := orPanic(c.Viewer.AppendPacket(nil)); len(packet) > 0 {
			panicOn(c.Replica.Apply(packet))
		}
		if ack := c.Replica.AppendAck(nil); len(ack) > 0 {
			panicOn(c.Viewer.Receive(ack))
		}
	}
}

// connect runs ticks until each client has the schema and then its first view.
func connect(server *replicate.Server, clients ...Ends) {
	for slices.ContainsFunc(clients, func(c Ends) bool { return !c.Replica.Complete() }) {
		tickAndDeliver(server, clients...)
	}
}

func panicOn(err error) {
	if err != nil {
		panic(err)
	}
}

func orPanic[T any](value T, err error) T {
	panicOn(err)
	return value
}

// Ammunition is for the owner, and health for the team. A field that a client may
// not see is never in its packets, and reads as zero.
func ExampleField_OwnerOnly() {
	schema := replicate.NewSchema()
	robots := replicate.Define(schema, "robot",
		replicate.Float("x", func(r *Robot) *float32 { return &r.X }, -500, 500, 0.01).Axis(replicate.X),
		replicate.Float("z", func(r *Robot) *float32 { return &r.Z }, -500, 500, 0.01).Axis(replicate.Z),
		replicate.Int("health", func(r *Robot) *int { return &r.Health }, 0, 100).GroupOnly(),
		replicate.Int("ammo", func(r *Robot) *int { return &r.Ammo }, 0, 255).OwnerOnly())
	server := orPanic(replicate.NewServer(schema, replicate.Config{Format: 2}))
	owner := lookFromOrigin(server, schema, replicate.ViewerConfig{})
	mate := lookFromOrigin(server, schema, replicate.ViewerConfig{})
	rival := lookFromOrigin(server, schema, replicate.ViewerConfig{})

	const red replicate.Group = 1
	key := orPanic(robots.Spawn(server, Robot{X: 5, Health: 80, Ammo: 30}))
	panicOn(server.SetOwner(key, owner.Viewer))
	panicOn(server.SetGroup(key, red))
	panicOn(mate.Viewer.Join(red))

	connect(server, owner, mate, rival)
	for _, c := range []Ends{owner, mate, rival} {
		robot, _ := robots.Get(c.Replica, key)
		fmt.Printf("%+v\n", robot)
	}
	// Output:
	// {X:5 Z:0 Health:80 Ammo:30}
	// {X:5 Z:0 Health:80 Ammo:0}
	// {X:5 Z:0 Health:0 Ammo:0}
}

// A party stays in view at any distance, and the client is told why.
func ExampleViewer_SubscribeGroup() {
	schema := replicate.NewSchema()
	robots := defineRobots(schema)
	server := orPanic(replicate.NewServer(schema, replicate.Config{Format: 2, Radius: 50}))
	c := lookFromOrigin(server, schema, replicate.ViewerConfig{})

	const party replicate.Group = 7
	friend := orPanic(robots.Spawn(server, Robot{X: 400}))
	panicOn(server.SetGroup(friend, party))
	panicOn(c.Viewer.SubscribeGroup(party))
	orPanic(robots.Spawn(server, Robot{X: 300}))
	orPanic(robots.Spawn(server, Robot{X: 10}))

	connect(server, c)
	for key, robot := range robots.All(c.Replica) {
		sighting, _ := c.Replica.Sighting(key)
		fmt.Println(robot.X, sighting.Reason)
	}
	// Output:
	// 400 subscribed
	// 10 near
}

// An event goes to those who can see the entity that it is about.
func ExampleEvent() {
	type Chat struct {
		From replicate.Key
		Text string
	}
	schema := replicate.NewSchema()
	robots := defineRobots(schema)
	chat := replicate.DefineEvent(schema, "chat", replicate.Reliable,
		replicate.Ref("from", func(c *Chat) *replicate.Key { return &c.From }),
		replicate.String("text", func(c *Chat) *string { return &c.Text }, 200))
	server := orPanic(replicate.NewServer(schema, replicate.Config{Format: 2, Radius: 50}))
	c := lookFromOrigin(server, schema, replicate.ViewerConfig{})

	panicOn(chat.On(c.Replica, func(said Chat) {
		speaker, _ := robots.Get(c.Replica, said.From)
		fmt.Printf("from x=%v: %s\n", speaker.X, said.Text)
	}))

	for _, x := range []float32{10, 300} {
		key := orPanic(robots.Spawn(server, Robot{X: x}))
		panicOn(chat.Send(server, replicate.ToObservers(key), Chat{From: key, Text: "hello"}))
	}
	for range 3 {
		tickAndDeliver(server, c)
	}
	// Output: from x=10: hello
}

// The player moves as soon as an input is sent. The server runs the same step
// later, and agrees.
func ExamplePredictor() {
	type Stick struct{ DX int }
	step := func(r *Robot, in Stick) { r.X += float32(in.DX) }

	schema := replicate.NewSchema()
	robots := defineRobots(schema)
	stick := replicate.DefineInput(schema, "stick", replicate.Int("dx", func(s *Stick) *int { return &s.DX }, -1, 1))
	server := orPanic(replicate.NewServer(schema, replicate.Config{Format: 2}))
	c := lookFromOrigin(server, schema, replicate.ViewerConfig{})
	var robot Robot
	key := orPanic(robots.Spawn(server, robot))
	panicOn(c.Viewer.Follow(key))
	predictor := orPanic(replicate.NewPredictor(c.Replica, robots, stick, replicate.PredictorConfig[Robot, Stick]{Step: step}))
	connect(server, c)

	show := func() {
		predicted, _ := predictor.Logical()
		confirmed, _ := robots.Get(c.Replica, key)
		fmt.Println("predicted", predicted.X, "confirmed", confirmed.X, "corrections", predictor.Stats().Corrections)
	}
	orPanic(predictor.Send(Stick{DX: 1}))
	show()

	for range 10 {
		for _, command := range stick.AppendDue(nil, c.Viewer) {
			step(&robot, command.Input)
		}
		panicOn(robots.Set(server, key, robot))
		tickAndDeliver(server, c)
	}
	show()
	// Output:
	// predicted 1 confirmed 0 corrections 0
	// predicted 1 confirmed 1 corrections 0
}

// The client draws a target between two updates, and the server finds the same
// place later, although the target has moved on.
func ExampleKind_Rewind() {
	schema := replicate.NewSchema()
	robots := defineRobots(schema)
	server := orPanic(replicate.NewServer(schema, replicate.Config{Format: 2}))
	c := lookFromOrigin(server, schema, replicate.ViewerConfig{})
	target := orPanic(robots.Spawn(server, Robot{}))
	for x := float32(0); x <= 20; x += 4 { // ticks 1 to 6
		panicOn(robots.Set(server, target, Robot{X: x}))
		tickAndDeliver(server, c)
	}

	// A game draws Kind.Drawn, and gets the instant from Command.Saw.
	saw := replicate.Instant{Tick: 2.5}
	drawn, _ := robots.At(c.Replica, target, saw)
	rewound, _ := robots.Rewind(c.Viewer, target, saw)
	present, _ := robots.Value(server, target)
	fmt.Println("drawn", drawn.X, "rewound", rewound.X, "present", present.X)
	// Output: drawn 6 rewound 6 present 20
}

// Two hundred robots move every tick, and the budget has room for only a few. The
// boss is at the edge of the view, so it needs the game's own rule to go first.
func ExampleConfig_priority() {
	schema := replicate.NewSchema()
	robots := defineRobots(schema)
	var boss replicate.Key
	server := orPanic(replicate.NewServer(schema, replicate.Config{
		Format: 2,
		Priority: func(w replicate.Waiting) float32 {
			if w.Key == boss {
				return 64 * w.Rate
			}
			return w.Rate
		},
	}))
	c := lookFromOrigin(server, schema, replicate.ViewerConfig{Budget: 16_000})

	keys := make([]replicate.Key, 200)
	for i := range keys {
		keys[i] = orPanic(robots.Spawn(server, Robot{}))
	}
	boss = keys[199]
	updates := map[replicate.Key]int{}
	panicOn(robots.On(c.Replica, replicate.Handlers[Robot]{Change: func(key replicate.Key, _ Robot) { updates[key]++ }}))

	const seconds = 10
	for tick := range seconds * 30 {
		for i, key := range keys {
			panicOn(robots.Set(server, key, Robot{X: float32(i) / 3, Z: float32(tick * tick % 41)}))
		}
		tickAndDeliver(server, c)
	}
	fmt.Println("within budget:", c.Viewer.Stats().Bits <= seconds*16_000)
	fmt.Println("the boss leads its neighbour:", updates[boss] > 5*updates[keys[198]])
	fmt.Println("robots that were updated:", len(updates))
	// Output:
	// within budget: true
	// the boss leads its neighbour: true
	// robots that were updated: 200
}

// Serve builds every viewer's packet in parallel. A viewer's tag finds its connection.
func ExampleServer_Serve() {
	schema := replicate.NewSchema()
	robots := defineRobots(schema)
	server := orPanic(replicate.NewServer(schema, replicate.Config{Format: 2}))
	var clients []Ends
	for seat, radius := range []float32{15, 25, 100} {
		clients = append(clients, lookFromOrigin(server, schema, replicate.ViewerConfig{Radius: radius, Tag: uint64(seat)}))
	}
	connect(server, clients...)
	for _, x := range []float32{10, 20, 30} {
		orPanic(robots.Spawn(server, Robot{X: x}))
	}

	server.Tick(time.Second)
	server.Serve(0, func(viewer *replicate.Viewer, packet []byte) {
		replica := clients[viewer.Tag()].Replica
		panicOn(replica.Apply(packet))
		fmt.Println("seat", viewer.Tag(), "holds", replica.Len())
	})
	// Output:
	// seat 0 holds 1
	// seat 1 holds 2
	// seat 2 holds 3
}
