// Package stream sends the yard to one client over a simulated link, by a [Recipe]
// or by [Replicate], and scores what the client decodes.
package stream

import (
	"fmt"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/examples/measurements/internal/yard"
	"github.com/earshot-go/earshot/wire"
)

// The link that every stream gets.
const (
	Budget    = 256_000 // bits a second
	Overhead  = 28      // bytes of UDP and IPv4 headers on each packet, inside the budget
	RoundTrip = 100 * time.Millisecond
)

// Protocol makes the two ends of a stream, which then exchange only bytes.
type Protocol interface {
	New() (Server, Client, error)
}

// Server is the sending end. Ticks count from one.
type Server interface {
	AppendPacket(dst []byte, tick int, world *World) ([]byte, error)
	Receive(ack []byte) error
}

// Client is the receiving end.
type Client interface {
	Apply(packet []byte) error
	AppendAck(dst []byte) []byte
	// Progress returns the tick of the newest packet, and the records read so far.
	Progress() (tick, records int)
	// Updated returns the tick of a body's newest state, or zero if there is none.
	Updated(id int) int
	Body(id int) Held
}

// Held is a client's copy of a body, as it was at Tick.
type Held struct {
	Position, Velocity yard.Vec
	Rotation           wire.Quat
	Tick               int
	PoseOnly           bool // the stream carries no velocity
}

// World is a run of the yard, with each body's record at each tick.
type World struct {
	Frames  []yard.Frame
	Records [][yard.Bodies]Record
}

// NewWorld quantises frames.
func NewWorld(frames []yard.Frame) *World {
	w := &World{Frames: frames, Records: make([][yard.Bodies]Record, len(frames))}
	for t := range frames {
		for i, b := range &frames[t] {
			if t > 0 && b == frames[t-1][i] {
				w.Records[t][i] = w.Records[t-1][i]
			} else {
				w.Records[t][i] = Quantize(b)
			}
		}
	}
	return w
}

func (w *World) at(tick int) (*yard.Frame, []Record) { return &w.Frames[tick-1], w.Records[tick-1][:] }

func timeOf(tick int) time.Duration { return time.Duration(tick) * time.Second / yard.TickRate }

// Run streams the world over a link that loses lossPercent of the packets each way.
// The score leaves out the ticks before the plough sets off, in which the client
// gets its first view.
func (w *World) Run(protocol Protocol, lossPercent float64) (Score, error) {
	server, client, err := protocol.New()
	if err != nil {
		return Score{}, err
	}
	link := clientutils.LinkConfig{Latency: RoundTrip / 2, LossPercent: lossPercent}
	down := clientutils.NewByteLink(link, clientutils.NewRand(0x9E3779B97F4A7C15))
	up := clientutils.NewByteLink(link, clientutils.NewRand(0x2545F4914F6CDD1D))
	var (
		buf []byte
		due [][]byte
	)
	score := scorer{world: w}
	for tick := 1; tick <= len(w.Frames); tick++ {
		now := timeOf(tick)
		due = up.AppendDue(due[:0], now)
		for _, ack := range due {
			if err := server.Receive(ack); err != nil {
				return Score{}, fmt.Errorf("tick %d: taking an acknowledgement: %w", tick, err)
			}
		}
		if buf, err = server.AppendPacket(buf[:0], tick, w); err != nil {
			return Score{}, fmt.Errorf("tick %d: building a packet: %w", tick, err)
		}
		if len(buf) > 0 {
			down.Send(buf, now)
		}
		score.sent(tick, len(buf))

		due = down.AppendDue(due[:0], now)
		for _, packet := range due {
			if err := client.Apply(packet); err != nil {
				return Score{}, fmt.Errorf("tick %d: applying a packet: %w", tick, err)
			}
		}
		if buf = client.AppendAck(buf[:0]); len(buf) > 0 {
			up.Send(buf, now)
		}
		if err := score.look(tick, client); err != nil {
			return Score{}, fmt.Errorf("tick %d: %w", tick, err)
		}
	}
	return score.result(), nil
}
