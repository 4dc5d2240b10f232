// Congestion streams more news than a link carries, while the link falls to a quarter
// and returns, and draws its capacity, the stream's rate and the queueing delay as
// SVG. Every run gives the same picture; docs/tuning.md explains it.
//
// Usage:
//
//	go run ./examples/congestion > docs/congestion.svg
package main

import (
	"fmt"
	"os"
	"time"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/internal/bottleneck"
	"github.com/earshot-go/earshot/replicate"
)

const (
	tickRate  = 60
	roundTrip = 100 * time.Millisecond
	step      = 250 * time.Millisecond // between points
	length    = 60 * time.Second
)

// capacityAt returns the link's bits a second.
func capacityAt(t time.Duration) int {
	if t >= length/3 && t < 2*length/3 {
		return 128_000
	}
	return 512_000
}

// point describes one step of the run.
type point struct {
	capacity, rate float64       // bits a second
	wait           time.Duration // the longest for which a packet sent in it queued
}

func main() {
	if len(os.Args) > 1 {
		fmt.Fprintln(os.Stderr, "usage: congestion > picture.svg")
		os.Exit(2)
	}
	points, err := simulate()
	if err == nil {
		_, err = os.Stdout.Write(draw(points))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "congestion:", err)
		os.Exit(1)
	}
}

func simulate() ([]point, error) {
	link := clientutils.LinkConfig{Latency: roundTrip / 2, QueueBytes: 64 << 10}
	rig, err := bottleneck.New(bottleneck.Config{TickRate: tickRate, Link: link, Seed: 1})
	if err != nil {
		return nil, err
	}
	client, err := rig.Join(replicate.ViewerConfig{})
	if err != nil {
		return nil, err
	}
	var points []point
	for t := time.Duration(0); t < length; t += step {
		link.BitsPerSecond = capacityAt(t)
		if err := rig.SetLink(link); err != nil {
			return nil, err
		}
		before := client.Viewer.Stats().Bits
		span, err := rig.Play(step)
		if err != nil {
			return nil, err
		}
		sent := float64(client.Viewer.Stats().Bits - before)
		points = append(points, point{float64(link.BitsPerSecond), sent / span.Length.Seconds(), span.Wait(100)})
	}
	return points, nil
}
