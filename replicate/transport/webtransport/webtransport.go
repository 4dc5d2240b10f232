// Package webtransport carries a game over WebTransport, for browsers. Each frame is one
// datagram, and no stream is used.
//
// [Dialer] works natively and in a browser.
package webtransport

import (
	"context"
	"fmt"
	"net/url"

	"github.com/earshot-go/earshot/replicate/transport"
)

// Name is the carrier's name in events and logs.
const Name = "webtransport"

const (
	// frameLimit fits the 1,200 bytes that QUIC requires of every path.
	frameLimit = 1150
	// overhead is IPv4's and UDP's headers, QUIC's with its tag, the datagram's, and a
	// typical acknowledgement in the same packet.
	overhead = 28 + 23 + 4 + 5
)

// Dialer returns a dialer for an https:// URL. In a browser that lacks WebTransport it
// fails at once, so that the client goes on to its next dialer.
func Dialer(address string, trust transport.Trust) transport.Dialer {
	u, err := url.Parse(address)
	if err == nil && (u.Scheme != "https" || u.Host == "") {
		err = fmt.Errorf("%w: %q is not an https:// URL", transport.ErrConfig, address)
	}
	return func(ctx context.Context) (transport.Conn, error) {
		if err != nil {
			return transport.Conn{}, err
		}
		return dial(ctx, *u, trust)
	}
}
