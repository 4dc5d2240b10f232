//go:build !js

package server

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	coder "github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/arena/client"
	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/replicate/transport"
	"github.com/earshot-go/earshot/replicate/transport/websocket"
)

const patience = time.Minute

// startServer runs a game on a loopback port, and returns its WebSocket's URL.
func startServer(t *testing.T) (url string, stop func()) {
	t.Helper()
	s, err := New(Config{Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	handler, err := websocket.Handler(s.Transport, websocket.Config{})
	require.NoError(t, err)
	web := httptest.NewServer(handler)
	t.Cleanup(web.Close)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { assert.NoError(t, s.Run(ctx)) })
	return strings.Replace(web.URL, "http", "ws", 1), stop
}

// visit is a session on real time.
type visit struct {
	*client.Session
	t     *testing.T
	began time.Time
}

func newVisit(t *testing.T, url, token string) visit {
	t.Helper()
	session, err := client.NewSession(token, websocket.Dialer(url, transport.Trust{}))
	require.NoError(t, err)
	t.Cleanup(session.Close)
	return visit{session, t, time.Now()}
}

func (v visit) until(done func(client.Screen) bool) client.Screen {
	v.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(game.Tick / 2) {
		screen, err := v.Frame(client.Controls{}, time.Since(v.began))
		require.NoError(v.t, err)
		if done(screen) {
			return screen
		}
		require.True(v.t, time.Now().Before(deadline), "gave up waiting, with the trouble %q", screen.Trouble)
	}
}

func (v visit) untilTold(text string) {
	v.t.Helper()
	v.until(func(s client.Screen) bool { return strings.Contains(s.Trouble, text) })
}

func playing(s client.Screen) bool { return s.Me != nil && s.Report != nil }

func TestATokenKeepsItsSeatAndNoOther(t *testing.T) {
	url, stop := startServer(t)
	token := rand.Text()
	first := newVisit(t, url, token)
	seat := first.until(playing).Me.Seat
	assert.NotEqual(t, seat, newVisit(t, url, rand.Text()).until(playing).Me.Seat)

	taker := newVisit(t, url, token)
	assert.Equal(t, seat, taker.until(playing).Me.Seat)
	first.untilTold("Another page")
	newVisit(t, url, "short").untilTold("short enough to guess")
	stop()
	taker.untilTold("shut down")
}

func TestSimulatedLossOnlyDelaysAReliableCarrier(t *testing.T) {
	url, _ := startServer(t)
	v := newVisit(t, url, rand.Text())
	v.Network.Set(20*time.Millisecond, 100)
	report := v.until(func(s client.Screen) bool { return playing(s) && s.Report.RoundTrip > 200 }).Report
	assert.Zero(t, report.Loss)
}

func TestPingsAreLimited(t *testing.T) {
	url, _ := startServer(t)
	began := time.Now()
	socket, _, err := coder.Dial(t.Context(), url, nil)
	require.NoError(t, err)
	socket.CloseRead(t.Context())
	defer func() { _ = socket.CloseNow() }()
	answered := 0
	for answered < 3000 && time.Since(began) < time.Second && socket.Ping(t.Context()) == nil {
		answered++
	}
	assert.Positive(t, answered)
	assert.LessOrEqual(t, float64(answered), FrameRate*(1+time.Since(began).Seconds())+1)
}
