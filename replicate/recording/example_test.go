package recording_test

import (
	"bytes"
	"fmt"
	"time"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/recording"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// race is a server whose one runner goes a metre a tick, and a client that follows it.
type race struct {
	schema  *replicate.Schema
	runners *replicate.Kind[runner]
	server  *replicate.Server
	viewer  *replicate.Viewer
	client  *replicate.Replica
	key     replicate.Key
}

type runner struct{ X, Z float32 }

func newRace() *race {
	r := &race{schema: replicate.NewSchema()}
	r.runners = replicate.Define(r.schema, "runner",
		replicate.Float("x", func(r *runner) *float32 { return &r.X }, 0, 1000, 0.25).Axis(replicate.X),
		replicate.Float("z", func(r *runner) *float32 { return &r.Z }, 0, 1000, 0.25).Axis(replicate.Z))
	r.server = must(replicate.NewServer(r.schema, replicate.Config{TickRate: 20}))
	r.viewer = must(r.server.AddViewer(replicate.ViewerConfig{}))
	r.client = must(replicate.NewReplica(r.schema, replicate.ReplicaConfig{}))
	r.key = must(r.runners.Spawn(r.server, runner{}))
	check(r.viewer.Follow(r.key))
	return r
}

func (r *race) run(ticks int) {
	for tick := 1; tick <= ticks; tick++ {
		check(r.runners.Set(r.server, r.key, runner{X: float32(tick)}))
		r.server.Tick(time.Duration(tick) * time.Second / 20)
		check(r.client.Apply(must(r.viewer.AppendPacket(nil))))
		check(r.viewer.Receive(r.client.AppendAck(nil)))
	}
}

func Example() {
	game, file := newRace(), new(bytes.Buffer)
	viewer := game.viewer

	tap, err := recording.TapViewer(viewer) // straight after AddViewer
	check(err)
	recorder, err := tap.Record(file, recording.Config{})
	check(err)

	game.run(100)

	tap.Close()
	check(recorder.Wait()) // and then close the file

	source, size := bytes.NewReader(file.Bytes()), int64(file.Len())
	replica := must(replicate.NewReplica(game.schema, replicate.ReplicaConfig{}))
	dt := time.Second

	match, err := recording.Open(source, size) // any io.ReaderAt, such as an *os.File
	check(err)
	player, err := recording.NewPlayer(match, replica, recording.PlayerConfig{})
	check(err)
	first, last := match.Ticks()
	check(player.Seek((first + last) / 2))
	check(player.SetSpeed(0.5)) // 0 pauses
	check(player.Advance(dt))   // each frame, in place of Replica.Advance

	held, _ := game.runners.Get(replica, game.key)
	fmt.Println("tick", player.Tick(), "at", held.X)
	// Output: tick 60 at 60
}

func ExampleTap_Keep() {
	game := newRace()
	live, second := game.client, must(replicate.NewReplica(game.schema, replicate.ReplicaConfig{}))

	tap, err := recording.TapReplica(live)
	check(err)
	buffer, err := tap.Keep(3 * time.Second)
	check(err)

	game.run(200)

	clip, err := buffer.Clip() // when the player falls
	check(err)
	player, err := recording.NewPlayer(clip, second, recording.PlayerConfig{})
	check(err)

	_, fell := clip.Ticks()
	check(player.Seek(fell - uint64(3*time.Second/clip.TickInterval())))
	then, _ := game.runners.Get(second, game.key)
	now, _ := game.runners.Get(live, game.key)
	fmt.Println(then.X, now.X)
	// Output: 140 200
}

func ExampleTap_Measure() {
	game := newRace()
	tap := must(recording.TapViewer(game.viewer))

	meter, err := tap.Measure()
	check(err)

	game.run(100)

	for _, part := range meter.Table().Parts {
		if part.Name == "runner.x" {
			fmt.Println(part.Name, "is of", part.Of, "and under 8 bits a tick:", part.Bits < 800)
		}
	}
	// Output: runner.x is of runner and under 8 bits a tick: true
}
