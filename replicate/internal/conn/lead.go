package conn

import (
	"time"

	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

const (
	leadSpan = time.Second
	// leadSamples is how many of a packet's newest inputs count towards the lead,
	// which so allows for the loss of two packets in a row.
	leadSamples = 3
)

// leadEstimator finds how far ahead a client should stamp its inputs: enough for
// the slowest of this span of time and the one before.
type leadEstimator struct {
	span   uint64
	delays [2]schema.Tick // the greatest of this span and of the one before
}

// observe notes how long an input took from the client's clock to the server's.
func (e *leadEstimator) observe(delay schema.Tick, span uint64) {
	if span != e.span {
		e.delays, e.span = [2]schema.Tick{0, e.delays[0]}, span
	}
	e.delays[0] = max(e.delays[0], delay)
}

func (e *leadEstimator) lead() schema.Tick { return min(max(e.delays[0], e.delays[1]), codec.MaxLead) }
