package replicate_test

import (
	"fmt"
	"time"

	"github.com/earshot-go/earshot/replicate"
)

// The whole loop, with function calls for a transport and no error handling: a
// ship flies into the client's view.
func Example() {
	type Ship struct{ X, Z float32 }
	schema := replicate.NewSchema() // the same on the server and the client
	ships := replicate.Define(schema, "ship",
		replicate.Float("x", func(s *Ship) *float32 { return &s.X }, -500, 500, 0.01).Axis(replicate.X),
		replicate.Float("z", func(s *Ship) *float32 { return &s.Z }, -500, 500, 0.01).Axis(replicate.Z))
	server, _ := replicate.NewServer(schema, replicate.Config{Format: 2, Radius: 50})
	viewer, _ := server.AddViewer(replicate.ViewerConfig{Budget: 64_000}) // one for each client
	replica, _ := replicate.NewReplica(schema, replicate.ReplicaConfig{}) // on the client
	me, _ := ships.Spawn(server, Ship{})
	other, _ := ships.Spawn(server, Ship{X: 100})
	_ = viewer.Follow(me)
	for tick, x := range []float32{80, 60, 40} {
		_ = ships.Set(server, other, Ship{X: x}) // your simulation
		server.Tick(time.Duration(tick) * time.Second / 30)
		if packet, _ := viewer.AppendPacket(nil); len(packet) > 0 {
			_ = replica.Apply(packet)                  // your transport, down
			_ = viewer.Receive(replica.AppendAck(nil)) // and up
		}
		fmt.Println(ships.Get(replica, other)) // false twice, then {40 0} true
	}
	// Output:
	// {0 0} false
	// {0 0} false
	// {40 0} true
}
