// Command arena serves a top-down shooter that is played in a browser. It builds
// its own WebAssembly client, so run it from its folder, with Go installed:
//
//	go -C examples/arena run .
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/net/netutil"
	"golang.org/x/sync/errgroup"

	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/examples/arena/server"
)

// maxConnections bounds TCP connections of every kind. More wait to be accepted.
const maxConnections = 256

func main() {
	var cfg server.Config
	addr := flag.String("addr", "127.0.0.1:8080", "the `address` to serve on")
	flag.IntVar(&cfg.Bots, "bots", game.Seats, "how many bots play while there are seats for them")
	flag.BoolVar(&cfg.Gentle, "gentle", false, "bots leave people alone")
	flag.Uint64Var(&cfg.Seed, "seed", 1, "picks the forest")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *addr, cfg, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "arena:", err)
		os.Exit(1)
	}
}

// run serves the game until ctx ends.
func run(ctx context.Context, addr string, cfg server.Config, out io.Writer) error {
	arena, err := server.New(cfg)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	defer listener.Close()
	fmt.Fprintln(out, "Building the WebAssembly client...")
	client, err := buildClient(ctx)
	if err != nil {
		return err
	}

	group, ctx := errgroup.WithContext(ctx)
	site := &http.Server{
		Handler:        newSite(arena, client),
		BaseContext:    func(net.Listener) context.Context { return ctx }, // which ends the WebSockets too
		ReadTimeout:    10 * time.Second,
		WriteTimeout:   time.Minute,
		MaxHeaderBytes: 16 << 10,
	}
	context.AfterFunc(ctx, func() { site.Close() })
	group.Go(func() error { return arena.Run(ctx) })
	group.Go(func() error {
		if err := site.Serve(netutil.LimitListener(listener, maxConnections)); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	fmt.Fprintf(out, "Play at http://%s\n", listener.Addr())
	return group.Wait()
}
