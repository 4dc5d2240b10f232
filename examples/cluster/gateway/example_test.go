package gateway_test

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/netip"
	"time"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/client"
	"github.com/earshot-go/earshot/examples/cluster/gateway"
	"github.com/earshot-go/earshot/examples/cluster/internal/broker"
	"github.com/earshot-go/earshot/examples/cluster/publisher"
	"github.com/earshot-go/earshot/examples/cluster/world"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// One entity travels from a node, through NATS and a gateway, to a client.
func Example() {
	server, err := broker.Start(broker.Config{})
	check(err)
	defer server.Shutdown()
	nc, err := bus.Connect(server.ClientURL(), log.Printf)
	check(err)
	defer nc.Close()
	layout, err := world.NewLayout("arena", 512, 1)
	check(err)

	node, err := publisher.New(nc, publisher.Config{Layout: layout, Run: uint64(time.Now().UnixMilli())})
	check(err)
	defer node.Close()

	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(err)
	g, err := gateway.New(nc, socket, gateway.Config{Layout: layout})
	check(err)
	defer g.Close()

	player, err := client.New(client.Config{Layout: layout, Gateways: []netip.AddrPort{socket.LocalAddr().(*net.UDPAddr).AddrPort()}})
	check(err)
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	go func() { check(player.Run(ctx)) }()

	entities := []world.Entity{{ID: world.ID{Serial: 1}, X: 10, Z: 20}, {ID: world.ID{Serial: 2}, X: 400, Z: 20}}
	var seen []world.Entity
	for start := time.Now(); len(seen) == 0 && ctx.Err() == nil; time.Sleep(world.Interval) {
		check(node.Publish(entities, nil))
		check(g.Tick(time.Since(start)))
		seen = player.AppendEntities(nil)
	}
	for _, e := range seen {
		fmt.Println("entity", e.ID.Serial, "is at", e.X, e.Z)
	}
	// Output: entity 1 is at 10 20
}
