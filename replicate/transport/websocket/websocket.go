// Package websocket carries a game over WebSocket, for wherever UDP is blocked. Each
// frame is one binary message. It is reliable, so a lost segment holds up all later ones.
//
// [Dialer] works natively and in a browser.
package websocket

import (
	"context"
	"fmt"
	"net/netip"
	"net/url"

	"github.com/earshot-go/earshot/replicate/transport"
)

// Name is the carrier's name in events and logs.
const Name = "websocket"

const (
	frameLimit = 16 << 10
	// overhead is IPv4's header, TCP's with timestamps, a TLS 1.3 record's, and a server's message's.
	overhead = 20 + 32 + 22 + 4
)

// Dialer returns a dialer for a wss:// URL. It takes ws://, which is not encrypted, only
// for localhost or a loopback address.
func Dialer(address string, trust transport.Trust) transport.Dialer {
	u, err := url.Parse(address)
	if err == nil && u.Scheme != "wss" && (u.Scheme != "ws" || !isLoopback(u.Hostname())) {
		err = fmt.Errorf("%w: %q is neither wss://, nor ws:// on loopback", transport.ErrConfig, address)
	}
	return func(ctx context.Context) (transport.Conn, error) {
		if err != nil {
			return transport.Conn{}, err
		}
		return dial(ctx, u, trust)
	}
}

func isLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && addr.IsLoopback()
}
