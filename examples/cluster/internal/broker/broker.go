// Package broker embeds a nats-server, with JetStream, that listens on 127.0.0.1 alone.
package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/earshot-go/earshot/examples/cluster/store"
)

// bucketPayload is a max_payload that is enough to make the store's bucket.
const bucketPayload = 4096

// Config configures a server. Zero fields mean a free port and the server's own limits.
type Config struct {
	Dir        string // where JetStream keeps its files; without one there is no JetStream
	Port       int
	MaxPayload int32
	Adjust     func(*server.Options) // may change any other option
}

// Start returns a server that is ready for connections. Stop it with Shutdown.
func Start(cfg Config) (*server.Server, error) {
	options := &server.Options{
		Host: "127.0.0.1", Port: cmp.Or(cfg.Port, server.RANDOM_PORT), MaxPayload: cfg.MaxPayload,
		JetStream: cfg.Dir != "", StoreDir: cfg.Dir, NoSigs: true,
	}
	if cfg.Adjust != nil {
		cfg.Adjust(options)
	}
	if options.JetStream && cfg.MaxPayload != 0 && cfg.MaxPayload < bucketPayload {
		if err := makeBucket(cfg.Dir); err != nil {
			return nil, fmt.Errorf("starting NATS: %w", err)
		}
	}
	return start(options)
}

// makeBucket does so with a server of its own, for one whose messages are too small.
func makeBucket(dir string) error {
	s, err := start(&server.Options{DontListen: true, JetStream: true, StoreDir: dir, NoSigs: true})
	if err != nil {
		return err
	}
	defer s.Shutdown()
	nc, err := nats.Connect("", nats.InProcessServer(s), nats.Timeout(time.Minute))
	if err != nil {
		return err
	}
	defer nc.Close()
	js, err := jetstream.New(nc, jetstream.WithDefaultTimeout(time.Minute))
	if err == nil {
		_, err = store.OpenBucket(context.Background(), js)
	}
	return err
}

func start(options *server.Options) (*server.Server, error) {
	s, err := server.NewServer(options)
	if err != nil {
		return nil, fmt.Errorf("starting NATS: %w", err)
	}
	failed := make(fatal, 1)
	s.SetLogger(failed, false, false)
	s.Start()
	select {
	case err = <-failed:
	default:
		if s.ReadyForConnections(time.Minute) {
			return s, nil
		}
		err = errors.New("it did not become ready")
	}
	s.Shutdown()
	return nil, fmt.Errorf("starting NATS: %w", err)
}

// fatal is a logger, which is the only place where a server says that it cannot listen.
type fatal chan error

func (f fatal) Fatalf(format string, args ...any) {
	select {
	case f <- fmt.Errorf(format, args...):
	default:
	}
}

func (fatal) Noticef(string, ...any) {}
func (fatal) Warnf(string, ...any)   {}
func (fatal) Errorf(string, ...any)  {}
func (fatal) Debugf(string, ...any)  {}
func (fatal) Tracef(string, ...any)  {}
