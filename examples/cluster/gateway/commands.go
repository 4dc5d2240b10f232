package gateway

import (
	"slices"
	"time"

	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/relay"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/replicate"
)

// maxQueue is the most of a player's commands that wait to be run. A node that answers
// but lets more build up counts as lost.
const maxQueue = 1024

type call = replicate.Call[game.Request, game.Reply]

// commands are a player's inputs and requests, on their way to a node and back.
type commands struct {
	done      uint64    // the number of the last that has run, or been given up
	queue     []queued  // those after it
	lastInput uint64    // the client's own number for the last input up to done
	calls     []awaited // the requests that have no result yet, oldest first
	answered  uint64    // the number of the last that has one
	crossed   bool      // no input has run since a handover
}

type queued struct {
	relay.Command
	seq   uint64 // of an input
	since time.Duration
}

type awaited struct {
	call
	number uint64
	since  time.Duration
}

func (g *Gateway) takeRequest(c call) {
	peer, _ := g.transport.Peer(c.From)
	p := g.playerOf(peer)
	if p == nil || p.lost {
		_ = c.Refuse("your avatar is out of reach") // it is unanswered, so this cannot fail
		return
	}
	p.queue = append(p.queue, queued{Command: relay.Command{IsRequest: true, Request: c.Request}, since: g.now})
	p.calls = append(p.calls, awaited{c, p.done + uint64(len(p.queue)), g.now})
}

func (g *Gateway) takeInputs(p *player) {
	g.due = g.schema.Inputs.AppendDue(g.due[:0], p.peer.Viewer())
	for _, input := range g.due {
		if p.lost {
			p.lastInput = input.Seq
		} else {
			p.queue = append(p.queue, queued{relay.Command{Input: input.Input}, input.Seq, g.now})
		}
	}
}

func (g *Gateway) sendOrders() {
	for _, p := range g.players {
		g.takeInputs(p)
		if !p.lost && (g.stats.Ticks-p.heard > ticks(g.cfg.Expiry) || len(p.queue) > maxQueue) {
			g.lose(p)
		}
		o := &g.order
		*o = relay.Order{Player: p.peer.Subject(), Stay: p.stay, Done: p.done, Commands: o.Commands[:0], Answered: p.answered}
		for _, q := range p.queue[:min(len(p.queue), relay.MaxCommands)] {
			o.Commands = append(o.Commands, q.Command)
		}
		if !g.orders[p.node].AddOrder(o) {
			g.stats.Refused++
		}
	}
	for _, batch := range g.orders {
		batch.Flush()
	}
}

func (g *Gateway) hearNodes() {
	for range len(g.reports) {
		if !relay.ReadReports((<-g.reports).Data, g.hearReport) {
			g.stats.Malformed++
		}
	}
}

func (g *Gateway) hearReport(r *relay.Report) {
	p := g.byName[r.Player]
	if p == nil || p.stay != r.Stay {
		return
	}
	switch r.State {
	case relay.Loading:
		p.heard = g.stats.Ticks
	case relay.Gone:
		g.lose(p)
	case relay.Replaced:
		p.peer.Kick(replaced)
	default:
		g.hearAvatar(p, r)
	}
}

func (g *Gateway) hearAvatar(p *player, r *relay.Report) {
	if r.Done < p.done {
		return // overtaken
	}
	owner, inside := g.cfg.Layout.Owner(r.Avatar.X, r.Avatar.Z)
	astray := !inside || r.State == relay.Moved && owner == p.node // the node has another layout
	if r.State > relay.Moved || astray || r.Done-p.done > uint64(len(p.queue)) {
		g.stats.Malformed++
		return
	}
	p.heard = g.stats.Ticks
	g.retire(p, r.Done)
	g.answer(p, r.Results)
	if r.State == relay.Playing || p.entry != nil {
		g.place(p, r.Avatar)
	}
	// The next node is given what this one did not run, once this one owes no result.
	if r.State == relay.Moved && (len(p.calls) == 0 || p.calls[0].number > p.done) {
		p.stay.Hop++
		p.node, p.crossed = owner, p.entry != nil
	}
}

// retire drops the commands up to done from the queue.
func (g *Gateway) retire(p *player, done uint64) {
	count := int(done - p.done)
	for _, q := range p.queue[:count] {
		if q.IsRequest {
			continue
		}
		g.stats.Inputs.add(g.now - q.since)
		if p.crossed {
			g.stats.Crossings.add(g.now - q.since)
		}
		p.lastInput, p.crossed = q.seq, false
	}
	p.done, p.queue = done, slices.Delete(p.queue, 0, count)
}

func (g *Gateway) answer(p *player, results []relay.Result) {
	for _, r := range results {
		if len(p.calls) == 0 || p.calls[0].number != r.Number {
			continue // a repeat
		}
		c := p.calls[0]
		p.calls, p.answered = slices.Delete(p.calls, 0, 1), r.Number
		g.stats.Requests.add(g.now - c.since)
		for _, notice := range r.Notices {
			tell(g, p, g.schema.Notices, notice)
		}
		if r.Refusal != "" {
			_ = c.Refuse(r.Refusal)
		} else if c.Reply(r.Reply) != nil { // it is outside the schema's ranges
			g.stats.Malformed++
			_ = c.Abandon()
		}
	}
}

// place takes the avatar from a report. Cells have it too, but without its inputs' number.
func (g *Gateway) place(p *player, avatar game.Avatar) {
	p.unpin()
	p.avatar, p.placed, p.entry = avatar, true, g.mirror.pin(avatar.Entity)
	if p.lost {
		p.lost = false
		tell(g, p, g.schema.Status, world.Status{})
	}
}

// lose gives up a stay, of whose commands any may have run, and asks for another.
func (g *Gateway) lose(p *player) {
	for _, c := range p.calls {
		_ = c.Abandon() // it is unanswered, so this cannot fail
		g.stats.Abandoned++
	}
	for _, q := range p.queue {
		p.lastInput = max(p.lastInput, q.seq)
	}
	p.commands = commands{done: p.done + uint64(len(p.queue)), lastInput: p.lastInput}
	p.stay.Hop++
	p.unpin()
	if !p.lost {
		p.lost = true
		g.stats.Losses++
		tell(g, p, g.schema.Status, world.Status{Lost: true})
	}
}
