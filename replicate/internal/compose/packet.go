package compose

import (
	"time"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/replicate/internal/reliable"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/view"
	"github.com/earshot-go/earshot/wire"
)

// Outcome says what came of asking for a packet.
type Outcome uint8

// The outcomes. From AlreadyServed on, there is no packet.
const (
	SentPacket Outcome = iota
	SentProbe
	AlreadyServed
	NothingNew
	SavingBudget
	WindowFull
	NotDue
	Congested
)

func (o Outcome) String() string {
	return [...]string{"packet", "probe", "already served", "nothing new", "saving its budget", "window full", "not due", "congested"}[o]
}

// Outcome returns what came of the last call for a packet.
func (s *Sender) Outcome() Outcome { return s.outcome }

// Append appends this tick's numbered packet, if there is one.
func (s *Sender) Append(dst []byte, scratch *view.Scratch) []byte {
	if s.served == s.shared.World.Tick() {
		s.outcome = AlreadyServed
		return dst
	}
	c := composer{sender: s, scratch: scratch, tick: s.shared.World.Tick(), now: s.shared.Clock.Now()}
	c.advance()
	if !s.Pacer.Cadence.Due() && s.Pacer.Cadence.Given() {
		s.outcome = NotDue
		return dst
	}
	c.out.Reset(dst)
	c.gather()
	s.outcome = c.write()
	if s.shared.OnPacket != nil {
		s.shared.OnPacket(s, scratch)
	}
	s.View.Finish(scratch)
	if s.outcome > SentProbe {
		return dst
	}
	s.Pacer.Cadence.Sent()
	s.charge(codec.Written(&c.out), c.now)
	return s.sent(c.out.Bytes(), len(dst), false)
}

// sent shows any tap the packet that starts at from in buf, which it returns.
func (s *Sender) sent(buf []byte, from int, further bool) []byte {
	if s.Tap != nil {
		s.Tap.Sent(buf[from:], further)
	}
	return buf
}

// charge accounts for a packet of the given size.
func (s *Sender) charge(size codec.Bits, now time.Duration) {
	cost := s.Pacer.Spend(size, now)
	s.Stream.Charge(cost, &s.Path, now)
	s.packets, s.bits = s.packets+1, s.bits+uint64(cost)
}

// composer builds one packet.
type composer struct {
	sender  *Sender
	scratch *view.Scratch
	tick    schema.Tick
	now     time.Duration
	room    codec.Bits // the most that the packet may take
	out     wire.Writer
}

// advance does what every tick needs, whether or not it may send.
func (c *composer) advance() {
	s := c.sender
	s.served = c.tick
	s.Path.AdvanceTo(c.now)
	s.Pacer.Cadence.AdvanceTo(uint64(c.tick), s.Path.StandingTrip())
	s.Inputs.AdvanceTo(c.tick)
}

// gather brings everything that may have news up to this tick.
func (c *composer) gather() {
	s := c.sender
	s.View.Update(c.scratch)
	if s.Session != nil {
		s.Session.Prepare(c.tick)
		s.View.SetInline(minInline + min(max(s.Pacer.NominalRoom()/2-minInline, 0), s.Pacer.MaxRoom()-s.minRoom))
	} else {
		s.Outbox.Prepare(c.tick, &s.View)
	}
	s.View.Collect(c.scratch, s.Path.Loss(), !s.overBudget)
	s.View.UpdateCrowd(c.scratch, (s.Pacer.MaxRoom()-FrameBits(s.format))/2)
}

// write writes whatever packet may go.
func (c *composer) write() Outcome {
	s := c.sender
	if !s.Pacer.Cadence.Due() {
		s.View.Postpone(c.scratch)
		return NotDue
	}
	allowance := s.Path.Allowance(c.now)
	c.room = s.Pacer.Accrue(allowance, c.now)
	switch {
	case !s.Stream.CarriesNews():
		return c.probe()
	case allowance.Blocked:
		s.View.Postpone(c.scratch)
		return Congested
	}
	return c.compose()
}

// compose writes the next packet, if one is due.
func (c *composer) compose() Outcome {
	s, updates := c.sender, &c.scratch.Batch
	messages := c.measure()
	news := !updates.Empty() || messages.First > 0 || s.Inputs.HasNews()
	if !news && !s.Stream.WantsPacket(c.now, s.shared.KeepAlive) {
		return NothingNew
	}
	s.Stream.WriteHeader(&c.out, c.tick)
	s.Inputs.Status().Write(&c.out)

	frame, hadRuns := codec.Written(&c.out)+c.tailBits(), !s.overBudget
	s.View.Encode(c.scratch, c.room-frame)
	s.overBudget = frame+updates.Bits()+messages.Total > c.room
	if size := c.unhurried(frame, &messages); size > c.room {
		s.View.Postpone(c.scratch)
		return c.saveFor(size)
	}
	if s.overBudget {
		if hadRuns {
			s.View.Collect(c.scratch, s.Path.Loss(), false)
			s.View.Encode(c.scratch, c.room-frame)
		}
		first := s.turns.claim(c.rank(), messages.First, frame+codec.ShortListBits, s.Pacer.MaxRoom())
		if size := max(first.size, s.Pacer.Worthwhile()); size > c.room {
			s.View.Postpone(c.scratch)
			return c.saveFor(size)
		}
		s.View.Keep(c.scratch, c.room-frame-first.reserve(messages.Total, frame, c.room), first.updates)
	} else if size := c.worthwhileWithBulk(frame+updates.Bits()+messages.Total, messages.bulk); size > c.room {
		s.View.Postpone(c.scratch)
		return c.saveFor(size)
	}

	updates.Write(&c.out)
	s.View.Sent(c.scratch) // so that events may name what it has brought
	anyMessage := c.writeTail(&messages)
	if s.overBudget {
		s.turns.pass()
	}
	s.Inputs.Sent(s.Stream.Next())
	s.Stream.Sent(c.tick, c.now, news || anyMessage)
	if s.Stream.Reliable() {
		s.settle()
	}
	return SentPacket
}

func (c *composer) tailBits() codec.Bits {
	if c.sender.Session != nil {
		return format2.TailBits
	}
	return codec.TailBits
}

// worthwhileWithBulk returns the least room for which a packet should go, when all
// else fits in size and there may be bulk to fill it.
func (c *composer) worthwhileWithBulk(size, bulk codec.Bits) codec.Bits {
	if bulk == 0 {
		return size
	}
	least := c.sender.Pacer.Worthwhile()
	if c.scratch.Batch.Empty() {
		least = max(least, size+reliable.MinRoom)
	}
	return min(least, size+bulk, c.sender.Pacer.MaxRoom())
}

// The longest that a packet is saved for, if it has only bulk, or only the schema.
const bulkDelay, schemaDelay = time.Second / 8, time.Second / 3

// unhurried returns the least room for which a packet should go if it has nothing but
// those, or else 0. Their fragments' headers would otherwise eat a small budget.
func (c *composer) unhurried(frame codec.Bits, d *demand) codec.Bits {
	s, delay := c.sender, bulkDelay
	switch {
	case s.Session == nil || !c.scratch.Batch.Empty():
		return 0
	case !s.Session.Ready():
		delay = schemaDelay
	case d.bulk == 0 || d.Total > d.overhead+d.bulkRoom:
		return 0
	}
	return min(s.Pacer.Ample(frame+d.overhead+format2.MaxFragmentOverhead, delay), frame+d.Total-d.bulkRoom+d.bulk)
}

func (c *composer) rank() (top candidates) {
	top.followed, top.best = c.sender.View.Rank(c.scratch)
	return top
}

func (c *composer) saveFor(size codec.Bits) Outcome {
	c.sender.Pacer.SaveFor(size)
	return SavingBudget
}

// probe writes the empty packet that fills the window, or repeats it bit for bit.
func (c *composer) probe() Outcome {
	s := c.sender
	s.View.Postpone(c.scratch)
	if !s.Stream.WantsProbe(c.tick, c.now) {
		return WindowFull
	}
	s.Stream.WriteHeader(&c.out, c.tick)
	if s.Session != nil {
		format2.WriteEmpty(&c.out)
	} else {
		codec.WriteEmpty(&c.out)
	}
	if size := codec.Written(&c.out); size > c.room {
		return c.saveFor(size)
	}
	s.Stream.Sent(c.tick, c.now, false)
	return SentProbe
}
