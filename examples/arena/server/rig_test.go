package server

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/examples/arena/client"
	"github.com/earshot-go/earshot/examples/arena/game"
)

// rig is a room and real clients on simulated time, with two frames to a tick.
type rig struct {
	*room
	t      *testing.T
	people []*person
}

type person struct {
	*guest
	*client.Client
	controls client.Controls
	steer    func() // runs before each frame
	stalled  bool   // its socket takes nothing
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

func (r *rig) connect(token string) *person {
	r.t.Helper()
	g, err := r.join(game.Hello{Token: token, Settings: game.Settings{Budget: game.MaxBudget}})
	require.NoError(r.t, err)
	p := &person{guest: g}
	p.Client, err = client.New(uint64(len(r.people)), func(packet []byte) {
		require.NoError(r.t, r.receive(p.guest, message{data: packet}))
	})
	require.NoError(r.t, err)
	r.people = append(r.people, p)
	return p
}

func (r *rig) body(p *person) *avatar { return r.avatars[p.seat] }

func (r *rig) place(p *person, x, z float32) {
	a := r.body(p)
	a.X, a.Z, a.Shielded = x, z, false
}

func (r *rig) run(ticks int) {
	r.t.Helper()
	for range ticks {
		require.NoError(r.t, r.tick(r.now+game.Tick))
		for _, p := range r.people {
			if !p.stalled {
				r.frames(p)
			}
		}
	}
}

func (r *rig) frames(p *person) {
	for len(p.outbox) > 0 {
		if m := <-p.outbox; !m.text {
			p.Receive(m.data, r.now)
		}
	}
	for frame := range time.Duration(2) {
		if p.steer != nil {
			p.steer()
		}
		var err error
		p.scene, err = p.Frame(p.controls, r.now+frame*game.Tick/2)
		require.NoError(r.t, err)
		p.effects = append(p.effects, p.scene.Effects...)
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
