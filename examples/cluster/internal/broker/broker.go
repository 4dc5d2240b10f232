// Package broker embeds a nats-server that listens on 127.0.0.1 alone.
package broker

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// Config configures a server. Zero fields mean a free port and the server's own limits.
type Config struct {
	Port       int
	MaxPayload int32
	MaxPending int64
}

// Start returns a server that is ready for connections. Stop it with Shutdown.
func Start(cfg Config) (*server.Server, error) {
	s, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: cmp.Or(cfg.Port, server.RANDOM_PORT),
		MaxPayload: cfg.MaxPayload, MaxPending: cfg.MaxPending,
		NoSigs: true,
	})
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
