package main

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/outpost/bot"
	"github.com/earshot-go/earshot/examples/outpost/game"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
)

var quiet = slog.New(slog.DiscardHandler)

// witness is a bot, and what it has been sent and has drawn.
type witness struct {
	*bot.Bot
	t    *testing.T
	name string

	sent                map[replicate.Key]bool // wolves and arrows
	ownBags, otherViews int                    // states of its own with a bag, and of other players

	arrows                       map[replicate.Key]game.Arrow // as last drawn
	handovers                    int
	drivingFor                   int // ticks
	corrections                  uint64
	drove, rode, tookOver, jumps int
	last                         game.Player
	wasPassenger                 bool
}

func newWitness(t *testing.T, name string) *witness {
	b, err := bot.New()
	require.NoError(t, err)
	w := &witness{Bot: b, t: t, name: name, sent: map[replicate.Key]bool{}}
	require.NoError(t, game.Players.On(b.Replica, replicate.Handlers[game.Player]{
		Enter: w.sawPlayer, Change: w.sawPlayer,
		Leave: func(key replicate.Key, p game.Player, _ replicate.Departure) { w.sawPlayer(key, p) },
	}))
	require.NoError(t, game.Wolves.On(b.Replica, replicate.Handlers[game.Wolf]{Enter: func(key replicate.Key, _ game.Wolf) { w.sent[key] = true }}))
	require.NoError(t, game.Shots.On(b.Replica, replicate.Handlers[game.Arrow]{Enter: func(key replicate.Key, _ game.Arrow) { w.sent[key] = true }}))
	b.OnFrame = func() {
		w.watchArrows()
		w.watchCart()
	}
	return w
}

func (w *witness) sawPlayer(_ replicate.Key, p game.Player) {
	if p.Name == w.name {
		w.ownBags += min(len(p.Bag), 1)
		return
	}
	w.otherViews++
	assert.Empty(w.t, p.Bag, "%s was sent the bag of %s", w.name, p.Name)
	assert.False(w.t, p.InDungeon, "%s was sent %s in a dungeon", w.name, p.Name)
}

// watchArrows holds the bot's own arrows to about a tick's travel in each frame, which is a
// tick long. The replica's clock may run a little fast.
func (w *witness) watchArrows() {
	drawn := maps.Collect(w.Arrows.Drawn(1))
	for provisional, key := range w.Settled {
		before, ok := w.arrows[provisional]
		if ok && key != 0 {
			w.handovers++
			assert.NotContains(w.t, drawn, provisional, "an arrow is drawn twice")
			assert.Contains(w.t, drawn, key, "an arrow vanished as the server's arrived")
		} else if before, ok = w.arrows[key]; !ok {
			continue
		}
		if now, ok := drawn[key]; ok {
			assert.InDelta(w.t, 0, game.Length(now.X-before.X, now.Z-before.Z), 1.15*game.ArrowSpeed, "an arrow jumped")
		}
	}
	w.arrows = drawn
}

func (w *witness) watchCart() {
	key, _ := w.Replica.Followed()
	me, _ := w.Players.Logical(key)
	_, driving := w.Carts.Logical(me.Cart)
	corrections := w.Prediction.Stats().Corrections
	if !driving {
		w.drivingFor = 0
	} else if w.drivingFor++; w.drivingFor > game.TickRate {
		w.drove++
		assert.Equal(w.t, w.corrections, corrections, "%s was corrected at the reins", w.name)
	}
	if driving && w.wasPassenger {
		w.tookOver++
	}
	if w.wasPassenger = me.Cart != 0 && !driving; w.wasPassenger {
		w.rode++
	}
	if me.X == 0 && me.Z == 0 && game.Length(w.last.X, w.last.Z) > 10 {
		w.jumps++
		drawn, _ := w.Players.Render(key, 0.5)
		assert.Zero(w.t, game.Length(drawn.X, drawn.Z), "a recall is drawn as a slide")
	}
	w.corrections, w.last = corrections, me
}

// materials counts the world's wood and stone, in whatever form.
func materials(s *replicate.Server) (total [2]int) {
	for _, d := range game.Deposits.Living(s) {
		total[d.Item] += d.Left
	}
	arrows := len(maps.Collect(game.Shots.Living(s)))
	for _, p := range game.Players.Living(s) {
		total[game.Wood] += p.Bag[game.Wood]
		total[game.Stone] += p.Bag[game.Stone]
		arrows += p.Bag[game.Arrows]
	}
	return [2]int{total[0] + arrows, total[1] + arrows}
}

// census is the server's account of whose dungeon each wolf and arrow was in.
type census struct {
	owners  map[replicate.Space]string
	spaces  map[replicate.Key]replicate.Space
	overlap bool // two dungeons were open at once
	kills   int
}

func (c *census) take(t *testing.T, s *replicate.Server) {
	spaceOf := func(key replicate.Key) replicate.Space {
		relations, _ := s.Relations(key)
		return relations.Space
	}
	open := 0
	for key, p := range game.Players.Living(s) {
		c.kills = max(c.kills, p.Score)
		if space := spaceOf(key); space != 0 {
			require.Contains(t, []string{"", p.Name}, c.owners[space], "a dungeon is shared")
			c.owners[space] = p.Name
			open++
		}
	}
	c.overlap = c.overlap || open > 1
	for key := range game.Wolves.Living(s) {
		c.spaces[key] = spaceOf(key)
	}
	for key := range game.Shots.Living(s) {
		c.spaces[key] = spaceOf(key)
	}
}

func TestBotsPlayOnABadLink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, err := newHost(quiet)
		require.NoError(t, err)
		defer h.server.Close()
		ctx, cancel := context.WithCancel(t.Context())
		var playing sync.WaitGroup
		defer playing.Wait()
		defer cancel()

		// Each bot stops after two minutes, at a moment when it awaits no answer.
		began := time.Now()
		var bots []*witness
		for i := range 6 {
			w := newWitness(t, fmt.Sprint("bot ", i))
			bots = append(bots, w)
			ctx, stop := context.WithCancel(ctx)
			watch := w.OnFrame
			w.OnFrame = func() {
				if watch(); time.Since(began) > 2*time.Minute && w.Stats.Asked == w.Stats.Answered {
					stop()
				}
			}
			playing.Go(func() {
				defer stop()
				assert.NoError(t, w.Run(ctx, transport.ClientConfig{
					Dialers: []transport.Dialer{badLink(h.server.Gate(), uint64(i))}, Logger: quiet,
					Token: func(context.Context) (string, error) { return h.login.sign(w.name) },
				}))
			})
		}

		world := h.world.Server
		atFirst, seen := materials(world), census{owners: map[replicate.Space]string{}, spaces: map[replicate.Key]replicate.Space{}}
		for ticks := time.Tick(time.Second / game.TickRate); time.Since(began) < 3*time.Minute; <-ticks {
			require.NoError(t, h.tick(time.Since(began)))
			require.Equal(t, atFirst, materials(world))
			seen.take(t, world)
		}
		require.Empty(t, maps.Collect(game.Players.Living(world)), "all have left, so none awaits an answer")
		assert.Len(t, maps.Collect(game.Wolves.Living(world)), 3, "every dungeon is closed")
		playing.Wait()
		assert.True(t, seen.overlap)
		assert.Positive(t, seen.kills)
		checkBots(t, bots, seen)
	})
}

func checkBots(t *testing.T, bots []*witness, seen census) {
	var rode, tookOver, refused int
	for _, w := range bots {
		t.Logf("%s: %+v; %d arrows, %d ticks driving and %d as a passenger", w.name, w.Stats, w.handovers, w.drove, w.rode)
		assert.Equal(t, w.Stats.Asked, w.Stats.Answered)
		assert.GreaterOrEqual(t, w.Stats.Rounds, 2)
		assert.Greater(t, w.Stats.Heard, w.Stats.Said)
		for _, place := range []game.Place{{}, {Dungeon: true}} {
			assert.Equal(t, game.Ground(place), w.Ground[place])
		}
		own := 0
		for key := range w.sent {
			if space := seen.spaces[key]; space != 0 {
				assert.Equal(t, w.name, seen.owners[space], "it was sent another's dungeon")
				own++
			}
		}
		for what, count := range map[string]int{
			"its own dungeon": own, "its own bag": w.ownBags, "other players": w.otherViews,
			"arrows": w.handovers, "driving": w.drove, "recalls": w.jumps,
		} {
			assert.Positive(t, count, "%s: %s", w.name, what)
		}
		rode, tookOver, refused = rode+w.rode, tookOver+w.tookOver, refused+w.Stats.Refused
	}
	assert.Positive(t, rode)
	assert.Positive(t, tookOver)
	assert.Positive(t, refused)
}
