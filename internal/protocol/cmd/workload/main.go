// Workload writes the packets on which the Go, TypeScript and C# clients are timed, as
// lines of "down HEX". BenchmarkApplyAndDraw is Go's part.
//
// The client follows one of 300 players who run, turn and jump at 60 Hz, over a round trip
// of 100 ms. After the first 200 packets, which are for warming up, each of the other 2,000
// updates all 300. One operation applies a packet, advances the clock by a tick, and draws
// every field of every player.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"time"

	"github.com/earshot-go/earshot/replicate"
)

const (
	population    = 300
	warmUp, timed = 200, 2000 // packets
	tickRate      = 60
	interval      = time.Second / tickRate
	roundTrip     = 6 // ticks
)

type player struct {
	X, Y, Z, Yaw float32
	Health       int
	Name         string
}

type controls struct{ Turn float32 }

var (
	schema  = replicate.NewSchema()
	players = replicate.Define(schema, "player",
		replicate.Float("x", func(p *player) *float32 { return &p.X }, -512, 512, 0.01).Axis(replicate.X),
		replicate.Float("y", func(p *player) *float32 { return &p.Y }, 0, 64, 0.01).Axis(replicate.Y),
		replicate.Float("z", func(p *player) *float32 { return &p.Z }, -512, 512, 0.01).Axis(replicate.Z),
		replicate.Angle("yaw", func(p *player) *float32 { return &p.Yaw }, 12),
		replicate.Int("health", func(p *player) *int { return &p.Health }, 0, 100),
		replicate.String("name", func(p *player) *string { return &p.Name }, 16))
	// The input is not timed. It lets a client's tests predict on these packets.
	_ = replicate.DefineInput(schema, "controls", replicate.Float("turn", func(c *controls) *float32 { return &c.Turn }, -1, 1, 0.01))
)

func main() {
	packets, err := record()
	out := bufio.NewWriter(os.Stdout)
	for _, packet := range packets {
		_, _ = fmt.Fprintf(out, "down %x\n", packet) // the flush reports it
	}
	if err = errors.Join(err, out.Flush()); err != nil {
		fmt.Fprintln(os.Stderr, "workload:", err)
		os.Exit(1)
	}
}

// runner is a player, and how it is moving.
type runner struct {
	player
	key        replicate.Key
	turn, rise float32 // in each tick
}

func (r *runner) move(rng *rand.Rand) {
	const stride, gravity = 5.0 / tickRate, 20.0 / tickRate / tickRate
	if rng.IntN(30) == 0 {
		r.turn = (rng.Float32() - 0.5) / 10
	}
	if r.Y == 0 && rng.IntN(120) == 0 {
		r.rise = 7.0 / tickRate
	}
	if rng.IntN(200) == 0 {
		r.Health = rng.IntN(101)
	}
	r.Yaw += r.turn
	sin, cos := math.Sincos(float64(r.Yaw))
	r.X, r.Y, r.Z = r.X+stride*float32(cos), max(r.Y+r.rise, 0), r.Z+stride*float32(sin)
	r.rise -= gravity
}

func populate(server *replicate.Server, rng *rand.Rand) (runners []runner, err error) {
	for i := 0; i < population && err == nil; i++ {
		r := runner{player: player{X: 100 * rng.Float32(), Z: 100 * rng.Float32(), Yaw: 6 * rng.Float32(), Health: 100, Name: fmt.Sprint("player ", i)}}
		if r.key, err = players.Spawn(server, r.player); err == nil {
			runners, err = append(runners, r), server.SetAlwaysRelevant(r.key, true)
		}
	}
	return runners, err
}

func record() (packets [][]byte, err error) {
	rng := rand.New(rand.NewPCG(1, 1))
	server, err := replicate.NewServer(schema, replicate.Config{Format: 2, TickRate: tickRate, PacketLimit: 16_000})
	if err != nil {
		return nil, err
	}
	viewer, viewerErr := server.AddViewer(replicate.ViewerConfig{})
	replica, replicaErr := replicate.NewReplica(schema, replicate.ReplicaConfig{})
	runners, err := populate(server, rng)
	if err = errors.Join(err, viewerErr, replicaErr); err != nil {
		return nil, err
	}
	err = viewer.Follow(runners[0].key)
	var acks [roundTrip][]byte
	for tick := 0; len(packets) < warmUp+timed && err == nil; tick++ {
		if ack := acks[tick%roundTrip]; len(ack) > 0 {
			err = viewer.Receive(ack)
		}
		for i := range runners {
			runners[i].move(rng)
			err = errors.Join(err, players.Set(server, runners[i].key, runners[i].player))
		}
		server.Tick(time.Duration(tick) * interval)
		server.Serve(1, func(_ *replicate.Viewer, packet []byte) {
			packets, err = append(packets, append([]byte(nil), packet...)), errors.Join(err, replica.Apply(packet))
		})
		acks[tick%roundTrip] = replica.AppendAck(nil)
	}
	return packets, err
}
