// Outpost serves a small co-operative survival game, with bots that join as any client
// does. It is the program to copy as the start of a persistent world; see docs/outpost.md.
package main

//go:generate go run . -schema outpost.schema

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/earshot-go/earshot/examples/outpost/bot"
	"github.com/earshot-go/earshot/examples/outpost/game"
	"github.com/earshot-go/earshot/replicate/transport"
)

const maxBots = 48

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the loopback `address` for HTTP and WebSocket")
	bots := flag.Int("bots", 4, fmt.Sprintf("how many bots play, up to %d", maxBots))
	schemaFile := flag.String("schema", "", "save the schema to this `file`, and exit")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if *schemaFile != "" {
		err = saveSchema(*schemaFile)
	} else {
		err = serve(ctx, *address, *bots, os.Stdout, slog.Default())
	}
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func saveSchema(name string) error {
	data, err := game.Schema.MarshalBinary()
	if err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o644)
}

// serve runs the game until the context ends. Its first line of output says where.
func serve(ctx context.Context, address string, bots int, out io.Writer, logger *slog.Logger) error {
	if bots < 0 || bots > maxBots {
		return fmt.Errorf("-bots is %d, and may be 0 to %d", bots, maxBots)
	}
	h, err := newHost(logger)
	if err != nil {
		return err
	}
	defer h.server.Close()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	mux, err := h.listen(listener.Addr().(*net.TCPAddr))
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "The outpost is at http://%v\n", listener.Addr())
	if files, err := buildPage("web"); err != nil {
		logger.Warn("browsers cannot play, though other clients can", "error", err)
		mux.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		})
	} else {
		mux.Handle("GET /", files)
	}

	web := &http.Server{Handler: mux, ReadTimeout: 10 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 16 << 10}
	group, ctx := errgroup.WithContext(ctx)
	context.AfterFunc(ctx, func() { web.Close() })
	group.Go(func() error {
		if err := web.Serve(listener); ctx.Err() == nil {
			return err
		}
		return nil
	})
	group.Go(func() error { return h.run(ctx) })
	for i := range bots {
		group.Go(func() error {
			if err := h.runBot(ctx, i); err != nil {
				logger.Error("a bot has stopped", "error", err)
			}
			return nil
		})
	}
	return group.Wait()
}

// runBot plays one bot. They take the carriers in turn.
func (h *host) runBot(ctx context.Context, i int) error {
	dialers, err := h.login.routes.dialers()
	if err != nil {
		return err
	}
	b, err := bot.New()
	if err != nil {
		return err
	}
	return b.Run(ctx, transport.ClientConfig{
		Dialers: dialers[i%len(dialers):],
		Token:   func(context.Context) (string, error) { return h.login.sign(fmt.Sprintf("bot %d", i+1)) },
	})
}
