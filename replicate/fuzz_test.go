package replicate_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
)

// midGame returns a stream in full flow, with every part of the format in use,
// and a function that plays one more tick.
func midGame(t testing.TB) (*world, *client, func()) {
	w := newWorld(t, replicate.Config{History: 8, PacketLimit: 400})
	c := w.join(replicate.ViewerConfig{}, clientutils.LinkConfig{Latency: 30 * time.Millisecond, LossPercent: 20})
	own, walker := w.unit(unit{}), w.unit(unit{})
	box := must(w.crates.Spawn(w.server, crate{}))
	w.ok(c.Follow(own))
	w.ok(w.server.SetOwner(own, c.Viewer))
	c.SetCrowds(true)
	me := must(replicate.NewPredictor(c.replica, w.units, w.moves, replicate.PredictorConfig[unit, move]{Step: func(u *unit, m move) { u.X += m.DX }}))
	c.frame = func() {
		c.replica.Advance(w.interval)
		_, _ = me.Send(move{DX: 0.5, At: walker}) // refused until connected
	}
	var n int
	play := func() {
		for _, command := range w.moves.AppendDue(nil, c.Viewer) {
			w.units.Rewind(c.Viewer, command.Input.At, command.Saw)
			w.units.Rewind(c.Viewer, own, command.Saw)
		}
		n++
		w.set(own, unit{X: float32(n) / 3, Ammo: uint16(n), Name: "own"[:n%4], Target: walker})
		w.set(walker, unit{Z: float32(n%8) * 20})
		w.ok(w.crates.Set(w.server, box, crate{X: float32(n % 3), Open: n%5 == 0}))
		w.ok(w.notes.Send(w.server, replicate.ToAll(), note{N: n, Text: "hi", About: box}))
		w.ok(w.sparks.Send(w.server, replicate.ToAll(), note{N: n}))
		w.step()
	}
	for range 12 {
		play()
	}
	return w, c, play
}

// picture is all that a game can see of a replica.
type picture struct {
	Units, Drawn map[replicate.Key]unit
	Crates       map[replicate.Key]crate
	Crowds       []replicate.Crowd
	Stats        replicate.ReplicaStats
	Ack          []byte
}

func (w *world) picture(c *client) picture {
	p := c.replica
	return picture{w.held(c), maps.Collect(w.units.Drawn(p)), maps.Collect(w.crates.All(p)), slices.Clone(p.Crowds()), p.Stats(), p.AppendAck(nil)}
}

// FuzzApply feeds a replica two packets. If both are refused, it must be as it
// was and carry on exactly as an undisturbed one does.
func FuzzApply(f *testing.F) {
	w, c, play := midGame(f)
	var last []byte
	for range 8 {
		play()
		f.Add(last, slices.Clone(c.packet))
		last = slices.Clone(c.packet)
	}
	undisturbed := w.picture(c)
	c.Reset()
	play()
	f.Add(slices.Clone(c.packet), w.packet(c))

	f.Fuzz(func(t *testing.T, first, second []byte) {
		w, c, play := midGame(t)
		refused := true
		for _, packet := range [][]byte{first, second} {
			before := w.picture(c)
			if c.replica.Apply(packet) != nil {
				require.Equal(t, before, w.picture(c))
				continue
			}
			refused = false
			c.frame()
			now := w.picture(c)
			require.Equal(t, len(now.Units)+len(now.Crates)+len(maps.Collect(w.scores.All(c.replica))), now.Stats.Entities)
			for _, u := range now.Units {
				require.Equal(t, u, must(w.units.Quantize(u)))
			}
		}
		if refused {
			for range 8 {
				play()
			}
			require.Equal(t, undisturbed, w.picture(c))
		}
	})
}

// FuzzReceive feeds a viewer two acknowledgements. If both are refused, its
// packets must be those of an undisturbed one; if not, they must keep the limit.
func FuzzReceive(f *testing.F) {
	_, c, play := midGame(f)
	var undisturbed [][]byte
	last := slices.Clone(c.ack)
	for range 8 {
		f.Add(last, slices.Clone(c.ack))
		last = slices.Clone(c.ack)
		play()
		undisturbed = append(undisturbed, slices.Clone(c.packet))
	}

	f.Fuzz(func(t *testing.T, first, second []byte) {
		_, c, play := midGame(t)
		before := c.Stats()
		firstErr, secondErr := c.Receive(first), c.Receive(second)
		refused := firstErr != nil && secondErr != nil
		if c.paused = !refused; refused { // a client that has lied cannot read what follows
			require.Equal(t, before, c.Stats())
		}
		for _, want := range undisturbed {
			play()
			require.LessOrEqual(t, len(c.packet), 400)
			if refused {
				require.Equal(t, want, c.packet)
			}
		}
	})
}
