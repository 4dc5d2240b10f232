//go:build !js

package server

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/roster"
)

const patience = time.Minute

// host is a running server on a loopback port.
type host struct {
	*Server
	t   *testing.T
	ctx context.Context
	url string
}

func newHost(t *testing.T, tweaks ...func(*Server)) *host {
	t.Helper()
	s, err := New(Config{})
	require.NoError(t, err)
	for _, tweak := range tweaks {
		tweak(s)
	}
	web := httptest.NewServer(s)
	t.Cleanup(web.Close)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { assert.NoError(t, s.Run(ctx)) })
	return &host{s, t, ctx, web.URL}
}

// dial returns the status of the handshake, and the socket if there is one.
func (h *host) dial(origin string) (*websocket.Conn, int) {
	h.t.Helper()
	conn, response, err := websocket.Dial(h.ctx, h.url, &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}})
	require.NotNil(h.t, response, "%v", err)
	if conn != nil {
		h.t.Cleanup(func() { _ = conn.CloseNow() })
	}
	return conn, response.StatusCode
}

func (h *host) greet(token string) *websocket.Conn {
	h.t.Helper()
	conn, _ := h.dial(h.url)
	require.NoError(h.t, wsjson.Write(h.ctx, conn, game.Hello{Token: token}))
	return conn
}

func (h *host) join(token string) (*websocket.Conn, game.Welcome) {
	h.t.Helper()
	conn := h.greet(token)
	var notice game.Notice
	require.NoError(h.t, wsjson.Read(h.ctx, conn, &notice))
	return conn, *notice.Welcome
}

// closed reads until the server closes the socket, and returns the status.
func (h *host) closed(conn *websocket.Conn) websocket.StatusCode {
	h.t.Helper()
	for {
		if _, _, err := conn.Read(h.ctx); err != nil {
			require.NoError(h.t, h.ctx.Err(), "the server left the socket open")
			return websocket.CloseStatus(err)
		}
	}
}

func (h *host) awaitSockets(n int) {
	h.t.Helper()
	require.Eventually(h.t, func() bool { return len(h.sockets) == n }, patience, time.Millisecond)
}

func (h *host) state(seat int) roster.SeatState {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.room.roster.State(seat)
}

func TestOnlyThePagesOwnOriginConnects(t *testing.T) {
	h := newHost(t)
	for origin, want := range map[string]int{
		h.url:                      http.StatusSwitchingProtocols,
		"http://elsewhere.example": http.StatusForbidden,
		"http://127.0.0.1:1":       http.StatusForbidden,
		"null":                     http.StatusForbidden,
	} {
		_, status := h.dial(origin)
		assert.Equal(t, want, status, origin)
	}
}

func TestSocketsAreBounded(t *testing.T) {
	h := newHost(t, func(s *Server) { s.helloTimeout = patience })
	var last *websocket.Conn
	for range maxSockets {
		last, _ = h.dial(h.url)
		require.NotNil(t, last)
	}
	_, status := h.dial(h.url)
	assert.Equal(t, http.StatusServiceUnavailable, status)
	require.NoError(t, last.CloseNow())
	h.awaitSockets(maxSockets - 1)
	h.join("")
}

func TestAFullRoomSaysSo(t *testing.T) {
	h := newHost(t)
	for range game.Seats {
		h.join("")
	}
	assert.Equal(t, websocket.StatusTryAgainLater, h.closed(h.greet("")))
}

func TestABadMessageClosesItsSocket(t *testing.T) {
	long, err := json.Marshal(game.Settings{Name: strings.Repeat("x", maxMessageBytes)})
	require.NoError(t, err)
	h := newHost(t)
	for name, c := range map[string]struct {
		message
		want websocket.StatusCode
	}{
		"too long":     {message{long, true}, websocket.StatusMessageTooBig},
		"not JSON":     {message{[]byte("{"), true}, websocket.StatusPolicyViolation},
		"not a packet": {message{[]byte{0xff}, false}, websocket.StatusPolicyViolation},
	} {
		stranger, _ := h.dial(h.url)
		seated, _ := h.join("")
		for _, conn := range []*websocket.Conn{stranger, seated} {
			require.NoError(t, write(h.ctx, conn, c.message, patience))
			assert.Equal(t, c.want, h.closed(conn), name)
		}
	}
	h.awaitSockets(0)
}

func TestSilenceClosesASocket(t *testing.T) {
	h := newHost(t, func(s *Server) { s.helloTimeout = time.Millisecond })
	mute, _ := h.dial(h.url)
	h.closed(mute)

	h = newHost(t, func(s *Server) { s.socketTimeout = time.Millisecond })
	h.closed(h.greet(""))
	h.awaitSockets(0)
	assert.Equal(t, roster.SeatHeld, h.state(0))
}

func TestASecondSocketTakesOverASeat(t *testing.T) {
	h := newHost(t)
	old, first := h.join("")
	taker, again := h.join(first.Token)
	assert.Equal(t, game.Welcome{Token: first.Token, Seat: first.Seat, Resumed: true}, again)
	assert.Equal(t, statusTakenOver, h.closed(old))
	h.awaitSockets(1)
	assert.Equal(t, roster.SeatTaken, h.state(first.Seat))

	require.NoError(t, wsjson.Write(h.ctx, taker, game.Settings{Budget: 20_000}))
	require.Eventually(t, func() bool {
		h.mu.Lock()
		defer h.mu.Unlock()
		return h.room.guests[first.Seat].settings.Budget == 20_000
	}, patience, time.Millisecond, "the second socket is still heard")
	require.NoError(t, taker.CloseNow())
	h.awaitSockets(0)
	assert.Equal(t, roster.SeatHeld, h.state(first.Seat))
}

// FuzzReceive checks that nothing a seated client sends can stop the game.
func FuzzReceive(f *testing.F) {
	f.Add([]byte(`{"name":"\ud800","budget":-5,"truth":true}`), true)
	f.Add([]byte{1, 0, 0, 0, 0, 0, 0, 0, 0}, false)
	r, err := newRoom(Config{})
	require.NoError(f, err)
	g, err := r.join(game.Hello{})
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, data []byte, text bool) {
		if err := r.receive(g, message{data, text}); err != nil {
			require.ErrorIs(t, err, errBadMessage)
		}
		require.NoError(t, r.tick(r.now+game.Tick))
	})
}
