package conn

import (
	"time"

	"github.com/earshot-go/earshot/replicate/internal/format2"
)

// uplinkSpan is for how long, once or twice over, the uplink's least delay is kept.
// Two clocks drift apart by a millisecond or so meanwhile.
const uplinkSpan = 5 * time.Second

// uplink finds how much of a round trip was spent on the client, or queueing on the
// way back, and so says nothing of the way there. Its delays are in milliseconds,
// and include the unknown difference between the clocks.
type uplink struct {
	least [2]uint16 // in this span and in the one before
	since time.Duration
	begun bool
}

// excess returns that part, for an acknowledgement that arrived at the given time.
func (u *uplink) excess(a format2.Arrival, arrived time.Duration) time.Duration {
	delay := uint16((arrived - a.Held).Milliseconds()) - a.At
	switch {
	case !u.begun || arrived-u.since >= 2*uplinkSpan:
		*u = uplink{[2]uint16{delay, delay}, arrived, true}
	case arrived-u.since >= uplinkSpan:
		u.least, u.since = [2]uint16{delay, u.least[0]}, arrived
	case int16(delay-u.least[0]) < 0:
		u.least[0] = delay
	}
	return a.Held + time.Duration(max(int16(delay-u.least[0]), int16(delay-u.least[1])))*time.Millisecond
}
