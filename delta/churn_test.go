package delta_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/delta"
)

// pipe is one direction of a link that counts in ticks. What is not lost takes
// three. A rough pipe also repeats 5%, and delays each copy by up to three more.
type pipe[T any] struct {
	rng   *rand.Rand
	loss  int
	rough bool
	slots [8][]T
}

func (p *pipe[T]) send(tick int, v T) {
	if p.rng.IntN(100) < p.loss {
		return
	}
	copies := 1
	if p.rough && p.rng.IntN(100) < 5 {
		copies = 2
	}
	for range copies {
		at := tick + 3
		if p.rough {
			at += p.rng.IntN(4)
		}
		p.slots[at%8] = append(p.slots[at%8], v)
	}
}

func (p *pipe[T]) receive(tick int) []T {
	due := p.slots[tick%8]
	p.slots[tick%8] = nil
	return due
}

// session joins a baseline and a mirror by two pipes.
type session[K delta.Key] struct {
	server *delta.Baseline[K]
	mirror clientutils.Mirror[K]
	down   pipe[*delta.Packet[K]]
	up     pipe[delta.Ack]
	tick   int
}

func newSession[K delta.Key](config delta.Config, rng *rand.Rand, loss int, rough bool) *session[K] {
	return &session[K]{
		server: delta.New[K](config),
		down:   pipe[*delta.Packet[K]]{rng: rng, loss: loss, rough: rough},
		up:     pipe[delta.Ack]{rng: rng, loss: loss, rough: rough},
	}
}

// step runs one tick, calls applied after each packet that the mirror takes, and
// returns the packet sent. Only an old packet may be refused.
func (s *session[K]) step(t *testing.T, applied func()) *delta.Packet[K] {
	for _, ack := range s.up.receive(s.tick) {
		require.NoError(t, s.server.Acknowledge(ack, 0))
	}
	sent := new(delta.Packet[K])
	s.server.Plan(sent)
	s.down.send(s.tick, sent)
	arrivals := s.down.receive(s.tick)
	for _, p := range arrivals {
		if err := s.mirror.Apply(p); !errors.Is(err, clientutils.ErrMirrorStale) {
			require.NoError(t, err)
			applied()
		}
	}
	if ack, ok := s.mirror.Ack(); ok && len(arrivals) > 0 {
		s.up.send(s.tick, ack)
	}
	s.tick++
	return sent
}

// churn moves six of 300 slots to their next generation each tick, and returns
// the keys sent in a tick.
func churn(t *testing.T, seed uint64, loss int, rough bool) float64 {
	const slots, moves, ticks = 300, 6, 3000
	rng := rand.New(rand.NewPCG(seed, 0))
	s := newSession[delta.SlotKey](delta.Config{History: 64}, rng, loss, rough)
	var keys [slots]delta.SlotKey
	var recent [8][slots]delta.SlotKey // the truth, by packet
	for i := range keys {
		keys[i] = delta.NewSlotKey(uint32(i), 0)
	}
	var held []delta.SlotKey
	for range ticks {
		for moved := make([]int, 0, moves); len(moved) < moves; {
			if i := rng.IntN(slots); !slices.Contains(moved, i) {
				moved = append(moved, i)
				keys[i]++
			}
		}
		recent[(s.tick+1)%8] = keys
		s.server.Set(keys[:])
		sent := s.step(t, func() {
			held = slices.AppendSeq(held[:0], s.mirror.All())
			require.True(t, slices.Equal(recent[s.mirror.Seq()%8][:], held), "a ghost or a missing key")
		})
		if stats := s.server.Stats(); sent.Full && stats.Acked > 0 {
			require.Greater(t, stats.Unacked*2*moves, uint64(slots), "a whole set must be smaller than the changes")
		}
	}
	stats := s.server.Stats()
	assert.EqualValues(t, 1, stats.Rebuilds)
	assert.Zero(t, stats.Mismatches+s.mirror.Stats().Mismatches)
	assert.Equal(t, rough, s.mirror.Stats().Stale > 0)
	return float64(stats.Keys) / ticks
}

// The floors are the keys a tick in the plain difference from the acknowledged set.
func TestChurnStaysNearTheFloor(t *testing.T) {
	t.Log("rough  loss%  keys/tick  floor  ratio")
	for row, floors := range [][]float64{{69, 69, 70, 72, 77, 98}, {95, 96, 97, 99, 107, 134}} {
		for i, loss := range []int{0, 1, 5, 10, 25, 50} {
			rough, mean := row == 1, 0.0
			for seed := range uint64(3) {
				mean += churn(t, seed+1, loss, rough) / 3
			}
			t.Logf("%-5v  %5d  %9.1f  %5.0f  %5.3f", rough, loss, mean, floors[i], mean/floors[i])
			assert.LessOrEqual(t, mean, 1.15*floors[i])
			assert.GreaterOrEqual(t, mean, 0.97*floors[i], "nothing sound beats the floor")
		}
	}
}
