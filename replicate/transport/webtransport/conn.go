//go:build !js

package webtransport

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/internal/listen"
)

// quicConfig allows a peer the streams that HTTP/3 needs for one session, and little
// memory for them.
func quicConfig(handshake time.Duration) *quic.Config {
	const window = 32 << 10
	return &quic.Config{
		EnableDatagrams: true, EnableStreamResetPartialDelivery: true, RequireStreamCreditRelease: true,
		HandshakeIdleTimeout: handshake / 2, // the whole handshake gets twice this
		MaxIdleTimeout:       time.Hour,     // silence is for the frames to notice
		InitialPacketSize:    1200, DisablePathMTUDiscovery: true,
		MaxIncomingStreams: 2, MaxIncomingUniStreams: 8,
		InitialStreamReceiveWindow: window, MaxStreamReceiveWindow: window,
		InitialConnectionReceiveWindow: 2 * window, MaxConnectionReceiveWindow: 2 * window,
	}
}

// hangUp closes a connection. Nothing less ends a SendDatagram that waits for room.
func hangUp(c *quic.Conn, why string) {
	_ = c.CloseWithError(quic.ApplicationErrorCode(http3.ErrCodeNoError), why) // it never fails
}

func carrier(session *webtransport.Session, c *quic.Conn) transport.Conn {
	context.AfterFunc(session.Context(), func() { hangUp(c, "") })
	return transport.Conn{
		// With the session's context, this would pass over what came before the end.
		Read: func() ([]byte, error) { return session.ReceiveDatagram(context.Background()) },
		Write: func(frame []byte) error {
			err := session.SendDatagram(frame)
			if _, tooLarge := errors.AsType[*quic.DatagramTooLargeError](err); tooLarge && len(frame) > frameLimit {
				return nil // lost, as on any path that it does not fit
			}
			return err
		},
		Close:   func(reason transport.Reason) { hangUp(c, reason.String()) },
		Carrier: Name, Remote: listen.AddrPort(c.RemoteAddr().String()), FrameLimit: frameLimit, Overhead: overhead,
	}
}

func dial(ctx context.Context, u url.URL, trust transport.Trust) (transport.Conn, error) {
	secure := trust.TLS(u.Hostname())
	secure.NextProtos = []string{http3.NextProtoH3}
	c, err := quic.DialAddr(ctx, net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "443")), secure, quicConfig(time.Hour))
	if err != nil {
		return transport.Conn{}, err
	}
	// Dial does not heed the context while it waits for the server's response.
	keep := context.AfterFunc(ctx, func() { hangUp(c, "") })
	session, err := open(ctx, c, u)
	if !keep() || err != nil {
		hangUp(c, "")
		return transport.Conn{}, cmp.Or(ctx.Err(), err)
	}
	return carrier(session, c), nil
}

func open(ctx context.Context, c *quic.Conn, u url.URL) (*webtransport.Session, error) {
	client, err := new(webtransport.Transport).NewClientConn(c)
	if err != nil {
		return nil, err
	}
	_, session, err := client.Dial(ctx, u.String(), nil)
	return session, err
}
