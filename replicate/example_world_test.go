package replicate_test

import (
	"fmt"
	"slices"
	"sync"

	"github.com/earshot-go/earshot/replicate"
)

// robotWorld returns a server of robots, and a client that looks from the origin.
func robotWorld(cfg replicate.Config) (*replicate.Server, *replicate.Kind[Robot], Ends) {
	schema := replicate.NewSchema()
	robots := defineRobots(schema)
	cfg.Format = 2
	server := orPanic(replicate.NewServer(schema, cfg))
	return server, robots, lookFromOrigin(server, schema, replicate.ViewerConfig{})
}

// A quest's marker exists for one player alone.
func ExampleServer_SetOwnerOnly() {
	server, robots, c := robotWorld(replicate.Config{})
	marker := orPanic(robots.Spawn(server, Robot{X: 5}))
	panicOn(server.SetOwner(marker, c.Viewer))
	panicOn(server.SetOwnerOnly(marker, true))
	runTicks(server, c, 2)
	fmt.Println("as its owner:", c.Replica.Len())

	panicOn(server.SetOwner(marker, nil))
	runTicks(server, c, 2)
	fmt.Println("as anyone else:", c.Replica.Len())
	// Output:
	// as its owner: 1
	// as anyone else: 0
}

// A player enters a dungeon that has the same coordinates as the town.
func ExampleServer_SetSpace() {
	server, robots, c := robotWorld(replicate.Config{})
	player, guard := orPanic(robots.Spawn(server, Robot{})), orPanic(robots.Spawn(server, Robot{X: 3}))
	panicOn(c.Viewer.Follow(player))
	show := func(where string) {
		runTicks(server, c, 2)
		fmt.Println(where, "sees the guard:", c.Viewer.Sees(guard))
	}

	const dungeon replicate.Space = 7
	panicOn(server.SetSpace(guard, dungeon))
	show("the town")
	panicOn(server.SetSpace(player, dungeon))
	show("the dungeon")
	// Output:
	// the town sees the guard: false
	// the dungeon sees the guard: true
}

// A tag lets Veto decide without a map of the game's.
func ExampleServer_SetTag() {
	const cloaked = 1
	var server *replicate.Server
	cfg := replicate.Config{
		Veto: func(_ *replicate.Viewer, key replicate.Key) bool { return server.Tag(key) == cloaked },
	}
	server, robots, c := robotWorld(cfg)
	orPanic(robots.Spawn(server, Robot{X: 1, Health: 90}))
	orPanic(robots.Spawn(server, Robot{X: 2, Health: 10}))

	for key, robot := range robots.Living(server) {
		if robot.Health < 20 {
			panicOn(server.SetTag(key, cloaked))
		}
	}

	runTicks(server, c, 2)
	for _, robot := range robots.All(c.Replica) {
		fmt.Println("sees the robot at", robot.X)
	}
	// Output: sees the robot at 1
}

// Each goroutine has a setter of its own, and entities of its own.
func ExampleSetter() {
	server, robots, c := robotWorld(replicate.Config{})
	var keys []replicate.Key
	for range 6 {
		keys = append(keys, orPanic(robots.Spawn(server, Robot{})))
	}
	shares := slices.Collect(slices.Chunk(keys, 3))
	setters := []*replicate.Setter{server.NewSetter(), server.NewSetter()}

	var done sync.WaitGroup
	for i, setter := range setters {
		done.Go(func() {
			for _, key := range shares[i] {
				robot, _ := robots.Value(server, key)
				robot.X++
				panicOn(robots.SetWith(setter, key, robot))
			}
		})
	}
	done.Wait()

	runTicks(server, c, 2)
	var all []float32
	for _, robot := range robots.All(c.Replica) {
		all = append(all, robot.X)
	}
	fmt.Println(all)
	// Output: [1 1 1 1 1 1]
}

// What is far away is sent less often, though the budget has room for it.
func ExampleKind_SetFarRate() {
	server, robots, c := robotWorld(replicate.Config{Radius: 100})
	near, far := orPanic(robots.Spawn(server, Robot{X: 10})), orPanic(robots.Spawn(server, Robot{X: 99.9}))
	panicOn(robots.SetFarRate(server, 30, 5))
	runTicks(server, c, 10)

	updates := map[replicate.Key]int{}
	panicOn(robots.On(c.Replica, replicate.Handlers[Robot]{Change: func(key replicate.Key, _ Robot) { updates[key]++ }}))
	for tick := range 30 {
		z := float32(1+tick) / 10
		panicOn(robots.Set(server, near, Robot{X: 10, Z: z}))
		panicOn(robots.Set(server, far, Robot{X: 99.9, Z: z}))
		runTicks(server, c, 1)
	}
	fmt.Println("updates in a second:", updates[near], "near and", updates[far], "far")
	// Output: updates in a second: 30 near and 5 far
}
