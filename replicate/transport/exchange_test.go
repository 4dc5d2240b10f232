package transport_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport/internal/testgame"
)

// exchange keeps events, requests and a download going between a server and a player.
type exchange struct {
	t     *testing.T
	g     *testgame.Game
	p     *testgame.Player
	file  []byte
	count int32
}

func beginExchange(t *testing.T, g *testgame.Game, p *testgame.Player) *exchange {
	g.Until("it has converged", func() bool { return g.Converged(p) })
	x := &exchange{t: t, g: g, p: p, file: noise(150_000)}
	viewer := g.Seats[p.Name].Peer.Viewer()
	require.NoError(t, viewer.SetBudget(200_000))
	_, err := testgame.Files.Send(viewer, testgame.Number{}, x.file)
	require.NoError(t, err)
	x.until("some has arrived", func() bool { return len(p.News) > 2 && len(p.Replies) > 2 })
	require.Empty(t, p.Files, "the download is under way")
	return x
}

// until sends an event and a request in each tick, up to a number that the queues hold.
func (x *exchange) until(what string, happened func() bool) {
	x.t.Helper()
	x.g.Until(what, func() bool {
		if x.count < 500 {
			require.NoError(x.t, testgame.News.Send(x.g.World, replicate.ToViewer(x.g.Seats[x.p.Name].Peer.Viewer()), testgame.Number{N: x.count}))
			require.NoError(x.t, x.p.Ask(x.count))
			x.count++
		}
		return happened()
	})
}

// finish checks that everything arrived exactly once, on the seat that it began on.
func (x *exchange) finish() {
	seat, n := x.g.Seats[x.p.Name], int(x.count)
	require.NoError(x.t, seat.Peer.Viewer().SetBudget(0))
	x.g.Until("all has arrived", func() bool {
		return len(x.p.News) >= n && len(x.p.Replies) >= n && len(x.p.Files) > 0 && x.g.Converged(x.p)
	})
	x.g.Steps(5)
	assert.Equal(x.t, count(n), x.p.News)
	assert.Equal(x.t, count(n), seat.Asked)
	assert.Equal(x.t, count(n), x.p.Replies)
	assert.True(x.t, len(x.p.Files) == 1 && bytes.Equal(x.file, x.p.Files[0]), "the download arrives once, and whole")
	assert.EqualValues(x.t, 1, x.p.Client.Stats().Joined)
}
