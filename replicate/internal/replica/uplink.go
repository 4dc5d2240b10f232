package replica

import (
	"time"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/wire"
)

// uplink times and paces what a client sends in format 2.
type uplink struct {
	pacer conn.Pacer
	// now is the sum of the frames. For a game that has none, each acknowledgement is a tick.
	now       time.Duration
	hasFrames bool

	arrivedAt time.Duration // of the newest packet, on the game's clock
	timed     bool          // that is known
}

func (u *uplink) start(g *codec.Greeting, budget codec.Bits) {
	*u = uplink{pacer: conn.NewPacer(conn.PacerConfig{TickRate: float64(time.Second) / float64(g.Interval), PacketLimit: g.PacketBytes})}
	u.pacer.SetBudget(budget)
}

func (u *uplink) advance(dt time.Duration) {
	u.now, u.hasFrames = u.now+min(max(dt, 0), time.Hour), true
}

// SendInput queues an input, and returns its number. There must be a stream.
func (p *Replica) SendInput(state []uint32) uint64 {
	return p.inputs.Push(state, p.clock.ServerTick(p.Newest()), p.Instant())
}

// AppendAck appends the client's packet, if there is a stream. With timed, now is on
// the clock of the packets' arrivals.
func (p *Replica) AppendAck(dst []byte, now time.Duration, timed bool) []byte {
	if !p.Connected() || p.session != nil && p.session.Err() != nil {
		return dst
	}
	var arrival format2.Arrival
	if timed && p.uplink.timed {
		arrival = format2.NewArrival(p.uplink.arrivedAt, now)
	}
	var w wire.Writer
	w.Reset(dst)
	p.stream.WriteAck(&w, arrival)
	if limit := codec.BitsIn(p.Newest().PacketBytes); p.session == nil {
		p.inputs.Write(&w, p.Newest(), limit)
	} else {
		p.writeInputsAndMessages(&w, limit-1)
	}
	return w.Bytes()
}

// writeInputsAndMessages always sends the inputs, and any report. Fragments get what
// those leave of the budget.
func (p *Replica) writeInputsAndMessages(w *wire.Writer, limit codec.Bits) {
	u, channel := &p.uplink, p.session.Channel()
	if !u.hasFrames {
		u.now += p.Newest().Interval
	}
	wanted, forInputs := channel.Wanted(), limit-1
	if p.match != nil && p.match.Catalog.Input != nil {
		forInputs = min(forInputs, max(limit-wanted, codec.MaxAckBits(p.match.Catalog.Input)))
	}
	p.inputs.Write(w, p.Newest(), forInputs)
	before := codec.Written(w)
	room := u.pacer.AccrueBudget(u.now) - 1
	channel.WriteAll(w, min(max(room, before+channel.Overhead()), limit))
	format2.EndExtensions(w)
	u.pacer.Spend(codec.Written(w), u.now)
	if before+wanted > room {
		u.pacer.SaveFor(before + wanted + 1)
	}
}
