package server

import (
	"math"
	"strings"
	"testing"
	"time"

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
	r.leave(r.people[0].guest, nil)
	_, err := r.join(game.Hello{})
	require.ErrorIs(t, err, errFull, "a held seat is not for the taking")
	assert.Zero(t, r.roster.CountWaiting())
	r.run(1)
	assert.Equal(t, 2000+2*game.Seats, r.net.Stats().Entities)
}

func TestASeatIsHeldAndThenGoesToABot(t *testing.T) {
	const hold = int(holdFor / game.Tick)
	r := newRig(t, Config{Bots: game.Seats})
	first := r.connect("")
	r.body(first).Ammo = 7
	r.leave(first.guest, nil)
	r.run(hold - 1)
	assert.Equal(t, game.Away, r.body(first).State)

	back := r.connect(first.who.token)
	r.run(second)
	assert.Equal(t, first.seat, back.scene.Me.Seat)
	assert.Equal(t, 7, back.scene.Me.Ammo)
	assert.Equal(t, game.Playing, back.scene.Me.State)

	r.leave(back.guest, nil)
	r.run(hold + 1)
	assert.NotNil(t, r.body(back).bot)
	assert.NotEqual(t, first.who.token, r.connect(first.who.token).who.token)
}

func TestAClientCarriesOnAfterReconnecting(t *testing.T) {
	r, hunter, quarry := newDuel(t)
	require.NoError(t, hunter.SetNetwork(150*time.Millisecond, 10))
	hunter.controls.DZ = 1
	r.run(second)
	r.leave(hunter.guest, nil)
	hunter.Reset()
	var err error
	hunter.guest, err = r.join(game.Hello{Token: hunter.who.token, Settings: hunter.settings})
	require.NoError(t, err)
	r.run(second)
	hunter.controls = client.Controls{AimX: 5, Fire: true}
	r.run(second)
	assert.Equal(t, r.body(hunter).Z, hunter.scene.Me.Z)
	assert.Less(t, r.body(quarry).Health, game.MaxHealth)
}

func TestATakeoverOutlivesTheOldConnection(t *testing.T) {
	r := newRig(t, Config{})
	old := r.connect("")
	r.run(second)
	taker := r.connect(old.who.token)
	assert.ErrorIs(t, <-old.dismissed, errTakenOver)
	r.configure(old.guest, game.Settings{Name: "Old"})
	r.leave(old.guest, nil)

	r.run(int(holdFor/game.Tick) + second)
	assert.Empty(t, taker.dismissed)
	assert.Equal(t, game.Playing, taker.scene.Me.State)
	assert.Equal(t, []game.Standing{{Seat: old.seat, Name: "Player 1"}}, taker.scene.Standings)
}

func TestTheServerChoosesTheTokens(t *testing.T) {
	r := newRig(t, Config{Bots: game.Seats})
	a, b := r.connect("mine"), r.connect("mine")
	assert.NotEqual(t, a.seat, b.seat)
	assert.NotEqual(t, a.who.token, b.who.token)
	assert.GreaterOrEqual(t, len(a.who.token), 26, "128 bits in base 32")
}

func TestAStalledSocketLosesPacketsAndRecovers(t *testing.T) {
	r, stalled, other := newDuel(t)
	r.run(second)
	before := stalled.viewer.Stats().Packets
	stalled.stalled, other.controls.DZ = true, 1
	r.run(second)
	other.controls.DZ = 0
	r.run(5 * second)
	require.Greater(t, stalled.viewer.Stats().Packets-before, uint64(outboxSize))
	assert.Len(t, stalled.outbox, outboxSize)

	stalled.stalled = false
	r.run(2 * second)
	assert.Positive(t, stalled.viewer.Stats().Lost)
	drawn, _ := stalled.figure(other.seat)
	assert.Greater(t, drawn.Z, float32(7))
	assert.Equal(t, r.body(other).Z, drawn.Z)
}

func TestAGuestThatCannotTakeAnEventIsDismissed(t *testing.T) {
	r, deaf, other := newDuel(t)
	deaf.stalled = true
	for range 200 {
		for range 6 {
			r.told(r.Kills.Send(r.net, replicate.ToAll(), game.Kill{}))
		}
		r.run(1)
	}
	require.Len(t, deaf.dismissed, 1)
	assert.ErrorIs(t, <-deaf.dismissed, errBehind)
	assert.Empty(t, other.dismissed)
}

func TestSettingsAreKeptWithinBounds(t *testing.T) {
	r := newRig(t, Config{})
	p := r.connect("")
	for asked, want := range map[int]int{0: game.MinBudget, -1: game.MinBudget, 20_000: 20_000, math.MaxInt: game.MaxBudget} {
		r.configure(p.guest, game.Settings{Budget: asked})
		assert.Equal(t, want, r.report(p.guest).Budget)
	}
	for asked, want := range map[string]string{
		" \n ":                            "Player 1",
		"a\x00b\u202ec":                   "abc",
		"<b>&":                            "<b>&",
		"x" + strings.Repeat("é", 99):     "x" + strings.Repeat("é", game.MaxName-1),
		strings.Repeat("🌲", game.MaxName): strings.Repeat("🌲", game.MaxName),
		"نرم\u200cافزار":                  "نرم\u200cافزار",
	} {
		r.configure(p.guest, game.Settings{Name: asked, Budget: game.MaxBudget})
		r.run(second)
		assert.Equal(t, want, p.scene.Standings[0].Name)
	}
}

func TestTheTruthIsSentOnlyOnRequest(t *testing.T) {
	r := newRig(t, Config{})
	p := r.connect("")
	assert.Nil(t, r.report(p.guest).Truth)
	r.configure(p.guest, game.Settings{Truth: true})
	assert.Equal(t, []game.Figure{r.body(p).Figure()}, r.report(p.guest).Truth.Figures)
}

func TestTooManyBotsIsAnError(t *testing.T) {
	_, err := New(Config{Bots: game.Seats + 1})
	assert.ErrorContains(t, err, "from 0 to 20")
}
