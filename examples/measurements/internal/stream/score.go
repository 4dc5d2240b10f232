package stream

import (
	"fmt"

	"github.com/earshot-go/earshot/examples/measurements/internal/yard"
)

// Score describes a stream. Errors are mean distances in metres, over every body
// and tick, from the exact truth at the tick of the client's newest packet.
type Score struct {
	Mbit     float64 // a second, with headers
	PeakMbit float64 // in the busiest second, the first view included
	Records  float64 // read by the client in a tick, changed or not
	Stale    float64 // bodies whose position is not that of the newest packet's tick
	// Error takes each position as it was received.
	Error float64
	// Extrapolated carries each position forward at the velocity received with it.
	Extrapolated float64
}

type scorer struct {
	world   *World
	sum     Score
	second  [yard.TickRate]int // the bits of the latest ticks
	records int
	held    [yard.Bodies]Held
}

func (s *scorer) sent(tick, bytes int) {
	bits := 0
	if bytes > 0 {
		bits = 8 * (bytes + Overhead)
	}
	s.second[tick%yard.TickRate] = bits
	total := 0
	for _, n := range s.second {
		total += n
	}
	s.sum.PeakMbit = max(s.sum.PeakMbit, float64(total)/1e6)
	if tick > yard.Start {
		s.sum.Mbit += float64(bits) / 1e6
	}
}

// look scores what the client holds.
func (s *scorer) look(tick int, client Client) error {
	newest, records := client.Progress()
	read := records - s.records
	s.records = records
	if tick <= yard.Start {
		return nil
	}
	s.sum.Records += float64(read)
	for id := range yard.Bodies {
		if err := s.fetch(client, id); err != nil {
			return err
		}
		held := &s.held[id]
		frame, now := s.world.at(newest)
		truth, rounded := frame[id].Position, now[id].position()
		if held.Position != rounded {
			s.sum.Stale++
		}
		ahead := held.Position.Add(held.Velocity.Scale(float32(newest-held.Tick) / yard.TickRate))
		s.sum.Error += float64(held.Position.Sub(truth).Len())
		s.sum.Extrapolated += float64(ahead.Sub(truth).Len())
	}
	return nil
}

// fetch takes the client's newest state of a body, and fails unless the server held it.
func (s *scorer) fetch(client Client, id int) error {
	tick := client.Updated(id)
	if tick == 0 {
		return fmt.Errorf("the client lacks body %d", id)
	}
	if tick == s.held[id].Tick {
		return nil
	}
	_, then := s.world.at(tick)
	got, want := client.Body(id), then[id].held(tick)
	if got.PoseOnly {
		want.PoseOnly, want.Velocity = true, yard.Vec{}
	}
	if got != want {
		return fmt.Errorf("the client has body %d as %v, but it was sent as %v", id, got, want)
	}
	s.held[id] = got
	return nil
}

func (s *scorer) result() Score {
	ticks := float64(len(s.world.Frames) - yard.Start)
	samples := ticks * yard.Bodies
	return Score{
		Mbit:         s.sum.Mbit / ticks * yard.TickRate,
		PeakMbit:     s.sum.PeakMbit,
		Records:      s.sum.Records / ticks,
		Stale:        s.sum.Stale / ticks,
		Error:        s.sum.Error / samples,
		Extrapolated: s.sum.Extrapolated / samples,
	}
}
