package game

import (
	"time"

	"github.com/earshot-go/earshot/clientutils"
)

// The two messages.
type (
	// Input travels from the client to the server.
	Input = clientutils.SequencedInput[Move]
	// Update travels from the server to the client.
	Update = clientutils.AuthoritativeUpdate[Body]
)

// Config holds the surprises that a server can spring on its client.
type Config struct {
	ShoveAt           time.Duration // when to push the body back; zero for never
	UplinkLossPercent float64
}

// Server owns the true body of one player, who is 60 ms away.
type Server struct {
	up      *clientutils.Link[Input]
	down    *clientutils.Link[Update]
	ticker  *clientutils.FixedTimestep
	tracker clientutils.InputTracker[string]
	queue   []Input
	body    Body
	clock   time.Duration
	shoveAt time.Duration
}

const player = "player"

// NewServer returns a server at time zero.
func NewServer(cfg Config) *Server {
	const latency = 60 * time.Millisecond
	rng := clientutils.NewRand(7)
	return &Server{
		up:      clientutils.NewLink[Input](clientutils.LinkConfig{Latency: latency, LossPercent: cfg.UplinkLossPercent}, rng),
		down:    clientutils.NewLink[Update](clientutils.LinkConfig{Latency: latency}, rng),
		ticker:  clientutils.NewFixedTimestep(clientutils.TimestepConfig{Step: StepTime}),
		shoveAt: cfg.ShoveAt,
	}
}

// Send starts an input on its way to the server.
func (s *Server) Send(seq uint64, move Move, now time.Duration) {
	s.up.Send(Input{Seq: seq, Input: move}, now)
}

// Frame runs the server for the frame that ends at now, and returns the updates
// that reach the client in it.
func (s *Server) Frame(now time.Duration) []Update {
	s.queue = s.up.AppendDue(s.queue, now)
	for range s.ticker.Advance(FrameTime) {
		s.down.Send(s.step(), now)
	}
	return s.down.AppendDue(nil, now)
}

// step applies at most one input and reports the result.
func (s *Server) step() Update {
	s.clock += StepTime
	if s.clock == s.shoveAt {
		s.body.X -= 2
	}
	if len(s.queue) > 0 {
		if next := s.queue[0]; s.tracker.Record(player, next.Seq) {
			Step(&s.body, next.Input)
		}
		s.queue = s.queue[1:]
	}
	ack, _ := s.tracker.Last(player)
	return Update{State: s.body, Ack: ack, Time: s.clock}
}
