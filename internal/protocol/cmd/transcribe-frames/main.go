// Transcribe-frames writes what the Go replica's clock, budget and prediction do, frame by
// frame, in seeded games over bad links. A client in another language repeats the rules
// in game.go, and compares. The format leaves these choices to the client, so the
// transcripts of docs/protocol.md do not cover them.
//
//	transcribe-frames [-games N] [-seed N] >FILE
//
// A line indented by two spaces is a result of the last unindented one. Keys are numbers.
// Compare the values of numbers, and not their text.
//
//	new HEX BUDGET DELAY MAXINPUTS  a client of that schema; DELAY is in nanoseconds, and smoothing takes 100 ms
//	down HEX MS                     apply a packet that arrived then
//	advance NANOSECONDS             gives "instant TICK" last
//	send PUSH FIRE JUMP             predict an input
//	upload SIZE                     send a file of zeros
//	up MS                           gives the acknowledgement
//	draw ALPHA                      gives "KEY X HEADING TOWS SHELLS" for each walker, cart and shot,
//	                                and "stats RECONCILED CORRECTIONS PENDING"
//
// A down or an advance may give "settled PROVISIONAL KEY" for a spawn, and "bang TICK SHOT"
// for an event that is drawn.
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
)

func main() {
	games := flag.Int("games", 12, "how many games of 15 seconds are played")
	seed := flag.Uint64("seed", 1, "which games are played")
	flag.Parse()
	out := bufio.NewWriter(os.Stdout)
	var err error
	for game := 0; game < *games && err == nil; game++ {
		err = play(out, game, *seed)
	}
	if err = errors.Join(err, out.Flush()); err != nil {
		fmt.Fprintln(os.Stderr, "transcribe-frames:", err)
		os.Exit(1)
	}
}

var links = []clientutils.LinkConfig{
	{Latency: 40 * time.Millisecond},
	{Latency: 80 * time.Millisecond, Jitter: 60 * time.Millisecond, Reorder: true, LossPercent: 15, DuplicatePercent: 5},
	{Latency: 20 * time.Millisecond, OutageEvery: 4 * time.Second, OutageLength: 1500 * time.Millisecond},
	{Jitter: 10 * time.Millisecond, StallEvery: 3 * time.Second, StallLength: 500 * time.Millisecond},
}

// match is one game. The server's ticks and the client's frames keep their own times.
type match struct {
	rng       *rand.Rand
	server    *server
	client    *client
	down, up  *clientutils.Link[[]byte]
	interval  time.Duration
	lastFrame time.Duration
	owed      time.Duration // to the client's ticks
	push      float32
}

func play(out io.Writer, game int, seed uint64) (err error) {
	const length = 15 * time.Second
	rng, link := rand.New(rand.NewPCG(seed, uint64(game))), links[game%len(links)]
	tickRate := []float64{30, 60, 20}[game%3]
	m := match{
		rng: rng, interval: time.Duration(float64(time.Second) / tickRate),
		down: clientutils.NewByteLink(link, clientutils.NewRand(rng.Uint64())), up: clientutils.NewByteLink(link, clientutils.NewRand(rng.Uint64())),
	}
	if m.server, err = newServer(tickRate, replicate.ViewerConfig{SendRate: []float64{0, 0, 0, 4, 10}[game%5]}, rng); err != nil {
		return err
	}
	cfg := replicate.ReplicaConfig{Budget: []int{128_000, 12_000, 2_000}[rng.IntN(3)], RenderDelay: []time.Duration{0, 0, 0, 90 * time.Millisecond}[rng.IntN(4)]}
	if m.client, err = newClient(out, cfg, []int{256, 12}[rng.IntN(2)]); err != nil {
		return err
	}
	for tick, frame := m.interval, time.Duration(0); frame < length && err == nil; {
		if tick <= frame {
			err = m.tick(tick)
			tick += m.interval
			if tick > length/2 && tick < length*3/4 && game%2 == 0 {
				tick += m.interval / 3 // the server cannot keep up
			}
			continue
		}
		err = m.frame(frame)
		frame += 10*time.Millisecond + time.Duration(rng.Int64N(int64(15*time.Millisecond)))
		if rng.IntN(200) == 0 {
			frame += 400 * time.Millisecond
		}
	}
	return err
}

func (m *match) tick(now time.Duration) error {
	for _, ack := range m.up.AppendDue(nil, now) {
		if err := m.server.viewer.ReceiveAt(ack, now); err != nil && !errors.Is(err, replicate.ErrStale) {
			return err
		}
	}
	err := m.server.tick(now)
	m.server.world.Serve(1, func(_ *replicate.Viewer, packet []byte) { m.down.Send(packet, now) })
	return err
}

func (m *match) frame(now time.Duration) error {
	for _, packet := range m.down.AppendDue(nil, now) {
		if err := m.client.down(packet, now); err != nil {
			return err
		}
	}
	m.client.advance(now - m.lastFrame)
	for m.owed, m.lastFrame = m.owed+now-m.lastFrame, now; m.owed >= m.interval; m.owed -= m.interval {
		if m.rng.IntN(10) == 0 {
			m.push = 2*m.rng.Float32() - 1
		}
		m.client.send(move{Push: m.push, Fire: m.rng.IntN(8) == 0, Jump: m.rng.IntN(100) == 0})
		if m.rng.IntN(100) == 0 {
			m.client.upload(m.rng.IntN(4096))
		}
		if ack := m.client.up(now); len(ack) > 0 {
			m.up.Send(ack, now)
		}
	}
	m.client.draw(float32(m.owed) / float32(m.interval))
	return nil
}
