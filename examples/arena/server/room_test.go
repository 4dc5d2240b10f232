package server

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/arena/client"
	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/replicate"
)

func TestPeopleDisplaceBotsUntilTheRoomIsFull(t *testing.T) {
	r := newRig(t, Config{Bots: game.Seats})
	for i := range game.Seats {
		require.Equal(t, game.Seats-i, r.crew.Len())
		r.avatars[game.Seats-1-i].standing.Score = 99
		a := r.body(r.connect(""))
		assert.Nil(t, a.bot)
		assert.Zero(t, a.standing.Score, "a newcomer inherits nothing")
	}
	r.setPresent(r.people[0].viewer, false)
	late := r.dial()
	r.join("late", late.connection)
	assert.Equal(t, []string{"every seat is taken"}, late.kicked, "a held seat is not for the taking")
	assert.Zero(t, r.roster.CountWaiting())
	r.leave(late.viewer)
	r.run(1)
	assert.Equal(t, 2000+2*game.Seats, r.net.Stats().Entities)
}

func TestASeatIsHeldAndThenGoesToABot(t *testing.T) {
	r := newRig(t, Config{Bots: game.Seats, Gentle: true})
	p := r.connect("")
	r.body(p).Ammo = 7
	r.setPresent(p.viewer, false)
	r.run(second)
	assert.Equal(t, game.Away, r.body(p).State)

	r.setPresent(p.viewer, true)
	r.run(second)
	assert.Equal(t, 7, p.scene.Me.Ammo)
	assert.Equal(t, game.Playing, p.scene.Me.State)

	r.leave(p.viewer)
	assert.NotNil(t, r.body(p).bot)
}

func TestAClientCarriesOnAfterResuming(t *testing.T) {
	r, hunter, quarry := newDuel(t)
	r.worsen(hunter)
	r.run(second)
	hunter.controls.DZ = 1
	r.run(second / 2)
	r.setPresent(hunter.viewer, false)
	hunter.down.Reset()
	hunter.up.Reset()
	require.NoError(t, hunter.viewer.Resume(replicate.ViewerConfig{Overhead: overhead}))
	r.setPresent(hunter.viewer, true)
	r.run(second)
	hunter.controls = client.Controls{AimX: 5, Fire: true}
	r.run(second)
	assert.Equal(t, r.body(hunter).Z, hunter.scene.Me.Z)
	assert.Less(t, r.body(quarry).Health, game.MaxHealth)
}

func TestATakeoverOutlivesTheOldConnection(t *testing.T) {
	r := newRig(t, Config{})
	old := r.connect("me")
	r.body(old).Ammo = 7
	r.run(second)
	taker := r.connect("me")
	assert.Equal(t, []string{game.TakenOver}, old.kicked)
	r.run(second)
	old.Configure(game.Settings{Name: "Old"})
	r.setPresent(old.viewer, false)
	r.leave(old.viewer)

	r.run(second)
	assert.Empty(t, taker.kicked)
	assert.Equal(t, game.Playing, taker.scene.Me.State)
	assert.Equal(t, 7, taker.scene.Me.Ammo)
	assert.Equal(t, []game.Standing{{Seat: old.seat, Name: "Player 1"}}, taker.scene.Standings)
}

func TestAGuestThatCannotTakeAnEventStartsAgain(t *testing.T) {
	const ticks, perTick = 200, 6
	r, deaf, other := newDuel(t)
	r.run(second)
	deaf.stalled = true
	for range ticks {
		for range perTick {
			r.told(r.Kills.Send(r.net, replicate.ToAll(), game.Kill{}))
		}
		r.run(1)
	}
	deaf.stalled = false
	r.run(3 * second)
	assert.Equal(t, ticks*perTick, other.count(client.KillEffect))
	assert.Less(t, deaf.count(client.KillEffect), ticks*perTick)
	_, drawn := deaf.figure(other.seat)
	assert.True(t, drawn)
}

func TestSettingsAreKeptWithinBounds(t *testing.T) {
	r := newRig(t, Config{})
	p := r.connect("")
	for asked, want := range map[int]int{0: game.MinBudget, -1: game.MinBudget, 20_000: 20_000, math.MaxInt: game.MaxBudget} {
		p.Configure(game.Settings{Budget: asked})
		r.run(second)
		assert.Equal(t, want, r.report(r.guests[p.seat]).Budget)
	}
	for asked, want := range map[string]string{
		" \n ":                            "Player 1",
		"a\x00b\u202ec":                   "abc",
		"<b>&":                            "<b>&",
		"x" + strings.Repeat("é", 99):     "x" + strings.Repeat("é", game.MaxName-1),
		strings.Repeat("🌲", game.MaxName): strings.Repeat("🌲", game.MaxName),
		"نرم\u200cافزار":                  "نرم\u200cافزار",
	} {
		p.Configure(game.Settings{Name: asked, Budget: game.MinBudget})
		r.run(4 * second)
		assert.Equal(t, want, p.scene.Standings[0].Name)
	}
}

func TestAWatcherNeedsASeatAndSeesTheTruthOnlyOnRequest(t *testing.T) {
	r := newRig(t, Config{})
	p, stranger, first, watcher := r.connect("me"), r.dial(), r.dial(), r.dial()
	r.addWatcher("nobody", stranger.connection)
	r.addWatcher("me", first.connection)
	r.addWatcher("me", watcher.connection)
	r.leave(first.viewer)
	assert.Len(t, stranger.kicked, 1)
	assert.Len(t, first.kicked, 1)

	r.run(second)
	assert.LessOrEqual(t, watcher.Replica.Len(), 2, "the player and its standing")
	p.Configure(game.Settings{Budget: game.MaxBudget, Truth: true})
	r.run(2 * second)
	assert.Greater(t, watcher.Replica.Len(), 2*p.Replica.Len())

	require.Empty(t, watcher.kicked)
	r.leave(p.viewer)
	assert.Len(t, watcher.kicked, 1)
}

func TestTooManyBotsIsAnError(t *testing.T) {
	_, err := New(Config{Bots: game.Seats + 1})
	assert.ErrorContains(t, err, "from 0 to 20")
}
