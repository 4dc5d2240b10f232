package server

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/examples/arena/client"
	"github.com/earshot-go/earshot/examples/arena/game"
	"github.com/earshot-go/earshot/replicate"
)

// overhead is about what WebTransport and the network add to a packet.
const overhead = 60

// rig is a room and real clients on simulated time, with two frames to a tick.
type rig struct {
	*room
	t      *testing.T
	people []*person
}

type person struct {
	connection
	*client.Client
	seat     int
	kicked   []string
	down, up *clientutils.Link[[]byte]
	controls client.Controls
	steer    func() // runs before each frame
	stalled  bool   // it hears nothing, and says nothing
	scene    client.Scene
	effects  []client.Effect
}

func newRig(t *testing.T, cfg Config) *rig {
	t.Helper()
	r, err := newRoom(cfg)
	require.NoError(t, err)
	return &rig{room: r, t: t}
}

// newDuel returns two rivals, unshielded, on the X axis of a glade with no moths.
func newDuel(t *testing.T) (r *rig, hunter, quarry *person) {
	t.Helper()
	r = newRig(t, Config{})
	r.clearMoths()
	hunter, quarry = r.connect(""), r.connect("")
	r.place(hunter, -5, 0)
	r.place(quarry, 5, 0)
	return r, hunter, quarry
}

func (r *rig) clearMoths() {
	for _, f := range r.flocks {
		for _, m := range f.moths {
			require.NoError(r.t, r.net.Despawn(m.key))
		}
	}
	r.flocks = nil
}

// dial returns a client that has a viewer, and as yet no seat.
func (r *rig) dial() *person {
	r.t.Helper()
	rng := clientutils.NewRand(uint64(len(r.people)))
	p := &person{down: clientutils.NewByteLink(clientutils.LinkConfig{}, rng), up: clientutils.NewByteLink(clientutils.LinkConfig{}, rng)}
	p.kick = func(reason string) { p.kicked = append(p.kicked, reason) }
	var err error
	p.viewer, err = r.net.AddViewer(replicate.ViewerConfig{Margin: margin, Overhead: overhead})
	require.NoError(r.t, err)
	p.Client, err = client.New()
	require.NoError(r.t, err)
	r.people = append(r.people, p)
	return p
}

// connect seats a visitor, or with "" a new one.
func (r *rig) connect(visitor string) *person {
	r.t.Helper()
	p := r.dial()
	r.join(cmp.Or(visitor, strconv.Itoa(len(r.people))), p.connection)
	require.Empty(r.t, p.kicked)
	p.seat = r.guestOf(p.viewer).seat
	return p
}

// worsen gives a person 150 ms of latency and 10% loss, each way.
func (r *rig) worsen(p *person) {
	cfg := clientutils.LinkConfig{Latency: 150 * time.Millisecond, Jitter: 15 * time.Millisecond, LossPercent: 10}
	require.NoError(r.t, errors.Join(p.down.SetConfig(cfg), p.up.SetConfig(cfg)))
}

func (r *rig) body(p *person) *avatar { return r.avatars[p.seat] }

func (r *rig) place(p *person, x, z float32) {
	a := r.body(p)
	a.X, a.Z, a.Shielded = x, z, false
}

func (r *rig) run(ticks int) {
	r.t.Helper()
	for range ticks {
		now := r.now + game.Tick
		for _, p := range r.people {
			for _, ack := range p.up.AppendDue(nil, now) {
				r.routine(p.viewer.Receive(ack))
			}
			r.routine(p.viewer.Dispatch())
		}
		require.NoError(r.t, r.tick(now))
		for _, p := range r.people {
			packet, err := p.viewer.AppendPacket(nil)
			require.NoError(r.t, err)
			if p.stalled {
				continue
			}
			if len(packet) > 0 {
				p.down.Send(packet, now)
			}
			r.frame(p, now)
			r.frame(p, now+game.Tick/2)
		}
	}
}

func (r *rig) routine(err error) {
	if !errors.Is(err, replicate.ErrStale) {
		require.NoError(r.t, err)
	}
}

func (r *rig) frame(p *person, now time.Duration) {
	if p.steer != nil {
		p.steer()
	}
	var err error
	p.scene, err = p.Frame(p.controls, now, func() {
		for _, packet := range p.down.AppendDue(nil, now) {
			r.routine(p.Replica.Apply(packet))
		}
	})
	require.NoError(r.t, err)
	p.effects = append(p.effects, p.scene.Effects...)
	if !p.scene.Stepped {
		return
	}
	if ack := p.Replica.AppendAck(nil); len(ack) > 0 {
		p.up.Send(ack, now)
	}
}

// figure returns a seat's player as p draws it.
func (p *person) figure(seat int) (game.Figure, bool) {
	if i := slices.IndexFunc(p.scene.Figures, func(f game.Figure) bool { return f.Seat == seat }); i >= 0 {
		return p.scene.Figures[i], true
	}
	return game.Figure{}, false
}

func (p *person) count(kind client.EffectKind) (n int) {
	for _, e := range p.effects {
		if e.Kind == kind {
			n++
		}
	}
	return n
}
