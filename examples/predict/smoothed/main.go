// Smoothed is a predicting client that the server shoves, and that eases the
// correction out over four frames. It is the third program of docs/prediction.md.
package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/examples/predict/internal/game"
)

func main() { run(os.Stdout) }

func run(out io.Writer) {
	play(out, game.Config{ShoveAt: 300 * time.Millisecond}, 420*time.Millisecond, 340*time.Millisecond)
}

// play runs until end. It prints every correction, and each frame from showFrom.
func play(out io.Writer, cfg game.Config, end, showFrom time.Duration) {
	server := game.NewServer(cfg)
	ticker := clientutils.NewFixedTimestep(clientutils.TimestepConfig{Step: game.StepTime})
	me := clientutils.NewPredictedPlayer(game.Body{}, clientutils.PlayerConfig[game.Body]{
		Smoothing: clientutils.Smoothing{Duration: 40 * time.Millisecond},
	}, game.Step, game.Blend)

	for now := game.FrameTime; now <= end; now += game.FrameTime {
		for _, update := range server.Frame(now) {
			if c, _ := me.ReconcileUpdate(update); c.Mispredicted {
				fmt.Fprintf(out, "t=%3dms  correction after #%d: x=%.2f -> x=%.2f\n",
					now.Milliseconds(), me.Acked(), c.Seen.X, c.Settled.X)
			}
		}
		for range ticker.Advance(game.FrameTime) {
			move := game.Move{DX: 1}
			server.Send(me.Input(move), move, now)
		}
		me.Advance(game.FrameTime)
		if now >= showFrom {
			fmt.Fprintf(out, "t=%3dms  drawn x=%.2f  logical x=%.2f\n", now.Milliseconds(), me.Render().X, me.Logical().X)
		}
	}
}
