// Confirmed is a client that draws only what the server has confirmed, so each
// key press takes 200 ms to show. It is the first program of docs/prediction.md.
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
	var latest game.Update
	var seq uint64

	for now := game.FrameTime; now <= 400*time.Millisecond; now += game.FrameTime {
		for _, update := range server.Frame(now) {
			latest = update
		}
		for range ticker.Advance(game.FrameTime) {
			seq++
			server.Send(seq, game.Move{DX: 1}, now)
			fmt.Fprintf(out, "t=%3dms  pressed #%d  acked #%d  drawn x=%.2f\n",
				now.Milliseconds(), seq, latest.Ack, latest.State.X)
		}
	}
}
