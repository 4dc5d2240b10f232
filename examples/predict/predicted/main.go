// Predicted is a client that moves as soon as a key is pressed, and reconciles
// with each server update. It is the second program of docs/prediction.md.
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
	server := game.NewServer(game.Config{})
	ticker := clientutils.NewFixedTimestep(clientutils.TimestepConfig{Step: game.StepTime})
	me := clientutils.NewPredictedPlayer(game.Body{}, clientutils.PlayerConfig[game.Body]{}, game.Step, game.Blend)

	for now := game.FrameTime; now <= 400*time.Millisecond; now += game.FrameTime {
		for _, update := range server.Frame(now) {
			me.ReconcileUpdate(update)
		}
		for range ticker.Advance(game.FrameTime) {
			move := game.Move{DX: 1}
			seq := me.Input(move)
			server.Send(seq, move, now)
			fmt.Fprintf(out, "t=%3dms  pressed #%d  acked #%d  drawn x=%.2f  server x=%.2f  unacked %d\n",
				now.Milliseconds(), seq, me.Acked(), me.Render().X, me.Authoritative().X, me.Unacked())
		}
	}
}
