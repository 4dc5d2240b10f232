// Package bus connects to NATS with the settings that suit state which is
// restated every tick: see [Connect].
package bus

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/time/rate"
)

// ErrURL reports a list of servers in which a host or a port is missing.
var ErrURL = errors.New("each NATS URL needs a host and a port, as in nats://HOST:PORT")

// CheckURLs returns [ErrURL] unless every one of the comma-separated URLs is
// complete. nats.go would fill the gaps with a default server.
func CheckURLs(urls string) error {
	for one := range strings.SplitSeq(urls, ",") {
		if one = strings.TrimSpace(one); !strings.Contains(one, "://") {
			one = "nats://" + one
		}
		// The error leaves the URL out, since it may hold a password.
		if u, err := url.Parse(one); err != nil || u.Hostname() == "" || u.Port() == "" {
			return ErrURL
		}
	}
	return nil
}

// Conn is a connection whose state can be read without waiting.
//
// nats.go holds a connection's lock throughout each attempt to reconnect, so a server
// that does not answer blocks Publish, Subscribe and even IsConnected for seconds at
// a time. A tick must leave the connection alone unless [Conn.Up].
type Conn struct {
	*nats.Conn
	down       atomic.Bool
	recoveries atomic.Uint64
	refusals   atomic.Uint64
	limit      atomic.Int64
	closed     atomic.Pointer[error]
}

// Connect connects to one of the comma-separated servers, or fails. After that it
// reconnects for as long as it takes, and tells logf of each change and error.
// Options override its own, and must not replace its handlers.
func Connect(urls string, logf func(format string, args ...any), options ...nats.Option) (*Conn, error) {
	if err := CheckURLs(urls); err != nil {
		return nil, err
	}
	c, complaint := new(Conn), rate.Sometimes{Interval: 10 * time.Second}
	var err error
	c.Conn, err = nats.Connect(urls, append([]nats.Option{
		nats.Timeout(5 * time.Second),
		// By default it closes for good after 60 attempts, two seconds apart.
		nats.MaxReconnects(-1),
		nats.ReconnectWait(200 * time.Millisecond),
		// By default it saves 8 MiB while away, and then replays those old ticks.
		nats.ReconnectBufSize(-1),
		// By default a server that stops reading blocks Publish for a minute.
		nats.FlusherTimeout(2 * time.Second),
		// A failed write discards the buffer, which may have held subscriptions.
		nats.ReconnectOnFlusherError(),
		// By default a link that dies silently takes minutes to be noticed.
		nats.PingInterval(5 * time.Second),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			c.down.Store(true)
			logf("lost NATS: %v", err)
		}),
		nats.ReconnectHandler(func(nc *nats.Conn) {
			c.limit.Store(nc.MaxPayload())
			c.down.Store(false)
			c.recoveries.Add(1)
			logf("back on NATS")
		}),
		nats.ClosedHandler(func(nc *nats.Conn) {
			c.closed.Store(new(errors.Join(nats.ErrConnectionClosed, nc.LastError())))
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			switch {
			case errors.Is(err, nats.ErrSlowConsumer):
				// An overflow is reported once for every cell, and shows in their sequence numbers.
			case isRefusal(err):
				count := c.refusals.Add(1)
				complaint.Do(func() { logf("NATS refused a subscription (%d so far): %v", count, err) })
			default:
				logf("%v", err)
			}
		}),
	}, options...)...)
	if err != nil {
		return nil, fmt.Errorf("connecting to NATS: %w", err)
	}
	c.limit.Store(c.MaxPayload())
	return c, nil
}

// isRefusal reports whether a server has refused a subscription. It does so after
// Subscribe has succeeded, keeps the connection open, and need not say which.
func isRefusal(err error) bool {
	return errors.Is(err, nats.ErrMaxSubscriptionsExceeded) ||
		errors.Is(err, nats.ErrPermissionViolation) && strings.Contains(err.Error(), "for Subscription")
}

// Refusals returns how many subscriptions the server has refused, for its limit on
// their number or for lack of permission.
func (c *Conn) Refusals() uint64 { return c.refusals.Load() }

// Confirm waits until the server has seen every subscription so far, and fails if its
// last complaint was to refuse one. It is for those without which a part cannot start.
func (c *Conn) Confirm() error {
	if err := c.FlushTimeout(time.Minute); err != nil {
		return err
	}
	if err := c.LastError(); isRefusal(err) {
		return err
	}
	return nil
}

// Limit returns the server's max_payload, which can change with a reconnection.
func (c *Conn) Limit() int { return int(c.limit.Load()) }

// Send publishes a copy of a message if the connection is up, and reports whether it did.
func (c *Conn) Send(subject string, message []byte) bool {
	return c.Up() && c.Publish(subject, message) == nil
}

// Up reports whether the connection is usable. It lags a moment behind, so the tick
// in which the server goes can still be held up by one attempt to reconnect.
func (c *Conn) Up() bool { return !c.down.Load() && c.Err() == nil }

// Recoveries returns how many times the connection has come back.
func (c *Conn) Recoveries() uint64 { return c.recoveries.Load() }

// Err returns an error once the connection has closed for good, which nats.go does
// after most errors that a server reports.
func (c *Conn) Err() error {
	if err := c.closed.Load(); err != nil {
		return *err
	}
	return nil
}

// Close closes the connection for good.
func (c *Conn) Close() {
	c.closed.Store(&nats.ErrConnectionClosed)
	c.Conn.Close()
}
