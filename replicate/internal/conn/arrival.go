package conn

import (
	"time"

	"github.com/earshot-go/earshot/replicate/internal/format2"
)

// driftPeriod is the time in which the two ends' clocks may drift a millisecond apart.
const driftPeriod = time.Second

// uplink finds how much of a round trip was spent on the client, or queueing on the
// way back, and so says nothing of the way there. Its delays are in milliseconds,
// and include the unknown difference between the clocks.
type uplink struct {
	// least rises only as fast as clocks drift, so that a queue which stands for
	// long does not come to count as the path.
	least uint16
	since time.Duration // when it was last set or raised
	begun bool
}

// excess returns that part of a trip, whose acknowledgement arrived at the given time.
func (u *uplink) excess(a format2.Arrival, arrived, trip time.Duration) time.Duration {
	delay := uint16((arrived - a.Held).Milliseconds()) - a.At
	drift := (arrived - u.since) / driftPeriod
	u.least, u.since = u.least+uint16(drift), u.since+drift*driftPeriod
	queue := time.Duration(int16(delay-u.least)) * time.Millisecond
	if clockJumped := queue > trip; !u.begun || queue < 0 || clockJumped {
		*u, queue = uplink{delay, arrived, true}, 0
	}
	return a.Held + queue
}
