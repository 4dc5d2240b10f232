// Party keeps a health bar alive for a party member who is out of sight.
//
// The tank's client hears about whoever is near and whoever is in its party,
// with the reason for each, and only when something changes. Nothing is said
// twice, so this needs a reliable transport.
//
//	go run ./examples/party
package main

import (
	"fmt"
	"io"
	"os"

	"github.com/earshot-go/earshot/relevance"
	"github.com/earshot-go/earshot/subscription"
	"github.com/earshot-go/earshot/told"
)

const viewRadius = 30

const (
	tank uint32 = iota
	healer
	scout
	trader
)

type player struct {
	name   string
	x      float32
	health int
	gone   bool
}

// status is what a client holds about a player. The reason is part of it, so
// that the client knows whether to draw a body, a health bar or both.
type status struct {
	health int
	why    subscription.Reason
}

func main() { run(os.Stdout) }

func run(w io.Writer) {
	world := []player{
		tank:   {name: "tank", health: 100},
		healer: {name: "healer", x: 5, health: 80},
		scout:  {name: "scout", x: 10, health: 60},
		trader: {name: "trader", x: 20, health: 50},
	}
	subs := subscription.New[uint32](subscription.Config{MaxFollowed: 2})
	grid := relevance.NewGrid(relevance.NewQuantizer(0, 0, viewRadius/3))
	var ledger told.Ledger[uint32, uint32, status]
	var audience subscription.Audience[uint32]

	// tick prints what happened, then what the tank's client is sent.
	tick := func(event ...any) {
		fmt.Fprintln(w, event...)
		grid.Clear()
		for id, p := range world {
			if !p.gone {
				grid.Insert(uint32(id), p.x, 0)
			}
		}
		grid.Build()
		audience.Rebuild(subs, tank, grid.AppendWithin(nil, world[tank].x, 0, viewRadius))

		var current []told.Entry[uint32, status]
		for _, e := range audience.Entries() {
			current = append(current, told.Entry[uint32, status]{Key: e.Key, Value: status{world[e.Key].health, e.Reason}})
		}
		for _, c := range ledger.AppendDiff(nil, tank, current) {
			if c.Gone {
				fmt.Fprintf(w, "  %s: forget\n", world[c.Key].name)
			} else {
				fmt.Fprintf(w, "  %s: health %d, %v\n", world[c.Key].name, c.Value.health, c.Value.why)
			}
		}
	}

	tick("Everyone is in view.")
	tick("Nothing happens, so nothing is sent.")

	subs.Pair(tank, healer)
	tick("The tank, the healer and the scout form a party:", subs.Group(healer, scout))
	tick("The trader asks to join:", subs.Group(trader, tank))

	world[scout].x, world[trader].x = 500, 500
	tick("The scout and the trader walk far away.")

	world[scout].health, world[trader].health = 35, 10
	tick("Both are hurt.")

	subs.LeaveGroup(nil, healer)
	tick("The healer leaves the party.")

	world[scout].gone = true
	watchers := subs.Remove(nil, scout)
	tick("The scout logs out. Watchers to tell:", len(watchers))
}
