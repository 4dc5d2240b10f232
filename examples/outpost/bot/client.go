// Package bot plays the outpost as any Go client would. This file is what a client with a
// screen needs too; errands.go stands in for the player.
package bot

import (
	"context"
	"errors"
	"time"

	"github.com/earshot-go/earshot/examples/outpost/game"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/transport"
)

// Bot is one client. Use its fields before and after [Bot.Run], or from OnFrame.
type Bot struct {
	Replica    *replicate.Replica
	Prediction *replicate.Prediction[game.Controls]
	Players    *replicate.Predicted[game.Player]
	Carts      *replicate.Predicted[game.Cart]
	Arrows     *replicate.Predicted[game.Arrow]

	// OnFrame, if set, is called where a screen would be drawn.
	OnFrame func()
	// Ground is the latest terrain of each place.
	Ground map[game.Place][]byte
	// Settled gives, for the provisional key of each of the latest arrows, the server's, or zero.
	Settled map[replicate.Key]replicate.Key
	Stats   Stats

	ctx    context.Context
	client *transport.Client
	ticks  <-chan time.Time
	last   time.Time // of the last frame
}

// Stats counts what a bot has done.
type Stats struct {
	Asked, Answered, Refused int // requests; Answered includes Refused
	Said, Heard              int // lines of chat
	Rounds                   int // of all its errands
}

// New returns a bot that has yet to connect.
func New() (*Bot, error) {
	replica, err := replicate.NewReplica(game.Schema, replicate.ReplicaConfig{})
	if err != nil {
		return nil, err
	}
	b := &Bot{Replica: replica, Ground: map[game.Place][]byte{}, Settled: map[replicate.Key]replicate.Key{}}
	b.Prediction, err = replicate.NewPrediction(replica, game.Input,
		replicate.PredictionConfig[game.Controls]{Step: game.Step, Smoothing: 150 * time.Millisecond})
	if err != nil {
		return nil, err
	}
	var errs [3]error
	b.Players, errs[0] = replicate.Predict(b.Prediction, game.Players, replicate.PredictedConfig[game.Player]{})
	b.Carts, errs[1] = replicate.Predict(b.Prediction, game.Carts, replicate.PredictedConfig[game.Cart]{})
	b.Arrows, errs[2] = replicate.Predict(b.Prediction, game.Shots, replicate.PredictedConfig[game.Arrow]{
		Move:    game.Fly,
		Settled: func(provisional, key replicate.Key) { b.Settled[provisional] = key },
	})
	return b, errors.Join(errors.Join(errs[:]...),
		game.Chat.On(replica, func(game.Line) { b.Stats.Heard++ }),
		game.Terrain.On(replica, b.download))
}

func (b *Bot) download(place game.Place, t replicate.Transfer) {
	t.OnDone(func(tiles []byte, err error) {
		if err == nil {
			b.Ground[place] = tiles
		}
	})
}

// Run plays until the context ends, or the connection does, which is an error.
func (b *Bot) Run(ctx context.Context, cfg transport.ClientConfig) (err error) {
	if b.client, err = transport.NewClient(b.Replica, cfg); err != nil {
		return err
	}
	defer b.client.Close()
	b.ctx, b.ticks, b.last = ctx, time.Tick(time.Second/game.TickRate), time.Now()
	for b.frame(game.Controls{}) {
		if _, here := b.me(); here && b.Replica.Complete() {
			b.runErrands()
		}
	}
	return b.client.Err()
}

// frame waits for the next tick and plays it. It reports false once the game is over.
func (b *Bot) frame(controls game.Controls) bool {
	if b.ctx.Err() != nil || b.client.Err() != nil {
		return false
	}
	now := <-b.ticks
	b.client.Receive()
	b.Replica.Advance(now.Sub(b.last))
	b.last = now
	_, _ = b.Prediction.Send(controls) // it fails only before the first packet
	b.client.Send()
	if b.OnFrame != nil {
		b.OnFrame()
	}
	return true
}

// me returns the player as it is predicted.
func (b *Bot) me() (game.Player, bool) {
	key, _ := b.Replica.Followed()
	return b.Players.Logical(key)
}

// ask sends a request, and stands still until it is answered. It reports whether it was granted.
func ask[Q, R any](b *Bot, request *replicate.Request[Q, R], content Q) (granted bool) {
	answered := false
	if b.ctx.Err() != nil {
		return false
	}
	err := request.Send(b.Replica, content, func(_ R, err error) {
		answered, granted = true, err == nil
		b.Stats.Answered++
		if err != nil {
			b.Stats.Refused++
		}
	})
	if err != nil {
		return false
	}
	b.Stats.Asked++
	for !answered && b.frame(game.Controls{}) {
	}
	return granted
}
