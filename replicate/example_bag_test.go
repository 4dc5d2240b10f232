package replicate_test

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/earshot-go/earshot/replicate"
)

type Pile struct{ Item, Count int }

type Settler struct {
	X, Z   float32
	Bag    []Pile
	Skills map[string]int
}

func defineSettlers(schema *replicate.Schema) *replicate.Kind[Settler] {
	return replicate.Define(schema, "settler",
		replicate.Float("x", func(s *Settler) *float32 { return &s.X }, -500, 500, 0.01).Axis(replicate.X),
		replicate.Float("z", func(s *Settler) *float32 { return &s.Z }, -500, 500, 0.01).Axis(replicate.Z),
		replicate.List("bag", func(s *Settler) *[]Pile { return &s.Bag }, 200,
			replicate.Int("item", func(p *Pile) *int { return &p.Item }, 0, 999),
			replicate.Int("count", func(p *Pile) *int { return &p.Count }, 0, 99)).OwnerOnly(),
		replicate.Map("skills", func(s *Settler) *map[string]int { return &s.Skills }, 16,
			replicate.String("", replicate.Self[string], 20),
			replicate.Int("level", replicate.Self[int], 0, 100)))
}

// settle returns a server in format 2, and a client that has its schema.
func settle(onServer, onClient *replicate.Schema) (*replicate.Server, Ends) {
	server := orPanic(replicate.NewServer(onServer, replicate.Config{Format: 2}))
	c := lookFromOrigin(server, onClient, replicate.ViewerConfig{Budget: 64_000})
	connect(server, c)
	return server, c
}

// runTicks runs both ends over a perfect link.
func runTicks(server *replicate.Server, c Ends, ticks int) {
	for range ticks {
		panicOn(c.Viewer.Dispatch())
		tickAndDeliver(server, c)
		c.Replica.Advance(time.Second / 30)
	}
}

// A change to a collection costs what changed, however large the rest is.
func ExampleList() {
	schema := replicate.NewSchema()
	settlers := defineSettlers(schema)
	server, c := settle(schema, schema)
	key := orPanic(settlers.Spawn(server, Settler{Bag: slices.Repeat([]Pile{{Item: 1, Count: 9}}, 200), Skills: map[string]int{"fishing": 3}}))
	panicOn(server.SetOwner(key, c.Viewer))
	runTicks(server, c, 10)
	before := c.Viewer.Stats().Bits

	settler, _ := settlers.Value(server, key)
	settler.Bag[150].Count--
	panicOn(settlers.Set(server, key, settler))

	runTicks(server, c, 1)
	got, _ := settlers.Get(c.Replica, key)
	fmt.Println(got.Bag[150], got.Skills, "in under 24 bytes:", c.Viewer.Stats().Bits-before < 24*8)
	// Output: {1 8} map[fishing:3] in under 24 bytes: true
}

// By the time of a reply, the client has the state that the server set for it.
func ExampleRequest() {
	type Order struct{ Item int }
	type Made struct{ Place int } // in the bag
	schema := replicate.NewSchema()
	settlers := defineSettlers(schema)
	craft := replicate.DefineRequest(schema, "craft",
		[]replicate.Field[Order]{replicate.Int("item", func(o *Order) *int { return &o.Item }, 0, 999)},
		[]replicate.Field[Made]{replicate.Int("place", func(m *Made) *int { return &m.Place }, 0, 199)})
	server, c := settle(schema, schema)
	me := orPanic(settlers.Spawn(server, Settler{Bag: make([]Pile, 199)}))
	panicOn(server.SetOwner(me, c.Viewer))

	panicOn(craft.Handle(server, func(call replicate.Call[Order, Made]) {
		settler, _ := settlers.Value(server, me) // a game finds it by call.From.Tag()
		if len(settler.Bag) == 200 {
			panicOn(call.Refuse("the bag is full"))
			return
		}
		settler.Bag = append(settler.Bag, Pile{Item: call.Request.Item, Count: 1})
		panicOn(settlers.Set(server, me, settler))
		panicOn(call.Reply(Made{Place: len(settler.Bag) - 1}))
	}))

	for range 2 {
		panicOn(craft.Send(c.Replica, Order{Item: 7}, func(made Made, err error) {
			if refused, ok := errors.AsType[*replicate.RefusedError](err); ok {
				fmt.Println("refused:", refused.Reason)
			} else if err == nil {
				settler, _ := settlers.Get(c.Replica, me)
				fmt.Println("made", settler.Bag[made.Place])
			}
		}))
	}
	runTicks(server, c, 30)
	// Output:
	// made {7 1}
	// refused: the bag is full
}

// A download goes in what the rest leaves of a viewer's budget.
func ExampleDownload() {
	type Region struct{ Number int }
	schema := replicate.NewSchema()
	terrain := replicate.DefineDownload(schema, "terrain", 1<<20,
		replicate.Int("number", func(r *Region) *int { return &r.Number }, 0, 4095))
	server, c := settle(schema, schema)
	heights := make([]byte, 20_000)

	panicOn(terrain.On(c.Replica, func(region Region, t replicate.Transfer) {
		t.OnDone(func(data []byte, err error) { fmt.Println("region", region.Number, "has", len(data), "bytes:", err) })
	}))
	sending := orPanic(terrain.Send(c.Viewer, Region{Number: 12}, heights))

	runTicks(server, c, 30)
	done, size := sending.Progress()
	fmt.Println("under way after a second:", done > 0 && done < size)
	runTicks(server, c, 90)
	// Output:
	// under way after a second: true
	// region 12 has 20000 bytes: <nil>
}

// An installed client plays on with a server that has added one field and dropped another.
func ExampleField_Default() {
	type Chest struct {
		Gold, Lock int
		Trapped    bool
	}
	gold := replicate.Int("gold", func(c *Chest) *int { return &c.Gold }, 0, 100)

	installed := replicate.NewSchema()
	oldChests := replicate.Define(installed, "chest", gold,
		replicate.Int("lock", func(c *Chest) *int { return &c.Lock }, 0, 5).Default(Chest{Lock: 1}))

	today := replicate.NewSchema()
	chests := replicate.Define(today, "chest",
		replicate.Bool("trapped", func(c *Chest) *bool { return &c.Trapped }),
		replicate.Int("gold", func(c *Chest) *int { return &c.Gold }, 0, 9999))

	server, c := settle(today, installed)
	key := orPanic(chests.Spawn(server, Chest{Gold: 2500, Trapped: true}))
	panicOn(server.SetAlwaysRelevant(key, true))
	runTicks(server, c, 1)
	chest, _ := oldChests.Get(c.Replica, key)
	fmt.Printf("%+v\n", chest)
	// Output: {Gold:2500 Lock:1 Trapped:false}
}

// An explosion shows where the grenade is drawn, though the news of both came sooner.
func ExampleEvent_OnDrawn() {
	type Blast struct{ Grenade replicate.Key }
	schema := replicate.NewSchema()
	grenades := defineRobots(schema)
	blasts := replicate.DefineEvent(schema, "blast", replicate.Reliable, replicate.Ref("grenade", func(b *Blast) *replicate.Key { return &b.Grenade }))
	server, c := settle(schema, schema)

	show := func(when string) func(Blast) {
		return func(b Blast) {
			grenade, _ := grenades.At(c.Replica, b.Grenade, c.Replica.Instant())
			fmt.Println(when, "the grenade is drawn at its end:", grenade.X == 10)
		}
	}
	panicOn(blasts.On(c.Replica, show("on arrival")))
	panicOn(blasts.OnDrawn(c.Replica, show("when drawn")))

	key := orPanic(grenades.Spawn(server, Robot{}))
	for x := range 10 {
		runTicks(server, c, 1)
		panicOn(grenades.Set(server, key, Robot{X: float32(x + 1)}))
	}
	panicOn(blasts.Send(server, replicate.ToObservers(key), Blast{Grenade: key}))
	runTicks(server, c, 1)
	panicOn(server.Despawn(key))
	runTicks(server, c, 10)
	// Output:
	// on arrival the grenade is drawn at its end: false
	// when drawn the grenade is drawn at its end: true
}

// A struct's fields travel under its name, and a clamped field takes what it can hold.
func ExampleStruct() {
	type Vitals struct{ Health, Hunger int }
	type Animal struct {
		Name   string
		Vitals Vitals
	}
	schema := replicate.NewSchema()
	animals := replicate.Define(schema, "animal",
		replicate.String("name", func(a *Animal) *string { return &a.Name }, 8).Clamp(),
		replicate.Struct("vitals", func(a *Animal) *Vitals { return &a.Vitals },
			replicate.Int("health", func(v *Vitals) *int { return &v.Health }, 0, 100),
			replicate.Int("hunger", func(v *Vitals) *int { return &v.Hunger }, 0, 100)).Clamp())
	server, c := settle(schema, schema)
	key := orPanic(animals.Spawn(server, Animal{Name: "wolverine", Vitals: Vitals{Health: -5, Hunger: 140}}))
	panicOn(c.Viewer.Subscribe(key))
	runTicks(server, c, 1)
	animal, _ := animals.Get(c.Replica, key)
	fmt.Printf("%+v\n", animal)
	// Output: {Name:wolverin Vitals:{Health:0 Hunger:100}}
}

// A client's messages come out inside the server's tick, once and in order.
func ExampleMessage() {
	type Line struct{ Text string }
	schema := replicate.NewSchema()
	say := replicate.DefineMessage(schema, "say", replicate.String("text", func(l *Line) *string { return &l.Text }, 200))
	server, c := settle(schema, schema)

	panicOn(say.Handle(server, func(from *replicate.Viewer, line Line) { fmt.Println("seat", from.Tag(), "says", line.Text) }))
	panicOn(say.Send(c.Replica, Line{Text: "hello"}))

	tickAndDeliver(server, c)
	for viewer := range server.Viewers() {
		panicOn(viewer.Dispatch())
	}
	// Output: seat 0 says hello
}
