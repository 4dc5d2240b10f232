// Udp is a server and a predicting client over real UDP, to copy as the start of
// a game. Read the tick methods in server.go and client.go first.
//
//	go run ./examples/udp                                      # both ends, on loopback
//	go run ./examples/udp -clients 200 -duration 30s -loss 10
//	go run ./examples/udp -serve 127.0.0.1:7777 -duration 1m   # or one end in each terminal
//	go run ./examples/udp -join 127.0.0.1:7777
//
// With both ends it exits non-zero unless, once the players stop, every client
// holds exactly what it should. handshake.go says what the transport guards against.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net/netip"
	"os"
	"sync"
	"time"
)

const maxClients = 4096

type options struct {
	clients          int
	duration, settle time.Duration
	loss             float64
	serve, join      netip.AddrPort
}

func main() {
	var o options
	flag.IntVar(&o.clients, "clients", 8, "`number` of clients, and of the server's seats")
	flag.DurationVar(&o.duration, "duration", 3*time.Second, "`time` to play for")
	flag.DurationVar(&o.settle, "settle", 10*time.Second, "longest `time` to wait afterwards for the clients to converge")
	flag.Float64Var(&o.loss, "loss", 0, "`percent` of datagrams that each end drops instead of sending")
	flag.TextVar(&o.serve, "serve", netip.AddrPort{}, "run only the server, on this `ip:port`")
	flag.TextVar(&o.join, "join", netip.AddrPort{}, "run only the clients, against this `ip:port`")
	flag.Parse()
	err := fmt.Errorf("unexpected argument %q", flag.Arg(0))
	if flag.NArg() == 0 {
		err = run(os.Stdout, o)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "udp:", err)
		os.Exit(1)
	}
}

func (o options) validate() error {
	switch {
	case o.clients < 1 || o.clients > maxClients:
		return fmt.Errorf("-clients must be from 1 to %d", maxClients)
	case !(o.loss >= 0 && o.loss <= 100):
		return errors.New("-loss must be from 0 to 100")
	case o.duration <= 0 || o.settle < 0:
		return errors.New("-duration must be positive, and -settle not negative")
	case o.serve.IsValid() && o.join.IsValid():
		return errors.New("give -serve or -join, or neither to run both ends")
	}
	return nil
}

func run(out io.Writer, o options) (err error) {
	if err := o.validate(); err != nil {
		return err
	}
	m := match{start: time.Now()}
	addr := o.join
	if !o.join.IsValid() {
		if addr = o.serve; !addr.IsValid() {
			addr = netip.MustParseAddrPort("127.0.0.1:0")
		}
		if m.server, err = newServer(addr, o.clients, o.loss); err != nil {
			return err
		}
		defer m.server.close()
		addr = m.server.addr()
	}
	for !o.serve.IsValid() && len(m.clients) < o.clients {
		c, err := newClient(addr, o.loss)
		if err != nil {
			return err
		}
		defer c.close()
		m.clients = append(m.clients, c)
	}
	fmt.Fprintf(out, "playing on %v for %v: %d seats, %g%% loss each way\n", addr, o.duration, o.clients, o.loss)
	if err := m.play(o.duration); err != nil {
		return err
	}
	if err := m.summarize(out, o.duration); err != nil || o.serve.IsValid() || o.join.IsValid() {
		return err
	}
	return m.converge(out, o.settle)
}

// match is the ends that this process runs.
type match struct {
	start   time.Time
	server  *server // nil with -join
	clients []*client
}

// play runs every end on its own goroutine, and returns when they have all stopped.
func (m *match) play(d time.Duration) error {
	var ends sync.WaitGroup
	until := time.Since(m.start) + d
	errs := make([]error, 1+len(m.clients))
	if m.server != nil {
		ends.Go(func() { errs[0] = loop(m.start, until, m.server.tick) })
	}
	for i, c := range m.clients {
		ends.Go(func() { errs[1+i] = loop(m.start, until, c.tick) })
	}
	ends.Wait()
	return errors.Join(errs...)
}

func loop(start time.Time, until time.Duration, tick func(now time.Duration) error) error {
	ticker := time.NewTicker(time.Second / tickRate)
	defer ticker.Stop()
	for time.Since(start) < until {
		<-ticker.C
		if err := tick(time.Since(start)); err != nil {
			return err
		}
	}
	return nil
}
