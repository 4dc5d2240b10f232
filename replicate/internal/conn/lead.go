package conn

import (
	"slices"
	"time"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

const (
	leadSpan  = 200 * time.Millisecond
	leadSpans = 10
	// oddSpans is how many spans' extremes are set aside. One stall, slow frame or
	// freeze may touch two, and says nothing about the inputs to come.
	oddSpans = 2
	// leadSamples is how many of a packet's newest inputs count towards the lead,
	// which so allows for the loss of two packets in a row.
	leadSamples = 3
)

// leadEstimator finds how far ahead a client should stamp its inputs: enough for
// any delay that keeps recurring. A span of time with no input does not count.
type leadEstimator struct {
	span  uint64
	count int // of spans, at most leadSpans
	// The extreme delays in each span, newest first.
	least, greatest [leadSpans]schema.Tick

	shortest, lead schema.Tick // the delays that recur; shortest <= lead
}

// observe notes how long an input took from the client's clock to the server's.
func (e *leadEstimator) observe(delay schema.Tick, span uint64) {
	delay = min(delay, codec.MaxLead)
	switch {
	case e.count == 0 || span != e.span:
		copy(e.least[1:], e.least[:])
		copy(e.greatest[1:], e.greatest[:])
		e.least[0], e.greatest[0], e.span, e.count = delay, delay, span, min(e.count+1, leadSpans)
	case delay < e.least[0]:
		e.least[0] = delay
	case delay > e.greatest[0]:
		e.greatest[0] = delay
	default:
		return
	}
	least, greatest := e.least, e.greatest
	slices.Sort(least[:e.count])
	slices.Sort(greatest[:e.count])
	odd := min(oddSpans, (e.count-1)/2)
	e.lead = greatest[e.count-1-odd]
	e.shortest = min(least[odd], e.lead)
}

// longestWait returns the most ticks that an input waits for its stamp, if the
// client's clock is right.
func (e *leadEstimator) longestWait() schema.Tick { return e.lead - e.shortest + stampSlack + 1 }
