package reliable

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/errs"
	"github.com/earshot-go/earshot/replicate/internal/format2"
	"github.com/earshot-go/earshot/wire"
)

var limits = Limits{5000, 5000, 5000, 5000, 40000}

// end is a channel, with a model of what it has sent.
type end struct {
	Channel
	out       *clientutils.Link[[]byte]
	sent      [format2.Streams][][]byte
	cancelled map[[2]uint64]bool
	part      Part
}

func newEnd(link clientutils.LinkConfig, seed uint64) *end {
	e := &end{out: clientutils.NewByteLink(link, clientutils.NewRand(seed)), cancelled: map[[2]uint64]bool{}}
	e.Sender.SetLimits(limits)
	e.Receiver.SetLimits(limits)
	return e
}

func (e *end) packet(room codec.Bits) []byte {
	var w wire.Writer
	e.WriteAll(&w, room)
	return w.Bytes()
}

func (e *end) receive(packet []byte) error {
	var r codec.Reader
	r.Reset(packet)
	e.ReadOptional(&r, &e.part)
	err := r.Finish()
	if err == nil {
		e.Accept(&e.part)
	}
	return err
}

func (e *end) act(rng *rand.Rand) {
	id := format2.StreamID(rng.IntN(format2.Streams))
	if queued := e.Sender.Len(id); queued > 0 && rng.IntN(10) == 0 {
		message := e.Sender.Taken(id) + uint64(rng.IntN(queued))
		e.Sender.Cancel(id, message)
		e.cancelled[[2]uint64{uint64(id), message}] = true
		return
	}
	data := make([]byte, []int{0, 1, 20, 300, 5000}[rng.IntN(5)])
	for i := range data {
		data[i] = byte(rng.Uint32())
	}
	e.Sender.Push(id, data)
	e.sent[id] = append(e.sent[id], data)
}

// take checks each complete message against what the peer sent, and counts the cancelled.
func (e *end) take(t *testing.T, peer *end) (cancelled int) {
	for id := range format2.StreamID(format2.Streams) {
		for m, ok := e.Receiver.Peek(id); ok; m, ok = e.Receiver.Peek(id) {
			if number := e.Receiver.Taken(id); m.Cancelled {
				require.True(t, peer.cancelled[[2]uint64{uint64(id), number}])
				cancelled++
			} else {
				require.True(t, bytes.Equal(peer.sent[id][number], m.Data), "stream %d, message %d", id, number)
			}
			e.Receiver.Take(id)
		}
	}
	return cancelled
}

func TestEveryMessageArrivesOnceAndInOrder(t *testing.T) {
	cancelled := 0
	for seed := range uint64(24) {
		rng := rand.New(rand.NewPCG(seed, 0))
		link := clientutils.LinkConfig{Latency: 3, Jitter: time.Duration(seed % 4 * 3), Reorder: true, LossPercent: float64(seed % 3 * 25), DuplicatePercent: 10}
		ends := [2]*end{newEnd(link, seed), newEnd(link, seed+100)}
		for now := time.Duration(0); now < 100 || ends[0].Wanted()+ends[1].Wanted() > 0; now++ {
			require.Less(t, now, time.Duration(20000), "seed %d never settles", seed)
			for i, e := range ends {
				if now < 100 {
					e.act(rng)
				}
				room := format2.MaxReportBits + format2.MaxSectionOverhead + MinRoom + codec.Bits(rng.IntN(9000))
				packet := e.packet(room)
				require.LessOrEqual(t, len(packet), room.Bytes())
				e.out.Send(packet, now)
				for _, arrived := range ends[1-i].out.AppendDue(nil, now) {
					require.NoError(t, e.receive(arrived))
				}
				if now%7 < 4 {
					cancelled += e.take(t, ends[1-i])
				}
			}
		}
		for i, e := range ends {
			for id := range format2.StreamID(format2.Streams) {
				require.Equal(t, uint64(len(e.sent[id])), ends[1-i].Receiver.Taken(id), "seed %d", seed)
				require.Zero(t, e.Sender.Bytes(id))
			}
		}
	}
	require.Positive(t, cancelled)
}

func TestNumbersWrap(t *testing.T) {
	a, b := newEnd(clientutils.LinkConfig{}, 1), newEnd(clientutils.LinkConfig{}, 2)
	const start = 1<<20 - 5
	a.Sender.sections, b.Receiver.newest = start, start
	a.Sender.streams[1].taken, a.Sender.streams[1].started, b.Receiver.streams[1].taken = start, start, start
	for i := range byte(10) {
		a.Sender.Push(1, []byte{i})
		a.packet(2000) // lost
		for range 2 {
			require.NoError(t, b.receive(a.packet(2000)))
			require.NoError(t, a.receive(b.packet(2000)))
		}
		m, _ := b.Receiver.Peek(1)
		require.Equal(t, []byte{i}, m.Data)
		b.Receiver.Take(1)
	}
}

// FuzzAccept feeds a channel two packets, which must leave it within its limits.
func FuzzAccept(f *testing.F) {
	busy := func() *end {
		e, rng := newEnd(clientutils.LinkConfig{}, 1), rand.New(rand.NewPCG(1, 1))
		for range 10 {
			e.act(rng)
		}
		return e
	}
	peer := busy()
	first := peer.packet(900)
	require.NoError(f, peer.receive(first))
	f.Add(first, peer.packet(900))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		e := busy()
		for _, packet := range [][]byte{first, second} {
			e.packet(900)
			if err := e.receive(packet); err != nil {
				require.ErrorIs(t, err, errs.ErrMalformed)
			}
		}
		for id, in := range e.Receiver.streams {
			require.LessOrEqual(t, in.bytes, limits[id])
			require.LessOrEqual(t, in.queue.Len(), format2.MessageWindow)
		}
		require.LessOrEqual(t, len(e.packet(900)), codec.Bits(900).Bytes())
	})
}
