package main

// This file judges the demonstration. A game needs none of it.

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"time"

	"github.com/earshot-go/earshot/replicate"
)

// summarize prints what happened, and fails if the clients never heard the server.
func (m *match) summarize(out io.Writer, played time.Duration) error {
	if s := m.server; s != nil {
		var bits, inputs uint64
		for _, p := range s.peers {
			bits, inputs = bits+p.Stats().Bits, inputs+p.Stats().InputsAccepted
		}
		fmt.Fprintf(out, "server:  %d ticks, %d clients seated, %d inputs, %d of %d datagrams dropped, %.1f kbit/s to each client\n",
			s.world.Stats().Tick, len(s.peers), inputs, s.dropped, s.sent, float64(bits)/1000/played.Seconds()/float64(max(len(s.peers), 1)))
	}
	if len(m.clients) == 0 {
		return nil
	}
	var updates, corrections uint64
	var sent, dropped int
	for _, c := range m.clients {
		updates, corrections = updates+c.replica.Stats().Updates, corrections+c.predictor.Stats().Corrections
		sent, dropped = sent+c.sent, dropped+c.dropped
	}
	fmt.Fprintf(out, "clients: %d updates, %d predictions corrected, %d of %d datagrams dropped\n", updates, corrections, dropped, sent)
	if updates == 0 {
		return errors.New("nothing arrived from the server")
	}
	return nil
}

// converge stops the players, and plays on until every client agrees with the server.
func (m *match) converge(out io.Writer, limit time.Duration) error {
	for _, c := range m.clients {
		c.idle = true
	}
	for stopped := time.Now(); ; {
		wrong := 0
		for _, c := range m.clients {
			if !m.server.agrees(c) {
				wrong++
			}
		}
		if wrong == 0 {
			fmt.Fprintf(out, "all %d clients converged, within %.1f s of stopping\n", len(m.clients), time.Since(stopped).Seconds())
			return nil
		}
		if time.Since(stopped) >= limit {
			return fmt.Errorf("%d of %d clients had not converged after %v", wrong, len(m.clients), limit)
		}
		if err := m.play(time.Second / 4); err != nil {
			return err
		}
	}
}

// agrees reports whether a client predicts its own player exactly and holds
// exactly the players in sight of it, as found by looking at them all.
func (s *server) agrees(c *client) bool {
	me := s.peers[c.addr()]
	if me == nil {
		return false
	}
	eye, _ := players.Value(s.world, me.key)
	eye, _ = players.Quantize(eye)
	want := map[replicate.Key]player{}
	for _, p := range s.peers {
		state, _ := players.Value(s.world, p.key)
		state, _ = players.Quantize(state)
		if dx, dz := state.X-eye.X, state.Z-eye.Z; float32(dx*dx)+float32(dz*dz) <= sight*sight {
			want[p.key] = state
		}
	}
	predicted, ok := c.predictor.Logical()
	return ok && predicted == eye && maps.Equal(want, maps.Collect(players.All(c.replica)))
}
