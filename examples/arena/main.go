//go:build !js

// Command arena serves a top-down shooter that is played in a browser. It builds
// its own WebAssembly client, so run it from its folder, with Go installed:
//
//	go -C examples/arena run .
package main

import (
	"context"
	"crypto/tls"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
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
	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/websocket"
	"github.com/earshot-go/earshot/replicate/transport/webtransport"
)

const (
	// maxConnections bounds TCP connections of every kind. More wait to be accepted.
	maxConnections = 256
	readTimeout    = 10 * time.Second
)

type options struct {
	addr              string
	certFile, keyFile string
	game              server.Config
}

func main() {
	var o options
	flag.StringVar(&o.addr, "addr", "127.0.0.1:8080", "the `address` to serve on, by TCP and UDP")
	flag.StringVar(&o.certFile, "cert", "", "a PEM `file` of certificates, in place of a self-signed one")
	flag.StringVar(&o.keyFile, "key", "", "the PEM `file` of the key for -cert")
	flag.IntVar(&o.game.Bots, "bots", game.Seats, "how many bots play while there are seats for them")
	flag.BoolVar(&o.game.Gentle, "gentle", false, "bots leave people alone")
	flag.Uint64Var(&o.game.Seed, "seed", 1, "picks the forest")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, buildClient, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "arena:", err)
		os.Exit(1)
	}
}

// run serves the game until ctx ends.
func run(ctx context.Context, o options, build func(context.Context) (map[string][]byte, error), out io.Writer) error {
	arena, err := server.New(o.game)
	if err != nil {
		return err
	}
	defer arena.Transport.Close()
	secure, pin, err := o.certificate()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", o.addr)
	if err != nil {
		return err
	}
	defer listener.Close()
	fmt.Fprintln(out, "Building the WebAssembly client...")
	client, err := build(ctx)
	if err != nil {
		return err
	}

	sockets, err := websocket.Handler(arena.Transport, websocket.Config{})
	if err != nil {
		return err
	}
	if _, err := webtransport.Listen(arena.Transport, listener.Addr().String(), webtransport.Config{TLS: secure}); err != nil {
		fmt.Fprintln(out, "Pages will use WebSocket, as WebTransport could not start:", err)
	}
	site := &http.Server{
		Handler:        newSite(sockets, pin, client),
		ReadTimeout:    readTimeout,
		WriteTimeout:   5 * time.Minute, // the client is several megabytes
		MaxHeaderBytes: 16 << 10,
		// A browser breaks off many handshakes over a self-signed certificate.
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}

	group, ctx := errgroup.WithContext(ctx)
	context.AfterFunc(ctx, func() { site.Close() })
	group.Go(func() error { return arena.Run(ctx) })
	group.Go(func() error {
		err := site.Serve(listenToBothSchemes(netutil.LimitListener(listener, maxConnections), secure))
		if errors.Is(err, http.ErrServerClosed) {
			return nil
		}
		return err
	})
	fmt.Fprintf(out, "Play at http://%s\n", listener.Addr())
	return group.Wait()
}

// certificate loads the one that was named, or else makes one, which pages must pin.
func (o options) certificate() (cfg *tls.Config, pin string, err error) {
	if o.certFile == "" && o.keyFile == "" {
		cfg, pin, err := transport.SelfSigned()
		return cfg, pin.String(), err
	}
	certificate, err := tls.LoadX509KeyPair(o.certFile, o.keyFile)
	if err != nil {
		return nil, "", fmt.Errorf("reading -cert and -key: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{certificate}}, "", nil
}
