package client

import (
	"errors"
	"slices"
	"time"

	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/recording"
)

// The replay fits in the wait to respawn.
const (
	replayTicks = game.TickRate * 6 / 5
	slowTicks   = game.TickRate / 5 // at its end, at half speed
	// newsTicks is how far the news of a fall may run ahead of the player's own state.
	newsTicks = game.TickRate / 2
)

// Replay is one frame of the kill-cam.
type Replay struct {
	game.Picture
	Killer  int      `json:"killer"` // a seat
	Effects []Effect `json:"effects"`
}

// killCam plays the moments before the player fell, to a replica of its own, while
// the live one carries on.
type killCam struct {
	schema  *game.Schema
	buffer  *recording.Buffer
	replica *replicate.Replica

	player  *recording.Player // nil unless it is playing
	killer  int
	fell    uint64 // the tick
	effects []Effect
}

func newKillCam(schema *game.Schema, live *replicate.Replica) (*killCam, error) {
	tap, err := recording.TapReplica(live)
	if err != nil {
		return nil, err
	}
	k := &killCam{schema: schema}
	if k.buffer, err = tap.Keep(replayTicks * game.Tick); err != nil {
		return nil, err
	}
	if k.replica, err = replicate.NewReplica(schema.Schema, replicate.ReplicaConfig{}); err != nil {
		return nil, err
	}
	return k, listen(schema, k.replica, func(e Effect) { k.effects = append(k.effects, e) })
}

func (k *killCam) start(killer int) error {
	k.stop()
	clip, err := k.buffer.Clip()
	if err != nil {
		return err
	}
	if k.player, err = recording.NewPlayer(clip, k.replica, recording.PlayerConfig{}); err != nil {
		return err
	}
	_, last := clip.Ticks()
	k.killer, k.fell = killer, last
	return k.player.Seek(last - min(last, replayTicks))
}

func (k *killCam) stop() {
	if k.player != nil {
		k.player.Close()
		k.player = nil
	}
}

// frame returns what to draw, or nil if nothing is playing. The last picture stays until stop.
func (k *killCam) frame(dt time.Duration) (*Replay, error) {
	if k.player == nil {
		return nil, nil
	}
	k.effects = nil
	speed := 1.0
	if k.player.Tick()+slowTicks >= k.fell {
		speed = 0.5
	}
	err := errors.Join(k.player.SetSpeed(speed), k.player.Advance(dt))
	replay := &Replay{Killer: k.killer, Effects: k.effects}
	replay.Sprites = sprites(k.schema, k.replica)
	for _, p := range k.schema.Players.Drawn(k.replica) {
		replay.Figures = append(replay.Figures, p.Figure())
	}
	return replay, err
}

// replay runs the kill-cam, from the news of the player's fall until it has a new body.
func (c *Client) replay(scene *Scene, dt time.Duration) (err error) {
	if scene.Me == nil {
		c.killCam.stop()
		return nil
	}
	if scene.Me.State != game.Down && c.Replica.Tick() > c.killCam.fell+newsTicks {
		c.killCam.stop()
	}
	if i := slices.IndexFunc(scene.Effects, func(e Effect) bool { return e.Kind == KillEffect && e.Victim == scene.Me.Seat }); i >= 0 {
		if err := c.killCam.start(scene.Effects[i].Seat); err != nil {
			return err
		}
		dt = 0
	}
	scene.Replay, err = c.killCam.frame(dt)
	return err
}
