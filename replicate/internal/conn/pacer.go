package conn

import (
	"math"
	"time"

	"github.com/earshot-go/earshot/internal/ring"
	"github.com/earshot-go/earshot/replicate/internal/codec"
)

// Pacer keeps a viewer within its budget. A log of the last second's packets is
// the guarantee; credit that accrues tick by tick spreads the bits evenly. The
// zero value has no budget.
type Pacer struct {
	budget codec.Bits // a second; 0 for none
	credit codec.Bits // never negative
	saving codec.Bits // the cost of a packet that is waiting for credit
	last   time.Duration
	begun  bool
	log    ring.Ring[spending] // oldest first
	logged codec.Bits          // the sum of the log
}

type spending struct {
	at   time.Duration
	bits codec.Bits
}

// Most returns the cost of the dearest packet that could ever be sent.
func (p *Pacer) Most() codec.Bits {
	if p.budget == 0 {
		return math.MaxInt32
	}
	return p.budget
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

// Accrue adds a tick's credit, and returns how many bits may be spent now.
func (p *Pacer) Accrue(now, interval time.Duration) codec.Bits {
	for p.log.Len() > 0 && now-p.log.At(0).at > time.Second {
		p.logged -= p.log.PopFront().bits
	}
	elapsed := interval
	if p.begun {
		elapsed = min(now-p.last, time.Second)
	}
	p.last, p.begun = now, true
	if p.budget == 0 {
		return p.Most()
	}
	// A second, with both its ends, holds one packet more than it holds intervals.
	share := codec.Bits(float64(min(p.budget, 1<<40)) * float64(elapsed) / float64(time.Second+interval))
	p.credit = min(p.credit+max(share, 1), max(share+max(share/2, p.saving), p.credit))
	return min(p.credit, p.budget-p.logged)
}

// SaveFor lets credit build up until it covers a packet of the given cost.
func (p *Pacer) SaveFor(cost codec.Bits) { p.saving = cost }

// Spend records a packet.
func (p *Pacer) Spend(cost codec.Bits, now time.Duration) {
	p.credit, p.saving = max(p.credit-cost, 0), 0
	p.logged += cost
	if n := p.log.Len(); n > 0 && p.log.At(n-1).at == now {
		p.log.At(n - 1).bits += cost
	} else {
		p.log.Push(spending{now, cost})
	}
}
