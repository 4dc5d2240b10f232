package demo

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/earshot-go/earshot/examples/cluster/gateway"
	"github.com/earshot-go/earshot/examples/cluster/internal/swarm"
)

// Report is what one process saw. Whatever it had no way to check is null.
type Report struct {
	Role     string  `json:"role"`
	Seconds  float64 `json:"seconds"`
	Nodes    int     `json:"nodes"`
	Gateways int     `json:"gateways"`
	Viewers  int     `json:"viewers"`
	Entities int     `json:"entities"` // on this process's nodes

	NodeTickRate         float64 `json:"node_ticks_per_second"`
	GatewayTickRate      float64 `json:"gateway_ticks_per_second"`
	Published            Flow    `json:"published"` // by nodes
	Received             Flow    `json:"received"`  // by gateways
	Sent                 Flow    `json:"sent"`      // by gateways
	Applied              Flow    `json:"applied"`   // by clients
	Handovers            uint64  `json:"handovers"`
	Splits               uint64  `json:"splits"`
	Missed               uint64  `json:"missed"`
	Malformed            uint64  `json:"malformed"`
	RefusedSubscriptions uint64  `json:"refused_subscriptions"`

	// Commands are requests. These count from the start until the players have finished.
	CommandsSent     *uint64  `json:"commands_sent"` // by clients
	CommandsRun      *uint64  `json:"commands_run"`  // by nodes
	CommandsAnswered *uint64  `json:"commands_answered"`
	CommandsFailed   *uint64  `json:"commands_failed"`  // refused, or never sent
	CommandsUnknown  *uint64  `json:"commands_unknown"` // failed as outcome unknown
	InputsSent       *uint64  `json:"inputs_sent"`
	InputsRun        *uint64  `json:"inputs_run"`
	PlayerHandovers  *uint64  `json:"player_handovers"`
	Corrections      *uint64  `json:"corrections"`         // of clients' predictions
	InputDelay       *float64 `json:"input_delay_seconds"` // the mean that the way to a node and back adds

	Rejoins       *uint64  `json:"rejoins"`
	Flickers      *uint64  `json:"flickers"`
	Converged     *bool    `json:"converged"`
	SettleSeconds *float64 `json:"settle_seconds"`
	Expected      *int     `json:"expected"`
	Ghosts        *int     `json:"ghosts"`
	Missing       *int     `json:"missing"`
	Stale         *int     `json:"stale"`
}

// Flow is the rate of one kind of traffic, counting payloads alone.
type Flow struct {
	Messages float64 `json:"messages_per_second"`
	Bytes    float64 `json:"bytes_per_second"`
}

func (f Flow) String() string {
	return fmt.Sprintf("%6.0f messages/s %8.1f kB/s", f.Messages, f.Bytes/1000)
}

type traffic struct{ messages, bytes uint64 }

func (t *traffic) add(messages, bytes uint64) {
	t.messages, t.bytes = t.messages+messages, t.bytes+bytes
}

// totals sums the statistics of the process's parts.
type totals struct {
	nodeTicks, gatewayTicks              uint64
	published, received, sent, applied   traffic
	handovers, splits, missed, malformed uint64
	entities, viewers                    int
	inputs, requests, playerHandovers    uint64
	refusals                             uint64
	inputDelay                           gateway.Delay
	clients                              swarm.Stats
}

func (p *process) totals() (t totals) {
	for _, stats := range p.nodeStats {
		s := stats()
		t.published.add(s.Messages, s.Bytes)
		t.nodeTicks += s.Ticks
		t.handovers += s.Adopted
		t.splits += s.Splits
		t.malformed += s.Refused
		t.entities += s.Entities
		t.inputs += s.Inputs
		t.requests += s.Requests
		t.playerHandovers += s.PlayerHandovers
	}
	for _, stats := range p.gatewayStats {
		s := stats()
		t.received.add(s.Messages, s.BytesIn)
		t.sent.add(s.Packets, s.BytesOut)
		t.gatewayTicks += s.Ticks
		t.missed += s.Missed
		t.malformed += s.Malformed
		t.viewers += s.Viewers
		t.inputDelay.Count += s.Inputs.Count
		t.inputDelay.Total += s.Inputs.Total
	}
	for _, nc := range p.conns {
		t.refusals += nc.Refusals()
	}
	if p.swarm != nil {
		t.clients = p.swarm.Stats()
		t.applied.add(t.clients.Packets, t.clients.Bytes)
		t.malformed += t.clients.Malformed
		t.viewers = p.viewers
	}
	return t
}

func (p *process) report(a, b totals, elapsed time.Duration) *Report {
	rate := func(from, to uint64) float64 { return float64(to-from) / max(elapsed, 1).Seconds() }
	flow := func(from, to traffic) Flow { return Flow{rate(from.messages, to.messages), rate(from.bytes, to.bytes)} }
	r := &Report{
		Role: p.role, Seconds: elapsed.Seconds(),
		Nodes: len(p.nodeStats), Gateways: len(p.connect), Viewers: b.viewers, Entities: b.entities,
		NodeTickRate:    rate(a.nodeTicks, b.nodeTicks) / float64(max(1, len(p.nodeStats))),
		GatewayTickRate: rate(a.gatewayTicks, b.gatewayTicks) / float64(max(1, len(p.gatewayStats))),
		Published:       flow(a.published, b.published),
		Received:        flow(a.received, b.received),
		Sent:            flow(a.sent, b.sent),
		Applied:         flow(a.applied, b.applied),
		Handovers:       b.handovers, Splits: b.splits, Missed: b.missed, Malformed: b.malformed, RefusedSubscriptions: b.refusals,
	}
	if p.swarm != nil {
		r.Rejoins, r.Flickers = &b.clients.Rejoins, &b.clients.Flickers
	}
	if inputs := b.inputDelay.Count - a.inputDelay.Count; inputs > 0 {
		r.InputDelay = new((b.inputDelay.Total - a.inputDelay.Total).Seconds() / float64(inputs))
	}
	p.count(r, b)
	return r
}

// count fills in what the players have sent, and what became of it.
func (p *process) count(r *Report, t totals) {
	if len(p.nodeStats) > 0 {
		r.CommandsRun, r.InputsRun, r.PlayerHandovers = &t.requests, &t.inputs, &t.playerHandovers
	}
	if c := &t.clients; p.swarm != nil {
		r.CommandsSent, r.CommandsAnswered, r.CommandsFailed, r.CommandsUnknown = &c.Sent, &c.Answered, &c.Failed, &c.Unknown
		r.InputsSent, r.Corrections = &c.Inputs, &c.Corrections
	}
}

func (r *Report) write(w io.Writer, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(w).Encode(r)
	}
	var b strings.Builder
	fmt.Fprintf(&b, "nodes %d, gateways %d, viewers %d, for %.1f s\n", r.Nodes, r.Gateways, r.Viewers, r.Seconds)
	if r.Nodes > 0 {
		fmt.Fprintf(&b, "nodes published   %v  at %.1f ticks/s; %d entities, %d handovers, %d splits\n", r.Published, r.NodeTickRate, r.Entities, r.Handovers, r.Splits)
	}
	if r.GatewayTickRate > 0 {
		fmt.Fprintf(&b, "gateways received %v  %d missed\n", r.Received, r.Missed)
		fmt.Fprintf(&b, "gateways sent     %v  at %.1f ticks/s\n", r.Sent, r.GatewayTickRate)
	}
	if r.Flickers != nil {
		fmt.Fprintf(&b, "clients applied   %v  %d rejoins, %d flickers\n", r.Applied, *r.Rejoins, *r.Flickers)
	}
	if r.CommandsSent != nil {
		fmt.Fprintf(&b, "clients sent      %d inputs and %d requests: %d answered, %d failed, %d unknown; %d corrections\n",
			*r.InputsSent, *r.CommandsSent, *r.CommandsAnswered, *r.CommandsFailed, *r.CommandsUnknown, *r.Corrections)
	}
	if r.CommandsRun != nil {
		fmt.Fprintf(&b, "nodes ran         %d inputs and %d requests, and handed over %d players\n", *r.InputsRun, *r.CommandsRun, *r.PlayerHandovers)
	}
	if r.InputDelay != nil {
		fmt.Fprintf(&b, "gateways waited   %.0f ms for an input to run\n", 1000**r.InputDelay)
	}
	if r.RefusedSubscriptions > 0 {
		fmt.Fprintf(&b, "NATS refused      %d subscriptions\n", r.RefusedSubscriptions)
	}
	if r.Converged != nil {
		verdict := map[bool]string{true: "converged", false: "not converged"}[*r.Converged]
		fmt.Fprintf(&b, "%s %.1f s after the world stopped: %d sightings, %d ghosts, %d missing, %d stale\n",
			verdict, *r.SettleSeconds, *r.Expected, *r.Ghosts, *r.Missing, *r.Stale)
	}
	_, err := io.WriteString(w, b.String())
	return err
}
