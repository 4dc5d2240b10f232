// Package compose is the server's end of one client's stream. A [Sender] puts each
// packet together from its view, its messages and its inputs, within what its pacer
// allows, and takes each acknowledgement apart again. Those never call each other.
package compose

import (
	"cmp"
	"errors"
	"time"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/congestion"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/message"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/view"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// Shared is what all of a server's senders have in common.
type Shared struct {
	World      *world.World
	Views      *view.Shared
	Catalog    *schema.Catalog
	Clock      conn.Clock
	Inputs     conn.InputConfig
	Greeting   codec.Greeting // less what differs between streams
	KeepAlive  time.Duration
	TickRate   float64
	EventLimit int
	Sessions   *message.Config // nil until a viewer has format 2
	Format     int             // the server's own
	Observers  []*Observer

	// OnPacket, if not nil, lets tests look into each decision.
	OnPacket func(*Sender, *view.Scratch)
}

// Transport describes how a viewer's packets travel.
type Transport struct {
	PacketLimit, Overhead int
	Reliable              bool
	NoCongestionControl   bool
}

// Sender is the server's end of one stream.
type Sender struct {
	View    view.View
	Stream  conn.Stream
	Path    conn.Path
	Pacer   conn.Pacer
	Inputs  conn.InputQueue
	Outbox  conn.Outbox     // in format 1
	Session *message.Server // in format 2; otherwise nil
	Tap     Tap             // or nil

	shared    *Shared
	format    int
	transport Transport
	session   uint32     // the epoch with which it began
	minRoom   codec.Bits // see MinRoom

	overBudget bool // the last packet's news did not all fit
	turns      turns
	bulkCredit codec.Bits  // what bulk is owed of its quarter
	served     schema.Tick // of the last call for a packet
	outcome    Outcome     // of that call

	packets, bits, expired uint64 // expired counts those of earlier sessions
}

// Init prepares a sender where it lies. Start must follow.
func (s *Sender) Init(shared *Shared, format int, t Transport, cfg view.Config) {
	*s = Sender{shared: shared, format: format, Outbox: conn.NewOutbox(shared.Catalog, shared.EventLimit), Inputs: conn.NewInputQueue(&shared.Inputs)}
	s.minRoom, _ = MinRoom(shared.Catalog, format)
	cfg.Stream = &s.Stream
	s.View = shared.Views.New(cfg)
	s.SetTransport(t)
}

// SetTransport forgets the path, the budget and the send rate. A new stream must follow.
func (s *Sender) SetTransport(t Transport) {
	s.transport = t
	s.Path = s.Path.Renewed(congestion.Config{Interval: s.shared.Greeting.Interval, Packet: int64(codec.BitsIn(t.PacketLimit)), Off: t.NoCongestionControl})
	pacing := conn.PacerConfig{TickRate: s.shared.TickRate, PacketLimit: t.PacketLimit, Overhead: t.Overhead}
	if s.format == format2.Version {
		pacing.Window = motionWindow
	}
	s.Pacer = s.Pacer.Renewed(pacing)
}

// motionWindow is how many packets may be in flight in format 2. Baselines B and C are
// over a quarter older than A, and an update costs double once they leave the window.
const motionWindow = codec.Window * 3 / 4

// Format returns the format of the packets.
func (s *Sender) Format() int { return s.format }

// Start begins a stream for a client that has nothing, and drops what was queued.
func (s *Sender) Start(epoch uint32) {
	old := s.Session
	if s.Tap != nil {
		s.Tap.Restarting(false)
	}
	if s.format == format2.Version {
		s.Session, s.session = message.NewServer(s.shared.Sessions, s.View.ForMessages()), epoch
		s.View.UseSession(s.Session)
	}
	s.beginStream(epoch)
	if old != nil {
		s.expired += old.Expired()
		old.Close() // last, since it may call the game
	}
}

// Resume begins a stream, in which the entities start afresh and the session carries on.
func (s *Sender) Resume(epoch uint32) {
	if s.Tap != nil {
		s.Tap.Restarting(s.Session != nil)
	}
	s.beginStream(epoch)
}

func (s *Sender) beginStream(epoch uint32) {
	g := s.shared.Greeting
	g.Format, g.Epoch, g.Session = s.format, epoch, s.session
	g.History, g.PacketBytes = s.View.History(), s.Pacer.PacketSize().Bytes()
	s.Stream.Start(g, s.transport.Reliable)
	s.Path.Restart()
	s.View.Reset()
	s.Inputs.Reset()
	s.Outbox.Reset()
	s.outcome = AlreadyServed // so that no further packet comes before a greeting
}

// Sent counts the packets so far, and their cost in bits.
func (s *Sender) Sent() (packets, bits uint64) { return s.packets, s.bits }

// Events counts those that are queued, and the unreliable ones that have expired.
func (s *Sender) Events() (queued int, expired uint64) {
	if s.Session == nil {
		return s.Outbox.Len(), s.Outbox.Expired()
	}
	return s.Session.Queued(), s.expired + s.Session.Expired()
}

// Needs returns the size of the largest packet that the sender may have to send.
func (s *Sender) Needs() codec.Bits {
	event := s.Outbox.Largest()
	if s.Session != nil {
		event = s.Session.Largest()
	}
	return max(s.minRoom, FrameBits(s.format)+max(event, s.View.Crowd.Bits()))
}

// Receive takes a packet from the client, or refuses it and changes nothing.
func (s *Sender) Receive(packet []byte, arrived time.Duration, timed bool) error {
	if format := codec.VersionOf(packet); format != s.format && (format == 1 || format == format2.Version) {
		return errs.ErrStale // the replica has yet to hear of this stream
	}
	var r codec.Reader
	r.Reset(packet)
	a, err := s.Stream.ReadAck(&r)
	if !errors.Is(err, errs.ErrStale) { // an earlier stream may have had larger packets
		err = cmp.Or(codec.CheckSize(packet, s.Pacer.PacketSize().Bytes()), err)
	}
	if err != nil {
		return err
	}
	s.Inputs.Read(&r, a.Newest, s.Stream.TickOf(a.Newest))
	if s.Session != nil {
		s.Session.Read(&r)
	}
	if err := r.Finish(); err != nil {
		return err
	}

	tick := s.shared.World.Tick()
	s.Inputs.Accept(tick+1, s.Path.RoundTrip(), s.shared.Clock.Now())
	if s.Session != nil {
		s.Session.Accept()
	}
	a.Arrived, a.Timed = arrived, timed
	baseMoved := s.Stream.Acknowledge(a, &s.Path, tick)
	if baseMoved {
		s.settle()
	}
	switch {
	case s.Tap == nil:
	case s.Session == nil:
		s.Tap.Received(nil)
	default:
		s.Tap.Received(s.Session.Report())
	}
	return nil
}

// settle finishes with, or queues again, whatever was in packets up to the base.
func (s *Sender) settle() {
	s.Outbox.Settle(&s.Stream)
	s.Inputs.Settle(&s.Stream)
	s.View.Crowd.Delivery.Settle(&s.Stream)
}

// Event is one event, in each form that a sender may need. Either may be nil.
type Event struct {
	First  *conn.Message
	Second *message.Draft
}

// Need returns the size of a packet that the event needs in a format. A reliable
// event in format 2 goes in fragments, and needs none of its own.
func (e Event) Need(c *schema.Catalog, format int) codec.Bits {
	switch {
	case format != format2.Version:
		return codec.MaxFrameBits + e.First.MaxBits(c)
	case c.Events[e.Second.Head.Kind].Reliable:
		return 0
	}
	return format2.MaxFrameBits + message.UnreliableBits(e.Second)
}

// SendEvent queues a copy of an event.
func (s *Sender) SendEvent(e Event) error {
	switch {
	case e.Need(s.shared.Catalog, s.format) > s.Pacer.MaxRoom():
		return errs.ErrTooLarge
	case s.Session != nil:
		return s.Session.SendEvent(e.Second)
	}
	return s.Outbox.Push(e.First)
}
