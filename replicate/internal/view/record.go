package view

import (
	"github.com/earshot-go/earshot/replicate/internal/conn"
	"github.com/earshot-go/earshot/replicate/internal/mention"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// record is what an entry needs only off the fast paths.
type record struct {
	mention.Log
	since     schema.Tick // from which it has had its present shape
	wait      uint32      // ticks for which it has had news that did not fit; at most maxWait
	destroyed bool        // it is out of view because it was despawned
	tries     uint8       // times that it has been reported as gone, copies aside; at most maxTries
	orphan    bool        // in format 2: the client may be keeping it from the game, for want of its parent
	asked     request     // of the packet being built
}

// maxTries is how often a departure is sent before the client is taken to be full. It
// refuses a packet that exceeds its limit on entities, which the server does not know,
// and with it the departures that would make room. So new entities wait for those.
const maxTries = 3

// countTry notes a departure in the next packet. One that a message has asked for is a
// copy, unless an earlier one was lost.
func (r *record) countTry(st *conn.Stream) {
	if r.asked&askCopy == 0 || r.LostDeparture(st) {
		r.tries = min(r.tries+1, maxTries)
	}
}
