//go:build !js

package websocket_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	library "github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/internal/testgame"
	"github.com/earshot-go/earshot/replicate/transport/websocket"
)

// host serves a game's handler without TLS, on loopback, and returns its URL.
func host(t *testing.T, g *testgame.Game, cfg websocket.Config) string {
	handler, err := websocket.Handler(g.Server, cfg)
	require.NoError(t, err)
	web := httptest.NewServer(handler)
	t.Cleanup(web.Close)
	return strings.Replace(web.URL, "http", "ws", 1)
}

func TestOriginsAreChecked(t *testing.T) {
	g := testgame.New(t, transport.Config{})
	url := host(t, g, websocket.Config{Origins: []string{"*.game.test"}})
	for page, want := range map[string]int{
		"https://www.game.test": http.StatusSwitchingProtocols, "http" + url[2:]: http.StatusSwitchingProtocols,
		"https://other.test": http.StatusForbidden,
	} {
		socket, response, err := library.Dial(t.Context(), url, &library.DialOptions{HTTPHeader: http.Header{"Origin": {page}}})
		assert.Equal(t, want, response.StatusCode, page)
		if err == nil {
			require.NoError(t, socket.CloseNow())
		}
	}
	assert.EqualValues(t, 1, g.Server.Stats().Rejected)
}

func TestPlaintextStaysOnLoopback(t *testing.T) {
	g := testgame.New(t, transport.Config{})
	g.Join("ann", websocket.Dialer(host(t, g, websocket.Config{}), transport.Trust{}))
	g.UntilAll("it has converged", g.Converged)

	// The context has ended, so nothing would be dialled even if these were accepted.
	ended, end := context.WithCancel(t.Context())
	end()
	for _, url := range []string{"ws://game.test", "ws://localhost.game.test", "http://localhost", "localhost:80"} {
		_, err := websocket.Dialer(url, transport.Trust{})(ended)
		assert.ErrorIs(t, err, transport.ErrConfig, url)
	}

	handler, err := websocket.Handler(g.Server, websocket.Config{})
	require.NoError(t, err)
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil)) // which is not from loopback
	assert.Equal(t, http.StatusForbidden, response.Code)
	assert.Contains(t, response.Body.String(), "not encrypted")
}

func TestAProxyNamesTheClient(t *testing.T) {
	g := testgame.New(t, transport.Config{})
	client := netip.MustParseAddrPort("127.0.0.9:9")
	named := host(t, g, websocket.Config{Forwarded: func(*http.Request) (netip.AddrPort, error) { return client, nil }})
	unnamed := host(t, g, websocket.Config{Forwarded: func(*http.Request) (netip.AddrPort, error) { return client, errors.New("no header") }})
	ann, bob := g.Join("ann", websocket.Dialer(named, transport.Trust{})), g.Join("bob", websocket.Dialer(unnamed, transport.Trust{}))
	g.Until("one is in and one out", func() bool { return g.Converged(ann) && bob.Left() })
	assert.Equal(t, client, g.Seats["ann"].Peer.Remote())
}

func TestAShutdownClosesWithCode1001(t *testing.T) {
	g := testgame.New(t, transport.Config{})
	socket, _, err := library.Dial(t.Context(), host(t, g, websocket.Config{}), nil)
	require.NoError(t, err)
	require.NoError(t, socket.Write(t.Context(), library.MessageBinary, []byte{1, 1, 3}))
	g.Until("it has joined", func() bool { return len(g.Seats) == 1 })
	ended := make(chan error)
	go func() {
		var err error
		for err == nil {
			_, _, err = socket.Read(t.Context())
		}
		ended <- err
	}()
	g.Server.Close()
	assert.Equal(t, library.StatusGoingAway, library.CloseStatus(<-ended))
}

func TestWhatIsNoFrameEndsTheConnection(t *testing.T) {
	g := testgame.New(t, transport.Config{})
	url := host(t, g, websocket.Config{})
	for kind, size := range map[library.MessageType]int{library.MessageText: 3, library.MessageBinary: 20_000} {
		socket, _, err := library.Dial(t.Context(), url, nil)
		require.NoError(t, err)
		_ = socket.Write(t.Context(), kind, bytes.Repeat([]byte{1}, size)) // the server may close first
		_, _, err = socket.Read(t.Context())
		assert.Error(t, err)
	}
	assert.Zero(t, g.Server.Stats().FramesIn)
}

// upgraded returns a TCP connection on which the client's side of WebSocket may be written.
func upgraded(t *testing.T, url string) net.Conn {
	c, err := net.Dial("tcp", strings.TrimPrefix(url, "ws://"))
	require.NoError(t, err)
	t.Cleanup(func() { c.Close() })
	_, err = io.WriteString(c, "GET / HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"+
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n")
	require.NoError(t, err)
	var response []byte
	for !bytes.HasSuffix(response, []byte("\r\n\r\n")) {
		var b [1]byte
		_, err := c.Read(b[:])
		require.NoError(t, err)
		response = append(response, b[0])
	}
	return c
}

// message is an empty one from a client, with its first byte given.
func message(first byte) []byte { return []byte{first, 0x80, 0, 0, 0, 0} }

func TestPingsAreLimited(t *testing.T) {
	const rate, pongBytes = 100, 2
	g := testgame.New(t, transport.Config{PacketsPerSecond: rate})
	began := time.Now()
	c := upgraded(t, host(t, g, websocket.Config{}))
	_, err := c.Write(bytes.Repeat(message(0x89), 3000))
	require.NoError(t, err)
	_, err = io.ReadFull(c, make([]byte, pongBytes*(rate+rate/2)))
	require.NoError(t, err)
	assert.GreaterOrEqual(t, time.Since(began), 400*time.Millisecond, "a second's worth is answered at once, and the rest in time")
	assert.Positive(t, g.Server.Stats().Limited)
	g.Server.Close()
	assert.Less(t, g.Server.Stats().Limited, uint64(2000), "closing does not wait for the rest")
}

func TestEmptyFragmentsAreLimited(t *testing.T) {
	g := testgame.New(t, transport.Config{BytesPerSecond: 10_000})
	c := upgraded(t, host(t, g, websocket.Config{}))
	_, err := c.Write(append(message(0x02), bytes.Repeat(message(0x00), 10_000)...))
	require.NoError(t, err)
	g.Until("the client is slowed", func() bool { return g.Server.Stats().Limited > 0 })
}

func TestAConnectionWithoutAHandshakeIsClosed(t *testing.T) {
	g := testgame.New(t, transport.Config{HandshakeTimeout: 200 * time.Millisecond})
	secure, _, err := transport.SelfSigned()
	require.NoError(t, err)
	addr, err := websocket.Listen(g.Server, "127.0.0.1:0", websocket.Config{TLS: secure})
	require.NoError(t, err)
	c, err := net.Dial("tcp", addr.String())
	require.NoError(t, err)
	defer c.Close()
	g.Until("it is turned away", func() bool { return g.Server.Stats().Rejected == 1 && g.Server.Stats().Connections == 0 })
}
