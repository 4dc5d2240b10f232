//go:build !js

package websocket_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/internal/testgame"
	"github.com/earshot-go/earshot/replicate/transport/websocket"
)

func TestPlay(t *testing.T) {
	g := testgame.New(t, transport.Config{})
	secure, pin, err := transport.SelfSigned()
	require.NoError(t, err)
	addr, err := websocket.Listen(g.Server, "127.0.0.1:0", websocket.Config{TLS: secure})
	require.NoError(t, err)
	p := g.Join("ann", websocket.Dialer("wss://"+addr.String(), transport.Trust{Pins: []transport.Pin{pin}}))
	g.UntilAll("it has converged", g.Converged)
	require.NoError(t, p.Ask(7))
	g.Until("it has a reply", func() bool { return len(p.Replies) == 1 })
	g.Server.Close()
	g.Until("it has left", p.Left)
	require.Equal(t, transport.Shutdown, p.Cause().Reason)
}
