// Package bus connects to NATS with the settings that suit state which is
// restated every tick: see [Connect].
package bus

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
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

// Connect connects to one of the comma-separated servers, or fails. After that it
// reconnects for as long as it takes. Options override its own.
func Connect(urls string, options ...nats.Option) (*nats.Conn, error) {
	if err := CheckURLs(urls); err != nil {
		return nil, err
	}
	nc, err := nats.Connect(urls, append([]nats.Option{
		nats.Timeout(10 * time.Second),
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
		// By default it prints a line for every subscription that overflows. The
		// loss shows in the cells' sequence numbers.
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
	}, options...)...)
	if err != nil {
		return nil, fmt.Errorf("connecting to NATS: %w", err)
	}
	return nc, nil
}

// Closed returns an error once the connection has closed for good, which nats.go
// does after most errors that the server reports.
func Closed(nc *nats.Conn) error {
	if !nc.IsClosed() {
		return nil
	}
	return errors.Join(nats.ErrConnectionClosed, nc.LastError())
}
