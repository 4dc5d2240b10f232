//go:build unix

package benchmark

import (
	"flag"
	"io"
	"log"
	"os"
	"testing"
	"time"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/dtls"
	"github.com/earshot-go/earshot/replicate/transport/internal/testgame"
	"github.com/earshot-go/earshot/replicate/transport/websocket"
	"github.com/earshot-go/earshot/replicate/transport/webtransport"
)

// beClients, in the environment, makes the test's program the clients' process.
const beClients = "BENCHMARK_CLIENTS"

func TestMain(m *testing.M) {
	if os.Getenv(beClients) == "" {
		os.Exit(m.Run())
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // until the server's process closes it, or dies
		os.Exit(0)
	}()
	flag.Parse()
	log.Fatal(play(flag.Arg(0), flag.Arg(1), flag.Arg(2)))
}

// client is a replica's way to its server.
type client struct {
	replica *replicate.Replica
	receive func() error
	send    func()
}

func dial(carrier, address, pinned string) (client, error) {
	replica, err := replicate.NewReplica(testgame.Schema, replicate.ReplicaConfig{})
	if err != nil {
		return client{}, err
	}
	if carrier == bareUDP {
		return dialBare(replica, address)
	}
	pin, err := transport.ParsePin(pinned)
	if err != nil {
		return client{}, err
	}
	trust := transport.Trust{Pins: []transport.Pin{pin}}
	dialer := map[string]transport.Dialer{
		dtls.Name:         dtls.Dialer(address, trust),
		webtransport.Name: webtransport.Dialer("https://"+address, trust),
		websocket.Name:    websocket.Dialer("wss://"+address, trust),
	}[carrier]
	const patience = testgame.Patience
	c, err := transport.NewClient(replica, transport.ClientConfig{
		Dialers: []transport.Dialer{dialer}, Timeout: patience, DialTimeout: patience, HandshakeTimeout: patience,
	})
	return client{replica: replica, send: c.Send, receive: func() error {
		c.Receive()
		return c.Err()
	}}, err
}

// play runs each client once a tick. Real clients are not in step, so these take turns,
// in groups that are spread over the tick.
func play(carrier, address, pin string) error {
	const groups, joinsPerTurn = 20, 3
	interval := time.Second / time.Duration(*tickRate)
	var all [groups][]client
	joined := 0
	for turn, began := 0, time.Now(); ; turn++ {
		time.Sleep(time.Duration(turn)*interval/groups - time.Since(began))
		group := &all[turn%groups]
		for i := 0; i < joinsPerTurn && joined < *clients; i++ {
			c, err := dial(carrier, address, pin)
			if err != nil {
				return err
			}
			*group = append(*group, c)
			joined++
		}
		for _, c := range *group {
			if err := c.receive(); err != nil {
				return err
			}
			c.replica.Advance(interval)
			_, _ = testgame.Walk.Send(c.replica, testgame.Number{}) // it fails only until the first packet
			c.send()
		}
	}
}
