package node

import (
	"slices"
	"time"

	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/relay"
)

const (
	// reportFor is for how long after its last order a gateway is sent reports.
	reportFor = time.Second
	// showFor is for how long an avatar that has left is still published at the border,
	// which bridges the wait for its next node.
	showFor = 2 * time.Second
)

// seat is a node's part in one player's latest stay.
type seat struct {
	player  string
	gateway uint64
	stay    relay.Stay
	state   relay.State
	heard   uint64 // the tick of the last order

	avatar  game.Avatar
	done    uint64         // the last command run
	results []relay.Result // that the gateway has yet to acknowledge
	saved   uint64         // the last command whose effect is in the store

	revision uint64     // of the record, while the node holds the avatar, and otherwise 0
	writing  chan write // gets the outcome of the call to the store that is under way, if any
	savedAt  uint64     // the tick in which the last write ended
	retryAt  uint64

	shown      game.Entity // the avatar as it last was inside the region
	shownUntil uint64
}

func (s *seat) held() bool { return s.revision != 0 }

// obey takes an order, and runs the commands in it that are new.
func (n *Node) obey(gateway uint64, o *relay.Order) {
	s := n.byPlayer[o.Player]
	if s == nil {
		if len(n.seats) == n.cfg.PlayerLimit || o.Player == "" {
			n.stats.Dropped++
			return
		}
		s = &seat{player: o.Player}
		n.byPlayer[o.Player], n.seats = s, append(n.seats, s)
	}
	switch age := o.Stay.Compare(s.stay); {
	case o.Stay.Login < s.stay.Login:
		n.send(gateway, &relay.Report{Player: o.Player, Stay: o.Stay, State: relay.Replaced})
		return
	case age < 0:
		return
	case age > 0: // if the node holds the avatar, the new stay finds it just as it is
		s.gateway, s.stay, s.state = gateway, o.Stay, relay.Loading
		s.done, s.saved, s.results = o.Done, o.Done, nil
	}
	s.heard = n.tick
	s.results = slices.DeleteFunc(s.results, func(r relay.Result) bool { return r.Number <= o.Answered })
	for i, command := range o.Commands {
		if o.Done+uint64(i) == s.done && n.mayRun(s) {
			s.done++
			n.run(s, command)
		}
	}
}

// mayRun is false once the avatar has crossed the border, since the rest is for its next node.
func (n *Node) mayRun(s *seat) bool {
	return s.state == relay.Playing && n.owns(s.avatar) && len(s.results) < relay.MaxResults && !n.paused && n.err == nil
}

func (n *Node) run(s *seat, command relay.Command) {
	if !command.IsRequest {
		n.stats.Inputs++
		game.Move(n.cfg.Layout, &s.avatar.Entity, command.Input)
		return
	}
	if n.cfg.Journal != nil {
		if n.err = n.cfg.Journal(s.player, command.Request); n.err != nil {
			return
		}
	}
	n.stats.Requests++
	out := n.region.Run(&s.avatar, command.Request)
	s.results = append(s.results, relay.Result{Number: s.done, Refusal: out.Refusal, Reply: out.Reply, Notices: out.Notices})
	for _, e := range out.Effects {
		n.effects = append(n.effects, effect{s, e})
	}
}

// show lists the avatar among what this tick publishes.
func (n *Node) show(s *seat) {
	if s.held() {
		if n.owns(s.avatar) {
			s.shown = s.avatar.Entity
		}
		s.shownUntil = n.tick + ticks(showFor)
	}
	if n.tick <= s.shownUntil {
		n.published = append(n.published, s.shown)
	}
}

// report holds back each result until it is saved, so that no reply is ever undone.
func (n *Node) report(s *seat) {
	if n.tick-s.heard > ticks(reportFor) {
		return
	}
	results := s.results
	for len(results) > 0 && results[len(results)-1].Number > s.saved {
		results = results[:len(results)-1]
	}
	n.send(s.gateway, &relay.Report{Player: s.player, Stay: s.stay, State: s.state, Done: s.done, Avatar: s.avatar, Results: results})
}

func (n *Node) send(gateway uint64, r *relay.Report) {
	batch := n.reports[gateway]
	if batch == nil {
		batch = relay.NewBatch(n.nc, n.cfg.Layout.ReportSubject(gateway), uint64(n.cfg.Node))
		n.reports[gateway] = batch
	}
	if !batch.AddReport(r) {
		n.stats.Dropped++
	}
}

func (n *Node) sendReports() {
	for gateway, batch := range n.reports {
		if !batch.Flush() {
			delete(n.reports, gateway)
		}
	}
}
