package game

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
)

func join(t *testing.T, w *World, x, z float32) *member {
	v, err := w.Server.AddViewer(replicate.ViewerConfig{})
	require.NoError(t, err)
	w.Join(v, "ann")
	place(w, w.members[v], x, z)
	return w.members[v]
}

func place(w *World, m *member, x, z float32) {
	edit(w, Players, m.key, func(p *Player) { p.X, p.Z = x, z })
}

func TestThePassengerTakesOverFromADriverWhoLeaves(t *testing.T) {
	w, err := NewWorld()
	require.NoError(t, err)
	cart := spawn(w, Carts, Cart{X: 40})
	driver, passenger, third := join(t, w, 40, 0), join(t, w, 40, 0), join(t, w, 40, 0)
	for _, m := range []*member{driver, passenger} {
		seat, err := w.ride(m, Target{cart})
		require.NoError(t, err)
		assert.Equal(t, m == driver, seat.Driving)
	}
	_, err = w.ride(third, Target{cart})
	require.EqualError(t, err, "the cart is full")

	w.Leave(driver.viewer)
	require.NoError(t, w.Tick(0))
	relations, _ := w.Server.Relations(cart)
	assert.Same(t, passenger.viewer, relations.Controller)
}

func TestNothingIsReachedFromADungeon(t *testing.T) {
	w, err := NewWorld()
	require.NoError(t, err)
	m := join(t, w, GateX, GateZ)
	tree, cart := spawn(w, Deposits, Deposit{X: GateX, Z: GateZ, Left: 9}), spawn(w, Carts, Cart{X: GateX, Z: GateZ})
	for _, inside := range []bool{true, false} {
		_, err = w.travel(m, Place{inside})
		require.NoError(t, err)
		_, err = w.gather(m, Target{tree})
		assert.Equal(t, inside, err != nil)
		_, err = w.ride(m, Target{cart})
		assert.Equal(t, inside, err != nil)
	}
}

func TestNoClientCanBreakTheRules(t *testing.T) {
	w, err := NewWorld()
	require.NoError(t, err)
	rng := rand.New(rand.NewPCG(1, 2))
	members := []*member{join(t, w, 0, 0), join(t, w, 0, 0), join(t, w, 0, 0)}
	deposits, carts := slices.Sorted(maps.Keys(maps.Collect(Deposits.Living(w.Server)))), slices.Sorted(maps.Keys(maps.Collect(Carts.Living(w.Server))))
	targets := slices.Concat(deposits, carts, carts, []replicate.Key{0, 0, members[0].key, 1 << 40})
	granted := map[int]int{}
	for tick := range 20_000 {
		i := rng.IntN(len(members))
		m, target := members[i], Target{targets[rng.IntN(len(targets))]}
		if d, ok := Deposits.Value(w.Server, target.Key); ok && w.player(m.key).Cart == 0 {
			place(w, m, d.X, d.Z)
		} else if w.player(m.key).Cart == 0 {
			c, _ := Carts.Value(w.Server, target.Key)
			place(w, m, c.X, c.Z+float32(rng.IntN(2)*GateZ))
		}
		act := rng.IntN(6)
		switch err = nil; act {
		case 0:
			_, err = w.gather(m, target)
		case 1:
			_, err = w.craft(m, Stack{Item(rng.IntN(3)), rng.IntN(4)})
		case 2:
			_, err = w.ride(m, target)
		case 3:
			_, err = w.travel(m, Place{rng.IntN(4) == 0})
		case 4:
			w.say(m.viewer, Line{Text: "hello"})
			shot := replicate.Command[Controls]{Seq: uint64(tick), Input: Controls{MoveX: 1, AimZ: 1, Shoot: true}}
			if err = shot.Run(m.viewer, Step); err != nil {
				require.ErrorIs(t, err, replicate.ErrNoViewer, "only one that is far behind is closed")
			}
		case 5:
			if rng.IntN(20) == 0 {
				w.Leave(m.viewer)
				m.viewer.Close()
				members[i] = join(t, w, 0, 0)
			}
		}
		if err == nil {
			granted[act]++
		}
		require.NoError(t, w.Tick(time.Duration(tick)*time.Second/TickRate))
	}
	assert.Len(t, granted, 6)

	for _, m := range members {
		w.Leave(m.viewer)
		m.viewer.Close()
	}
	for range arrowTicks {
		require.NoError(t, w.Tick(time.Hour))
	}
	left := map[Item]int{}
	for _, d := range Deposits.Living(w.Server) {
		left[d.Item] += d.Left
	}
	assert.Equal(t, map[Item]int{Wood: 480, Stone: 480}, left)
}
