package replicate

import (
	"time"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/view"
	"github.com/earshot-go/earshot/wire"
)

// outcome says what came of asking for a packet.
type outcome uint8

const (
	sentPacket outcome = iota
	sentProbe
	alreadyServed
	nothingNew
	savingBudget
	windowFull
	notDue
	congested
)

func (o outcome) String() string {
	return [...]string{"packet", "probe", "already served", "nothing new", "saving its budget", "window full", "not due", "congested"}[o]
}

// AppendPacket appends this tick's packet for the viewer to dst. It appends
// nothing, and there is nothing to send, if the viewer has no news, is keeping to
// its budget, its send rate or its path, is waiting for a silent client, or has
// already been served this tick. The only error is [ErrNoViewer].
func (v *Viewer) AppendPacket(dst []byte) ([]byte, error) {
	s := v.server
	if s == nil {
		return dst, ErrNoViewer
	}
	scratch := s.views.Acquire()
	defer s.views.Release(scratch)
	return v.serve(dst, scratch), nil
}

func (v *Viewer) serve(dst []byte, scratch *view.Scratch) []byte {
	s := v.server
	if v.served == s.world.Tick() {
		v.outcome = alreadyServed
		return dst
	}
	c := composer{viewer: v, scratch: scratch, tick: s.world.Tick(), now: s.clock.Now()}
	c.advance()
	if !v.pacer.Cadence.Due() && v.pacer.Cadence.Given() {
		v.outcome = notDue
		return dst
	}
	c.out.Reset(dst)
	c.gather()
	v.outcome = c.write()
	if s.onPacket != nil {
		s.onPacket(v, scratch)
	}
	v.view.Finish(scratch)
	if v.outcome > sentProbe {
		return dst
	}
	v.pacer.Cadence.Sent()
	v.charge(codec.Written(&c.out), c.now)
	return c.out.Bytes()
}

// charge accounts for a packet of the given size.
func (v *Viewer) charge(size codec.Bits, now time.Duration) {
	cost := v.pacer.Spend(size, now)
	v.stream.Charge(cost, &v.path, now)
	v.packets, v.bits = v.packets+1, v.bits+uint64(cost)
}

// composer builds one packet. It alone drives the view, the messages and the
// pacer, none of which calls another.
type composer struct {
	viewer  *Viewer
	scratch *view.Scratch
	tick    schema.Tick
	now     time.Duration
	room    codec.Bits // the most that the packet may take
	out     wire.Writer
}

// advance does what every tick needs, whether or not it may send.
func (c *composer) advance() {
	v := c.viewer
	v.served = c.tick
	v.path.AdvanceTo(c.now)
	v.pacer.Cadence.AdvanceTo(uint64(c.tick), v.path.StandingTrip())
	v.inputs.AdvanceTo(c.tick)
}

// gather brings everything that may have news up to this tick.
func (c *composer) gather() {
	v := c.viewer
	v.view.Update(c.scratch)
	v.outbox.Prepare(c.tick, &v.view)
	v.view.Collect(c.scratch, v.path.Loss(), !v.overBudget)
	v.view.UpdateCrowd(c.scratch, (v.maxRoom()-codec.MaxFrameBits)/2)
}

// write writes whatever packet may go.
func (c *composer) write() outcome {
	v := c.viewer
	if !v.pacer.Cadence.Due() {
		v.view.Postpone(c.scratch)
		return notDue
	}
	allowance := v.path.Allowance(c.now)
	c.room = v.pacer.Accrue(allowance, c.now)
	switch {
	case !v.stream.CarriesNews():
		return c.probe()
	case allowance.Blocked:
		v.view.Postpone(c.scratch)
		return congested
	}
	return c.compose()
}

// compose writes the next packet, if one is due.
func (c *composer) compose() outcome {
	v, batch := c.viewer, &c.scratch.Batch
	messages := c.measureMessages()
	news := !batch.Empty() || messages.First > 0 || v.inputs.HasNews()
	if !news && !v.stream.WantsPacket(c.now, v.server.cfg.KeepAlive) {
		return nothingNew
	}
	header := v.stream.Header(c.tick)
	header.Write(&c.out)
	v.inputs.Status().Write(&c.out)

	frame, hadRuns := codec.Written(&c.out)+codec.TailBits, !v.overBudget
	v.overBudget = frame+batch.Bits()+messages.Total > c.room
	if v.overBudget {
		if hadRuns {
			v.view.Collect(c.scratch, v.path.Loss(), false)
		}
		first := v.turns.claim(c.rank(), messages.First, frame+codec.ShortListBits, v.maxRoom())
		if size := max(first.size, v.pacer.Worthwhile()); size > c.room {
			v.view.Postpone(c.scratch)
			return c.saveFor(size)
		}
		v.view.Keep(c.scratch, c.room-frame-first.reserve(messages.Total, frame, c.room), first.updates)
	}

	batch.Write(&c.out)
	v.view.Sent(c.scratch) // so that events may name what it has brought
	anyMessage := c.sendMessages()
	if v.overBudget {
		v.turns.pass()
	}
	v.inputs.Sent(v.stream.Next())
	v.stream.Sent(c.tick, c.now, news || anyMessage)
	if v.stream.Reliable() {
		v.settle()
	}
	return sentPacket
}

func (c *composer) rank() (top candidates) {
	top.followed, top.best = c.viewer.view.Rank(c.scratch)
	return top
}

func (c *composer) saveFor(size codec.Bits) outcome {
	c.viewer.pacer.SaveFor(size)
	return savingBudget
}

// probe writes the empty packet that fills the window, or repeats it bit for bit.
func (c *composer) probe() outcome {
	v := c.viewer
	v.view.Postpone(c.scratch)
	if !v.stream.WantsProbe(c.tick, c.now) {
		return windowFull
	}
	header := v.stream.Header(c.tick)
	header.Write(&c.out)
	codec.WriteEmpty(&c.out)
	if size := codec.Written(&c.out); size > c.room {
		return c.saveFor(size)
	}
	v.stream.Sent(c.tick, c.now, false)
	return sentProbe
}

// measureMessages measures the events and crowd that are ready, up to a packetful.
func (c *composer) measureMessages() (d conn.Demand) {
	v := c.viewer
	for _, from := range v.turns.sources() {
		if from != crowdSource {
			v.outbox.Measure(&d, conn.Queue(from), c.room, &v.view)
		} else if v.view.Crowd.Delivery.Due() {
			d.Add(v.view.Crowd.Bits())
		}
	}
	return d
}

// sendMessages ends the packet with the events and crowd that fit, and reports
// whether there were any.
func (c *composer) sendMessages() bool {
	v, w := c.viewer, &c.out
	crowd, withCrowd := &v.view.Crowd, false
	start, limit := codec.Written(w), c.room-codec.EndBits
	for _, from := range v.turns.sources() {
		if from != crowdSource {
			v.outbox.Send(w, v.stream.Next(), conn.Queue(from), limit, &v.view)
		} else if crowd.Delivery.Due() && codec.Written(w)+crowd.Bits() <= limit {
			withCrowd, limit = true, limit-crowd.Bits()
			crowd.Delivery.Sent(v.stream.Next())
		}
	}
	withEvents := codec.Written(w) > start
	codec.EndEvents(w)
	codec.WriteCrowd(w, withCrowd, crowd.Summaries())
	return withEvents || withCrowd
}
