package replicate_test

import (
	"fmt"
	"time"

	"github.com/earshot-go/earshot/replicate"
)

type Archer struct {
	X, Z float32       // from the middle of its cart, while it has one
	Cart replicate.Key // or zero
}

type Cart struct{ X, Z float32 }

type Arrow struct{ X, Z float32 }

type Orders struct{ Forward, Shoot, Recall bool }

var (
	trail   = replicate.NewSchema()
	archers = replicate.Define(trail, "archer",
		replicate.Float("x", func(a *Archer) *float32 { return &a.X }, -500, 500, 0.01).Axis(replicate.X),
		replicate.Float("z", func(a *Archer) *float32 { return &a.Z }, -500, 500, 0.01).Axis(replicate.Z),
		replicate.Ref("cart", func(a *Archer) *replicate.Key { return &a.Cart }))
	carts = replicate.Define(trail, "cart",
		replicate.Float("x", func(c *Cart) *float32 { return &c.X }, -500, 500, 0.01).Axis(replicate.X),
		replicate.Float("z", func(c *Cart) *float32 { return &c.Z }, -500, 500, 0.01).Axis(replicate.Z))
	arrows = replicate.Define(trail, "arrow",
		replicate.Float("x", func(a *Arrow) *float32 { return &a.X }, -500, 500, 0.01).Axis(replicate.X),
		replicate.Float("z", func(a *Arrow) *float32 { return &a.Z }, -500, 500, 0.01).Axis(replicate.Z))
	orders = replicate.DefineInput(trail, "orders",
		replicate.Bool("forward", func(o *Orders) *bool { return &o.Forward }),
		replicate.Bool("shoot", func(o *Orders) *bool { return &o.Shoot }),
		replicate.Bool("recall", func(o *Orders) *bool { return &o.Recall }))
)

func stepArcher(scene *replicate.Scene, in Orders) {
	me, ok := archers.Edit(scene, scene.Followed())
	if !ok {
		return
	}
	for _, cart := range carts.EditAll(scene) {
		if in.Forward {
			cart.X += 0.5
		}
	}
	if in.Shoot && me.Cart == 0 {
		arrows.SpawnIn(scene, Arrow{X: me.X, Z: me.Z})
	}
	if in.Recall && me.Cart == 0 {
		me.X, me.Z = 0, 0
		scene.Teleport(scene.Followed())
	}
}

func flyArrow(a *Arrow) { a.Z++ }

// Outing is both ends of a game with one archer.
type Outing struct {
	Ends
	server     *replicate.Server
	me         replicate.Key
	prediction *replicate.Prediction[Orders]
	archers    *replicate.Predicted[Archer]
	carts      *replicate.Predicted[Cart]
}

func setOut(archer Archer) *Outing {
	server, c := settle(trail, trail)
	o := &Outing{Ends: c, server: server, me: orPanic(archers.Spawn(server, archer))}
	panicOn(c.Viewer.Follow(o.me))
	o.prediction = orPanic(replicate.NewPrediction(o.Replica, orders,
		replicate.PredictionConfig[Orders]{Step: stepArcher, Smoothing: 100 * time.Millisecond}))
	o.archers = orPanic(replicate.Predict(o.prediction, archers, replicate.PredictedConfig[Archer]{}))
	o.carts = orPanic(replicate.Predict(o.prediction, carts, replicate.PredictedConfig[Cart]{}))
	o.play(Orders{}, 10)
	return o
}

// play sends the same input for some ticks, and runs the server's.
func (o *Outing) play(in Orders, ticks int) {
	for range ticks {
		orPanic(o.prediction.Send(in))
		for key, arrow := range arrows.Living(o.server) {
			flyArrow(&arrow)
			panicOn(arrows.Set(o.server, key, arrow))
		}
		for _, command := range orders.AppendDue(nil, o.Viewer) {
			panicOn(command.Run(o.Viewer, stepArcher))
		}
		runTicks(o.server, o.Ends, 1)
	}
}

// A driver and the cart are predicted together.
func ExamplePrediction() {
	o := setOut(Archer{})
	cart := orPanic(carts.Spawn(o.server, Cart{X: 20}))
	panicOn(archers.Set(o.server, o.me, Archer{X: 1, Cart: cart}))
	panicOn(o.server.SetParent(o.me, cart))
	panicOn(o.server.SetController(cart, o.Viewer))
	o.play(Orders{}, 10)
	corrections := o.prediction.Stats().Corrections
	o.play(Orders{Forward: true}, 10)

	const alpha = 1 // a frame is a tick
	archer, _ := o.archers.Render(o.me, alpha)
	if seat, ok := o.carts.Render(archer.Cart, alpha); ok {
		archer.X, archer.Z = archer.X+seat.X, archer.Z+seat.Z
	}
	onServer, _ := carts.Value(o.server, cart)
	fmt.Println("the driver is drawn at", archer.X, "ahead of the server:", archer.X > onServer.X+1)
	fmt.Println("corrections:", o.prediction.Stats().Corrections-corrections)
	// Output:
	// the driver is drawn at 26 ahead of the server: true
	// corrections: 0
}

// An arrow shows at once, and the server's then takes its place.
func ExampleKind_SpawnIn() {
	o := setOut(Archer{})
	shown := orPanic(replicate.Predict(o.prediction, arrows, replicate.PredictedConfig[Arrow]{
		Move:    flyArrow,
		Settled: func(provisional, key replicate.Key) { fmt.Println("the server has it:", key != 0) },
	}))
	show := func() {
		for key := range shown.Drawn(1) {
			fmt.Println("an arrow, under the server's key:", o.server.Alive(key))
		}
	}
	o.play(Orders{Shoot: true}, 1)
	show()
	o.play(Orders{}, 10)
	show()
	// Output:
	// an arrow, under the server's key: false
	// the server has it: true
	// an arrow, under the server's key: true
}

// Half way through the tick of a jump, the archer is drawn where it lands.
func ExampleScene_Teleport() {
	o := setOut(Archer{X: 400})
	o.play(Orders{Recall: true}, 1)
	archer, ok := o.archers.Render(o.me, 0.5)
	fmt.Println(archer.X, ok)
	// Output: 0 true
}
