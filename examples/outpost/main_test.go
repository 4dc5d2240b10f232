package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/outpost/bot"
	"github.com/earshot-go/earshot/examples/outpost/game"
	"github.com/earshot-go/earshot/replicate/transport"
)

// start serves the game on loopback until the test ends, and returns its URL.
func start(t *testing.T, bots int) string {
	said, out := io.Pipe()
	served := make(chan error, 1)
	go func() {
		served <- serve(t.Context(), "127.0.0.1:0", bots, out, quiet)
		out.Close()
	}()
	t.Cleanup(func() { assert.NoError(t, <-served) })
	line, err := bufio.NewReader(said).ReadString('\n')
	require.NoError(t, err)
	return strings.TrimSpace(line[strings.Index(line, "http"):])
}

func logIn(t *testing.T, site, name string) (reply invitation, status int) {
	response, err := http.Get(site + "/login?name=" + url.QueryEscape(name))
	require.NoError(t, err)
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		require.NoError(t, json.NewDecoder(response.Body).Decode(&reply))
	}
	return reply, response.StatusCode
}

// visit plays until it has the terrain, and sees itself and the first bot.
func visit(t *testing.T, token string, dial transport.Dialer) error {
	b, err := bot.New()
	require.NoError(t, err)
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	b.OnFrame = func() {
		names := map[string]bool{}
		for _, p := range b.Players.Drawn(1) {
			names[p.Name] = true
		}
		if names["ann"] && names["bot 1"] && b.Ground[game.Place{}] != nil {
			stop()
		}
	}
	err = b.Run(ctx, transport.ClientConfig{
		Dialers: []transport.Dialer{dial}, DialTimeout: time.Minute, Logger: quiet,
		Token: func(context.Context) (string, error) { return token, nil },
	})
	require.NotErrorIs(t, ctx.Err(), context.DeadlineExceeded)
	return err
}

func TestAPlayerJoinsByEachCarrier(t *testing.T) {
	reply, status := logIn(t, start(t, 1), "ann")
	require.Equal(t, http.StatusOK, status)
	dialers, err := reply.dialers()
	require.NoError(t, err)
	for _, dial := range dialers {
		assert.NoError(t, visit(t, reply.Token, dial))
	}
	forged, err := newLogin().sign("ann")
	require.NoError(t, err)
	assert.ErrorContains(t, visit(t, forged, dialers[0]), "get a new token")
}

func TestBadNamesAreRefused(t *testing.T) {
	site := start(t, 0)
	for _, name := range []string{"", strings.Repeat("n", game.MaxName+1), "a\nb", "\xff"} {
		_, status := logIn(t, site, name)
		assert.Equal(t, http.StatusBadRequest, status, "%q", name)
	}
}

func TestTheSavedSchemaIsCurrent(t *testing.T) {
	name := filepath.Join(t.TempDir(), "schema")
	require.NoError(t, saveSchema(name))
	want, err := os.ReadFile(name)
	require.NoError(t, err)
	got, err := os.ReadFile("outpost.schema")
	require.NoError(t, err)
	assert.Equal(t, want, got, "run go generate")
}
