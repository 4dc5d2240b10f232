//go:build !js

package websocket

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"time"

	"github.com/coder/websocket"

	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/internal/listen"
)

// closeTimeout bounds the closing handshake, for which the library would wait ten seconds.
const closeTimeout = time.Second

// conn is a WebSocket and the connection under it. Its calls take no deadline, which
// would cost an allocation each: closing is what ends them.
type conn struct {
	socket  *websocket.Conn
	raw     net.Conn
	message bytes.Buffer
}

func (c *conn) carrier(remote netip.AddrPort) transport.Conn {
	c.socket.SetReadLimit(frameLimit)
	return transport.Conn{
		Read: c.read, Write: c.write, Close: c.close,
		Carrier: Name, Remote: remote, FrameLimit: frameLimit, Overhead: overhead, Reliable: true,
	}
}

func (c *conn) read() ([]byte, error) {
	kind, r, err := c.socket.Reader(context.Background())
	if err != nil {
		return nil, err
	}
	if kind != websocket.MessageBinary {
		return nil, errors.New("websocket: a text message, where frames are binary")
	}
	c.message.Reset()
	_, err = c.message.ReadFrom(r)
	return c.message.Bytes(), err
}

func (c *conn) write(frame []byte) error {
	return c.socket.Write(context.Background(), websocket.MessageBinary, frame)
}

func (c *conn) close(reason transport.Reason) {
	defer time.AfterFunc(closeTimeout, func() { tcpUnder(c.raw).Close() }).Stop()
	code := websocket.StatusNormalClosure
	if reason == transport.Shutdown {
		code = websocket.StatusGoingAway
	}
	_ = c.socket.Close(code, reason.String()) // it is closed either way
}

// tcpUnder returns the connection under any TLS, whose own Close may wait for the other end.
func tcpUnder(c net.Conn) net.Conn {
	if secure, ok := c.(interface{ NetConn() net.Conn }); ok {
		return secure.NetConn()
	}
	return c
}

func dial(ctx context.Context, u *url.URL, trust transport.Trust) (transport.Conn, error) {
	c := new(conn)
	dialled := &http.Transport{TLSClientConfig: trust.TLS(u.Hostname()), Proxy: http.ProxyFromEnvironment}
	defer dialled.CloseIdleConnections()
	client := &http.Client{
		Transport: dialled,
		// A redirect could lead to another host, or out of TLS.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) { c.raw = info.Conn }})
	var err error
	c.socket, _, err = websocket.Dial(ctx, u.String(), &websocket.DialOptions{HTTPClient: client})
	if err != nil {
		return transport.Conn{}, err
	}
	return c.carrier(listen.AddrPort(c.raw.RemoteAddr().String())), nil
}
