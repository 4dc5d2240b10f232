package conn

import (
	"slices"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/wire"
)

// stampSlack is how many ticks earlier than need be inputs may be stamped before
// the stamps are pulled back.
const stampSlack = 2

// InputSender is the client's half of the inputs.
type InputSender struct {
	layout *schema.Layout // or nil
	last   uint64         // the number of the last input
	stamp  int64          // and its tick
	status progress       // run <= received <= last
	// unconfirmed are the newest inputs after status.received, at most codec.MaxInputs.
	unconfirmed codec.Inputs
}

// NewInputSender returns a sender that has sent nothing.
func NewInputSender(l *schema.Layout) InputSender {
	s := InputSender{layout: l}
	if l != nil {
		s.unconfirmed = codec.Inputs{Stamps: make([]codec.Stamp, 0, codec.MaxInputs), States: make([]uint32, 0, codec.MaxInputs*l.Width)}
	}
	return s
}

// SetLayout is for a new stream, which may have another.
func (s *InputSender) SetLayout(l *schema.Layout) {
	last := s.last
	*s = NewInputSender(l)
	s.last = last
	s.Reset()
}

// Run returns the last input whose effect is in the newest packet's world.
func (s *InputSender) Run() uint64 { return s.status.run }

// Reset gives up on every input so far. The numbers run on.
func (s *InputSender) Reset() {
	s.status, s.stamp = progress{run: s.last, received: s.last}, 0
	s.unconfirmed.Clear()
}

// Push stamps an input and returns its number. Clock is the tick that a packet
// arriving now should carry. Stamps run one a tick, and break step only to avoid
// being late, or to give back a lead no longer needed.
func (s *InputSender) Push(state []uint32, clock int64, saw codec.Instant) uint64 {
	want := clock + int64(s.status.lead)
	switch next := s.stamp + 1; {
	case next < want || next > want+codec.Window:
		s.stamp = want
	case next <= want+stampSlack:
		s.stamp = next
	}
	s.last++
	s.keepNewest(codec.MaxInputs - 1)
	in := &s.unconfirmed
	in.Stamps = append(in.Stamps, codec.Stamp{Seq: s.last, Tick: s.stamp, Lead: s.stamp - clock, Saw: int64(saw.Tick * codec.InstantSteps), Packet: saw.Packet})
	in.States = append(in.States, state...)
	return s.last
}

func (s *InputSender) keepNewest(n uint64) {
	if in := &s.unconfirmed; uint64(len(in.Stamps)) > n {
		drop := len(in.Stamps) - int(n)
		in.Stamps, in.States = slices.Delete(in.Stamps, 0, drop), slices.Delete(in.States, 0, drop*s.layout.Width)
	}
}

// Write ends an acknowledgement of the packet at p, with the newest unconfirmed
// inputs that fit within limit.
func (s *InputSender) Write(w *wire.Writer, p *Position, limit codec.Bits) {
	start := w.Mark()
	for count := len(s.unconfirmed.Stamps); ; count /= 2 {
		w.Undo(start)
		s.unconfirmed.Write(w, s.layout, count, p.Seq, p.Tick)
		if count == 0 || codec.Written(w) <= limit {
			return
		}
	}
}

// Confirm takes a packet's status.
func (s *InputSender) Confirm(status codec.InputStatus) {
	behind := uint64(uint16(s.last) - status.Run)
	if !status.Present || behind > s.last || status.Backlog > behind {
		return // it is about the inputs of an earlier replica, or of long ago
	}
	run := s.last - behind
	s.status = progress{max(run, s.status.run), max(run+status.Backlog, s.status.received), status.Lead}
	s.keepNewest(s.last - s.status.received)
}
