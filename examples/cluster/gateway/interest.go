package gateway

import (
	"slices"

	"github.com/nats-io/nats.go"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/relevance"
)

// idleTicks is for how long a cell stays subscribed to once no viewer touches it,
// so that one who paces along an edge does not churn subscriptions.
const idleTicks = world.TickRate

// retryTicks is the time between attempts at subscriptions that NATS may have refused.
const retryTicks = world.TickRate

// interest keeps one subscription for each cell that a viewer touches.
type interest struct {
	nc     *bus.Conn
	layout world.Layout
	reach  float32
	// All cells share one channel. That keeps a node's messages in order and puts
	// one bound on the backlog; handlers would each get a goroutine and 64 MiB.
	inbox  chan *nats.Msg
	feeds  []*feed
	byCell *relevance.CellTable[*feed]
	bySub  map[*nats.Subscription]*feed

	refusals uint64 // the connection's count, at the last retry
	again    bool   // it had risen
}

func newInterest(nc *bus.Conn, cfg Config) *interest {
	return &interest{
		nc:     nc,
		layout: cfg.Layout,
		reach:  cfg.Viewer.Radius + cfg.Viewer.Margin + cfg.Lookahead,
		inbox:  make(chan *nats.Msg, cfg.Queue),
		byCell: relevance.NewCellTable[*feed](cfg.Layout.Space()),
		bySub:  map[*nats.Subscription]*feed{},
	}
}

// touch wants every cell that has a point within reach of an eye.
func (in *interest) touch(x, z float32, tick uint64) {
	space := in.layout.Space()
	for index := range space.IndicesInRadius(x, z, in.reach) {
		slot, _ := in.byCell.Get(index)
		if *slot != nil && (*slot).wanted == tick {
			continue
		}
		cx, cz := space.Corner(index)
		dx, dz := max(cx-x, 0, x-cx-world.CellWidth), max(cz-z, 0, z-cz-world.CellWidth)
		if dx*dx+dz*dz > in.reach*in.reach {
			continue
		}
		if *slot == nil {
			if !in.nc.Up() {
				continue
			}
			sub, err := in.nc.ChanSubscribe(in.layout.CellSubject(index), in.inbox)
			if err != nil {
				continue // the next tick tries again
			}
			f := &feed{index: index, sub: sub}
			f.corner.X, f.corner.Z = cx, cz
			*slot, in.bySub[sub], in.feeds = f, f, append(in.feeds, f)
		}
		(*slot).wanted = tick
	}
}

// prune drops the cells that have been idle for too long.
func (in *interest) prune(tick uint64) {
	in.feeds = slices.DeleteFunc(in.feeds, func(f *feed) bool {
		if tick-f.wanted > idleTicks && in.nc.Up() {
			in.drop(f)
		}
		return f.dropped
	})
}

// retry subscribes again to every silent cell, if NATS has refused a subscription since the
// last time. It does not say which, and a cell that is merely empty comes to no harm.
func (in *interest) retry(tick uint64) {
	if tick%retryTicks != 0 || !in.nc.Up() {
		return
	}
	// A cell that is refused at a reconnection may not count as silent until the second time.
	refusals, again := in.nc.Refusals(), in.again
	if in.refusals, in.again = refusals, refusals != in.refusals; !in.again && !again {
		return
	}
	for _, f := range in.feeds {
		if f.heard != 0 && tick-f.heard < retryTicks {
			continue
		}
		_ = f.sub.Unsubscribe() // first, in case it has a place under the limit
		delete(in.bySub, f.sub)
		if sub, err := in.nc.ChanSubscribe(f.sub.Subject, in.inbox); err == nil { // or else it has closed for good
			f.sub, in.bySub[sub] = sub, f
		}
	}
}

func (in *interest) drop(f *feed) {
	_ = f.sub.Unsubscribe() // fails only on a closed connection, which has no subscriptions
	slot, _ := in.byCell.Get(f.index)
	*slot, f.dropped = nil, true
	delete(in.bySub, f.sub)
}

func (in *interest) close() {
	for _, f := range in.feeds {
		in.drop(f)
	}
	in.feeds = nil
}
