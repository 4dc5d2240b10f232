package conn

import (
	"cmp"
	"math"
	"time"

	"github.com/earshot-go/earshot/internal/ring"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/congestion"
)

const (
	// unlimited is more than any packet costs.
	unlimited codec.Bits = math.MaxInt32
	// usualFrame is about what a packet holds besides its news, in bytes.
	usualFrame = 7
)

// PacerConfig describes a viewer's ticks and packets.
type PacerConfig struct {
	TickRate    float64
	PacketLimit int // in bytes, with the overhead
	Overhead    int
	Window      int // the most packets that should be unacknowledged; 0 for all that can be
}

// Pacer says when a viewer sends and how much, within its budget, its send rate and
// what its path allows. A log of the last second's packets is the budget's
// guarantee; credit that accrues tick by tick spreads the bits evenly.
//
// A size is a packet's own bits. A cost is whole bytes, with the overhead.
type Pacer struct {
	Cadence congestion.Cadence

	overhead, largest codec.Bits // costs
	budget            codec.Bits // a second; 0 for none
	path              congestion.Allowance

	credit codec.Bits // never negative
	saving codec.Bits // the cost of a packet that is waiting for credit
	least  codec.Bits // the cost of a packet worth its headers, if that takes saving for; or 0
	spare  codec.Bits // what the path's rate leaves of this tick, with up to a packet from earlier ones
	last   time.Duration
	begun  bool
	log    ring.Ring[spending] // oldest first
	logged codec.Bits          // the sum of the log
}

type spending struct {
	at   time.Duration
	bits codec.Bits
}

// NewPacer returns a pacer with no budget, which sends on every tick.
func NewPacer(cfg PacerConfig) Pacer {
	return Pacer{
		Cadence:  congestion.NewCadence(cfg.TickRate, cmp.Or(cfg.Window, codec.Window-2)),
		overhead: codec.BitsIn(cfg.Overhead), largest: codec.BitsIn(cfg.PacketLimit),
	}
}

// Renewed returns a pacer for another transport, which remembers what the last second spent.
func (p *Pacer) Renewed(cfg PacerConfig) Pacer {
	next := NewPacer(cfg)
	next.log, next.logged = p.log, p.logged
	return next
}

// Cost returns what a packet of the given size takes from the budget.
func (p *Pacer) Cost(size codec.Bits) codec.Bits { return codec.BitsIn(size.Bytes()) + p.overhead }

// sizeWithin returns the size of the largest packet that costs no more than given.
func (p *Pacer) sizeWithin(cost codec.Bits) codec.Bits { return min(cost&^7, p.largest) - p.overhead }

// PacketSize returns the size of the largest packet under any budget.
func (p *Pacer) PacketSize() codec.Bits { return p.largest - p.overhead }

// MaxRoom returns the size of the largest packet that could ever be sent. The
// path has no say in it: a slow one only makes such a packet wait longer.
func (p *Pacer) MaxRoom() codec.Bits {
	if p.budget == 0 {
		return p.PacketSize()
	}
	return p.sizeWithin(p.budget)
}

// rate returns the lower of the budget and the path's limit, or 0 for neither.
func (p *Pacer) rate() codec.Bits {
	if limit := codec.Bits(p.path.Rate); p.path.Binding && (p.budget == 0 || limit < p.budget) {
		return limit
	}
	return p.budget
}

// SendRate returns how many packets a second go while there is more than fits.
func (p *Pacer) SendRate() float64 {
	if rate := p.rate(); rate != 0 && p.least != 0 {
		return min(p.Cadence.Rate(), float64(rate)/float64(p.least))
	}
	return p.Cadence.Rate()
}

// NominalRoom returns the size of each of those packets.
func (p *Pacer) NominalRoom() codec.Bits {
	if p.rate() == 0 {
		return p.PacketSize()
	}
	return max(p.sizeWithin(codec.Bits(min(math.Round(float64(p.rate())/p.SendRate()), float64(unlimited)))), 0)
}

// SetBudget shrinks the log with the budget, so that a cut brings no silence.
func (p *Pacer) SetBudget(budget codec.Bits) {
	if old := max(p.budget, p.logged); budget != 0 && budget < old {
		p.logged, p.credit = 0, 0
		for i := range p.log.Len() {
			s := p.log.At(i)
			s.bits = codec.Bits(math.Ceil(float64(s.bits) * float64(budget) / float64(old)))
			p.logged += s.bits
		}
	}
	p.budget = budget
}

// Accrue adds the credit since the last tick on which a packet was due, and returns
// the size of the largest that may go now. That may be negative.
func (p *Pacer) Accrue(path congestion.Allowance, now time.Duration) codec.Bits {
	for p.log.Len() > 0 && now-p.log.At(0).at > time.Second {
		p.logged -= p.log.PopFront().bits
	}
	period := time.Duration(float64(time.Second) / p.Cadence.Rate())
	elapsed := period
	if p.begun {
		elapsed = min(now-p.last, time.Second)
	}
	p.last, p.begun, p.path, p.least = now, true, path, 0
	p.spare = min(max(p.spare, 0), p.largest) + shareOf(codec.Bits(path.Rate), elapsed, time.Second)
	if p.rate() != 0 {
		p.earn(elapsed, period)
	}
	room := p.available()
	if p.least != 0 {
		room = min(room, max(p.least, p.saving)) // the rest starts the next packet
	}
	return p.sizeWithin(room)
}

// AccrueBudget is Accrue for a sender that knows nothing of its path.
func (p *Pacer) AccrueBudget(now time.Duration) codec.Bits {
	return p.Accrue(congestion.Allowance{}, now)
}

func (p *Pacer) earn(elapsed, period time.Duration) {
	// A second, with both its ends, holds one packet more than it holds periods.
	rate, second := p.rate(), time.Second
	if rate == p.budget {
		second += period
	}
	least := min(codec.Bits(congestion.LeastPacket(int64(rate), int64(p.overhead+codec.BitsIn(usualFrame)))), p.MaxRoom()+p.overhead)
	if least > shareOf(rate, period, second) {
		p.least = least
	}
	share := shareOf(rate, elapsed, second)
	most := share + max(share/2, p.saving, p.least)
	if rate == p.budget {
		most = max(most, p.credit)
	}
	p.credit = min(p.credit+max(share, 1), most)
}

func shareOf(rate codec.Bits, elapsed, second time.Duration) codec.Bits {
	return codec.Bits(float64(min(rate, 1<<40)) * float64(elapsed) / float64(second))
}

// available returns the most that may be spent now.
func (p *Pacer) available() codec.Bits {
	switch {
	case p.path.Blocked:
		return 0
	case p.rate() == 0:
		return unlimited
	case p.budget == 0:
		return p.credit
	}
	return min(p.credit, p.budget-p.logged)
}

// Worthwhile returns the least room for which a packet that cannot hold all the
// news should go. Fewer, fuller packets spend less on headers.
func (p *Pacer) Worthwhile() codec.Bits { return max(p.least-p.overhead, 0) }

// Ample returns the size to save for when nothing in a packet is in a hurry: one whose
// headers take a tenth of it, unless that would take longer than given to afford.
func (p *Pacer) Ample(headers codec.Bits, longest time.Duration) codec.Bits {
	return p.sizeWithin(min(10*p.Cost(headers), shareOf(p.rate(), longest, time.Second)))
}

// SaveFor lets credit build up until it covers a packet of the given size.
func (p *Pacer) SaveFor(size codec.Bits) { p.saving = p.Cost(size) }

// Spare returns the size of the largest further packet that may follow this tick's
// first. That may be negative. Unlike the first, it always keeps to the path's rate.
func (p *Pacer) Spare() codec.Bits {
	if p.path.Binding {
		return p.sizeWithin(p.available())
	}
	return p.sizeWithin(min(p.available(), p.spare))
}

// Spend records a packet, a tick's first or a further one, and returns its cost.
func (p *Pacer) Spend(size codec.Bits, now time.Duration) codec.Bits {
	cost := p.Cost(size)
	p.credit, p.saving, p.spare = max(p.credit-cost, 0), 0, p.spare-cost
	p.logged += cost
	if n := p.log.Len(); n > 0 && p.log.At(n-1).at == now {
		p.log.At(n - 1).bits += cost
	} else {
		p.log.Push(spending{now, cost})
	}
	return cost
}
