package replicate

import (
	"math"
	"time"

	"github.com/earshot-go/earshot/internal/ring"
)

// pacer keeps a viewer within its budget. A log of the last second's packets is
// the guarantee; credit that accrues tick by tick spreads the bits evenly.
type pacer struct {
	budget int64 // bits a second; 0 for none
	credit int64
	saving int64 // the cost of a packet that is waiting for credit
	last   time.Duration
	begun  bool
	log    ring.Ring[spending]
	logged int64
}

type spending struct {
	at   time.Duration
	bits int64
}

// most returns the cost of the dearest packet that could ever be sent.
func (p *pacer) most() int64 {
	if p.budget == 0 {
		return math.MaxInt32
	}
	return p.budget
}

// setBudget shrinks the log with the budget, so that a cut brings no silence.
func (p *pacer) setBudget(budget int64) {
	if old := max(p.budget, p.logged); budget != 0 && budget < old {
		p.logged, p.credit = 0, 0
		for i := range p.log.Len() {
			s := p.log.At(i)
			s.bits = int64(math.Ceil(float64(s.bits) * float64(budget) / float64(old)))
			p.logged += s.bits
		}
	}
	p.budget = budget
}

// allowance returns how many bits may be spent now. Call it once a tick.
func (p *pacer) allowance(now, interval time.Duration) int64 {
	for p.log.Len() > 0 && now-p.log.At(0).at > time.Second {
		p.logged -= p.log.PopFront().bits
	}
	elapsed := interval
	if p.begun {
		elapsed = min(now-p.last, time.Second)
	}
	p.last, p.begun = now, true
	if p.budget == 0 {
		return p.most()
	}
	// A second, with both its ends, holds one packet more than it holds intervals.
	share := int64(float64(min(p.budget, 1<<40)) * float64(elapsed) / float64(time.Second+interval))
	p.credit = min(p.credit+max(share, 1), max(share+max(share/2, p.saving), p.credit))
	return min(p.credit, p.budget-p.logged)
}

func (p *pacer) spend(bits int64, now time.Duration) {
	p.credit, p.saving = max(p.credit-bits, 0), 0
	p.logged += bits
	if n := p.log.Len(); n > 0 && p.log.At(n-1).at == now {
		p.log.At(n - 1).bits += bits
	} else {
		p.log.Push(spending{now, bits})
	}
}
