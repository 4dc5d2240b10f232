// Package testbed gives tests a NATS server of their own, and ways to wait.
package testbed

import (
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/cluster/bus"
	"github.com/earshot-go/earshot/examples/cluster/internal/broker"
)

// Patience is how long a test waits for something that should take a moment.
const Patience = time.Minute

// Must panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Server starts a server that lasts as long as the test.
func Server(t testing.TB, cfg broker.Config) *server.Server {
	t.Helper()
	if cfg.Dir == "" {
		cfg.Dir = t.TempDir()
	}
	s, err := broker.Start(cfg)
	require.NoError(t, err)
	t.Cleanup(s.Shutdown)
	return s
}

// Connect makes a connection that lasts as long as the test.
func Connect(t testing.TB, url string, options ...nats.Option) *bus.Conn {
	t.Helper()
	nc, err := bus.Connect(url, func(string, ...any) {}, options...)
	require.NoError(t, err)
	t.Cleanup(nc.Close)
	return nc
}

// Flush makes a round trip on each connection in turn. Whatever an earlier one had
// published has then reached the later ones' subscriptions.
func Flush(t testing.TB, conns ...*bus.Conn) {
	t.Helper()
	for _, nc := range conns {
		require.NoError(t, nc.FlushTimeout(Patience))
	}
}

// Drain returns the messages that are waiting in a channel.
func Drain(inbox chan *nats.Msg) (messages []*nats.Msg) {
	for range len(inbox) {
		messages = append(messages, <-inbox)
	}
	return messages
}

// Await calls done, on the test's goroutine, until it reports true.
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := time.Millisecond; !done(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(pause)
	}
}
