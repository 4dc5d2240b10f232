package gateway_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/client"
	"github.com/earshot-go/earshot/examples/cluster/game"
	"github.com/earshot-go/earshot/examples/cluster/gateway"
	"github.com/earshot-go/earshot/examples/cluster/internal/broker"
	"github.com/earshot-go/earshot/examples/cluster/node"
	"github.com/earshot-go/earshot/examples/cluster/publisher"
	"github.com/earshot-go/earshot/examples/cluster/world"
	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/dtls"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// checkToken stands for a game's own.
func checkToken(_ context.Context, login transport.Login) (transport.Grant, error) {
	if login.Token != "ada's token" {
		return transport.Grant{}, transport.Refuse("unknown account")
	}
	return transport.Grant{Subject: "ada"}, nil
}

// One request travels from a client, through a gateway and NATS, to a node and back.
func Example() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)
	server, err := broker.Start(broker.Config{Dir: dir})
	check(err)
	defer server.Shutdown()
	nc, err := bus.Connect(server.ClientURL(), log.Printf)
	check(err)
	defer nc.Close()
	cells, err := bus.Connect(server.ClientURL(), log.Printf)
	check(err)
	defer cells.Close()
	layout, err := world.NewLayout("arena", 512, 1)
	check(err)
	certificate, pin, err := transport.SelfSigned()
	check(err)

	n, err := node.New(ctx, nc, node.Config{Config: publisher.Config{Layout: layout, Run: uint64(time.Now().UnixMilli())}})
	check(err)
	defer n.Close()

	g, err := gateway.New(ctx, nc, cells, gateway.Config{Layout: layout, Transport: transport.Config{Authenticate: checkToken}})
	check(err)
	defer g.Close()
	address, err := dtls.Listen(g.Transport(), "127.0.0.1:0", dtls.Config{TLS: certificate})
	check(err)

	player, err := client.New(client.Config{
		Layout:   layout,
		Gateways: []transport.Dialer{dtls.Dialer(address.String(), transport.Trust{Pins: []transport.Pin{pin}})},
		Token:    func(context.Context) (string, error) { return "ada's token", nil },
	})
	check(err)
	defer player.Leave()

	asked := false
	for start := time.Now(); ctx.Err() == nil; time.Sleep(world.Interval) {
		check(n.Tick())
		check(g.Tick(time.Since(start)))
		check(player.Receive(world.Interval))
		if _, ok := player.Avatar(); ok && !asked {
			asked = true
			check(player.Request(game.Request{}, func(reply game.Reply, err error) {
				fmt.Println("coins:", reply.Coins, err)
				cancel()
			}))
		}
		player.Send()
	}
	// Output: coins: 1 <nil>
}
