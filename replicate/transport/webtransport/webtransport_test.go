//go:build !js

package webtransport_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	library "github.com/quic-go/webtransport-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/internal/testgame"
	"github.com/earshot-go/earshot/replicate/transport/webtransport"
)

func listen(t *testing.T, g *testgame.Game, origins ...string) (string, transport.Trust) {
	secure, pin, err := transport.SelfSigned()
	require.NoError(t, err)
	addr, err := webtransport.Listen(g.Server, "127.0.0.1:0", webtransport.Config{TLS: secure, Origins: origins})
	require.NoError(t, err)
	return addr.String(), transport.Trust{Pins: []transport.Pin{pin}}
}

func TestOriginsAreChecked(t *testing.T) {
	g := testgame.New(t, transport.Config{})
	addr, trust := listen(t, g, "*.game.test")
	for page, want := range map[string]int{
		"https://www.game.test": http.StatusOK, "https://" + addr: http.StatusOK, "https://other.test": http.StatusForbidden,
	} {
		client := library.Transport{TLSClientConfig: trust.TLS("localhost")}
		response, session, err := client.Dial(t.Context(), "https://"+addr, http.Header{"Origin": {page}})
		require.NotNil(t, response, err)
		assert.Equal(t, want, response.StatusCode, page)
		if err == nil {
			require.NoError(t, session.CloseWithError(0, ""))
		}
	}
	g.Until("all are gone", func() bool { return g.Server.Stats().Connections == 0 })
	assert.Positive(t, g.Server.Stats().Rejected)
}

func TestAConnectionWithoutASessionIsClosed(t *testing.T) {
	g := testgame.New(t, transport.Config{HandshakeTimeout: time.Second})
	addr, trust := listen(t, g)
	secure := trust.TLS("localhost")
	secure.NextProtos = []string{http3.NextProtoH3}
	var c *quic.Conn
	g.Until("a handshake is done in time", func() bool {
		c, _ = quic.DialAddr(t.Context(), addr, secure, &quic.Config{KeepAlivePeriod: time.Second})
		return c != nil
	})
	g.Until("it is closed", func() bool { return c.Context().Err() != nil && g.Server.Stats().Connections == 0 })
}

func TestTheLargestFrameArrives(t *testing.T) {
	g := testgame.New(t, transport.Config{})
	addr, trust := listen(t, g)
	conn, err := webtransport.Dialer("https://"+addr, trust)(t.Context())
	require.NoError(t, err)
	defer conn.Close(transport.Quit)
	unknown := make([]byte, conn.FrameLimit)
	unknown[0] = 0x7f
	g.Until("it has arrived", func() bool {
		require.NoError(t, conn.Write(unknown))
		return g.Server.Stats().BytesIn >= uint64(len(unknown))
	})
}

func TestOnlyHTTPSIsDialled(t *testing.T) {
	_, err := webtransport.Dialer("http://localhost", transport.Trust{})(t.Context())
	assert.ErrorIs(t, err, transport.ErrConfig)
}
