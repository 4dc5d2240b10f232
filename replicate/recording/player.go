package recording

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/internal/access"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/cursor"
	"github.com/earshot-go/earshot/replicate/internal/replica"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// PlayerConfig configures a [Player]. Zero fields mean defaults.
type PlayerConfig struct {
	_ [0]func()

	// RenderDelay is how far, in the recording's time, the replica draws behind the
	// player's tick, so that it has an update on either side. The default is 100 ms, or two
	// ticks if those are more. No more than the server's history is used.
	RenderDelay time.Duration
}

// Player feeds a recording to a replica, and is its clock. The game reads that replica
// as it does a live one, and its handlers are called, but not for replies or downloads.
// The replica's schema meets the recording's by name, in either format.
//
// Until [Player.Close], the replica refuses packets, and its Reset does nothing.
type Player struct {
	recording *Recording
	cursor    *cursor.Cursor // nil once closed
	delay     float64        // in ticks
	speed     float64

	// The player is so far past a tick: less than one more, or at the end, up to the delay.
	tick schema.Tick
	past float64 // in nanoseconds, so that whole ticks add up exactly
}

// NewPlayer empties a replica, and plays it the recording's first tick. Set the
// replica's handlers first.
func NewPlayer(r *Recording, to *replicate.Replica, cfg PlayerConfig) (*Player, error) {
	if cfg.RenderDelay < 0 {
		return nil, fmt.Errorf("%w: RenderDelay is negative", replicate.ErrConfig)
	}
	playback, err := access.Inside[replica.Replica](to).BeginPlayback()
	if err != nil {
		return nil, err
	}
	interval := max(r.interval, 1)
	delay := cmp.Or(cfg.RenderDelay, max(100*time.Millisecond, 2*interval))
	p := &Player{recording: r, cursor: cursor.New(r.file, playback), delay: float64(delay) / float64(interval), speed: 1, tick: r.file.First}
	if err := p.play(p.cursor.PlayTo); err != nil {
		playback.End()
		return nil, err
	}
	return p, nil
}

func (p *Player) usable() error {
	if p.cursor == nil || p.cursor.Playback.Busy() {
		return fmt.Errorf("%w: the player is closed, or was called from a handler", replicate.ErrConfig)
	}
	return nil
}

// play brings the replica to the player's place.
func (p *Player) play(to func(schema.Tick) error) error {
	b := p.cursor.Playback
	b.Drawn = p.drawn()
	err := to(p.tick)
	b.Drawn = p.drawn()
	b.Advance(0)
	return err
}

func (p *Player) drawn() float64 {
	delay := p.delay
	if b := p.cursor.Playback; b.Connected() {
		delay = min(delay, float64(b.Newest().History))
	}
	at := min(float64(p.tick)+p.past/float64(max(p.recording.interval, 1))-delay, float64(p.recording.file.Last))
	return math.Floor(max(at, 0)*codec.InstantSteps) / codec.InstantSteps
}

// Advance plays one frame, in place of [replicate.Replica.Advance]. After an error
// it plays nothing until [Player.Seek], which can pass over the damage.
func (p *Player) Advance(dt time.Duration) error {
	if err := p.usable(); err != nil {
		return err
	}
	interval := float64(max(p.recording.interval, 1))
	p.past += float64(float64(max(dt, 0)) * p.speed)
	ticks := min(math.Floor(p.past/interval), float64(p.recording.file.Last-p.tick))
	p.tick += schema.Tick(ticks)
	p.past = min(max(p.past-float64(ticks*interval), 0), (p.delay+1)*interval)
	return p.play(p.cursor.PlayTo)
}

// Seek moves to a tick, or to the nearer end, and leaves the replica as playing up to
// there would. Only the difference is reported: entities leave as
// [replicate.OutOfView], enter or change, and no event up to that tick is. After an
// error the replica is empty.
func (p *Player) Seek(tick uint64) error {
	if err := p.usable(); err != nil {
		return err
	}
	p.tick, p.past = min(max(schema.Tick(tick), p.recording.file.First), p.recording.file.Last), 0
	return p.play(p.cursor.Seek)
}

// MaxSpeed is the greatest speed of a player.
const MaxSpeed = 1e6

// SetSpeed sets how many seconds of the recording play in one. It starts at 1, and 0 pauses.
func (p *Player) SetSpeed(speed float64) error {
	if !(speed >= 0 && speed <= MaxSpeed) {
		return fmt.Errorf("%w: a speed of %v, want 0 to %v", replicate.ErrConfig, speed, MaxSpeed)
	}
	p.speed = speed
	return nil
}

// Tick returns the tick up to which packets have been played.
func (p *Player) Tick() uint64 { return uint64(p.tick) }

// InGap reports that the recorder's writer had fallen behind here. The replica holds
// still until the gap ends, and then changes as for [Player.Seek].
func (p *Player) InGap() bool { return p.cursor != nil && p.cursor.InGap() }

// Done reports whether the last tick is being drawn, or the player is closed.
func (p *Player) Done() bool {
	return p.cursor == nil || p.cursor.Playback.Drawn >= float64(p.recording.file.Last)
}

// Close empties the replica, as [replicate.Replica.Reset] does, and frees it for a
// live stream or another player. Called from a handler, or again, it does nothing.
func (p *Player) Close() {
	if p.usable() == nil {
		b := p.cursor.Playback
		p.cursor = nil
		b.End()
	}
}
