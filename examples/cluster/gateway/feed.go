package gateway

import (
	"github.com/nats-io/nats.go"

	"github.com/earshot-go/earshot/examples/cluster/cell"
)

// feed is the subscription to one cell.
type feed struct {
	index   uint32
	corner  cell.Corner
	sub     *nats.Subscription
	wanted  uint64 // the last tick in which a viewer touched it
	dropped bool

	last   cell.Header
	heard  uint64 // the tick in which that came; 0 before the first
	intact bool   // every part of last.Tick has come so far
	rounds uint64 // how many of the node's ticks have come whole
}

// accept reports whether a message is news, and how many before it were missed.
// After a silence of expiry ticks anything is news, so no number can block a cell.
func (f *feed) accept(h cell.Header, tick, expiry uint64) (missed uint64, ok bool) {
	sameRun := f.heard != 0 && h.Run == f.last.Run
	switch {
	case sameRun && h.Seq > f.last.Seq:
		missed = h.Seq - f.last.Seq - 1
	case f.heard != 0 && h.Run <= f.last.Run && tick-f.heard <= expiry:
		return 0, false
	}
	f.intact = h.Part == 0 || f.intact && sameRun && missed == 0
	f.last, f.heard = h, tick
	return missed, true
}
