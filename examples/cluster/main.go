// Command cluster spreads a world over simulation nodes and gateways, joined by NATS.
//
// With no flags it runs a NATS server, two nodes, three gateways and 1,000 players
// on loopback for ten seconds, and checks every replica against the truth. With
// -nats and -role it runs one part. See -help, and docs/scaling.md.
//
// Copy the module, and put your own game in package game.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/earshot-go/earshot/examples/cluster/internal/demo"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := demo.Main(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}
