package replicate_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
)

func (w camp) critterIn(space replicate.Space, value critter) replicate.Key {
	key := must(w.critters.Spawn(w.server, value))
	w.ok(w.server.SetSpace(key, space))
	return key
}

func TestNearnessStopsAtTheEdgeOfASpace(t *testing.T) {
	asked := map[replicate.Key]bool{}
	w := newCamp(t, replicate.Config{Veto: func(_ *replicate.Viewer, key replicate.Key) bool { asked[key] = true; return false }})
	outside, inside, elsewhere := w.critterIn(0, critter{}), w.critterIn(1, critter{}), w.critterIn(2, critter{})
	c := w.direct()
	assert.Equal(t, []replicate.Key{outside}, keysHeld(w.critters, c))

	c.SetSpace(1)
	w.run(time.Second)
	assert.Equal(t, []replicate.Key{inside}, keysHeld(w.critters, c))
	assert.Equal(t, map[replicate.Key]bool{outside: true, inside: true}, asked, "Veto is not asked about another space")

	w.ok(c.Subscribe(elsewhere))
	w.run(time.Second)
	assert.Equal(t, []replicate.Key{inside, elsewhere}, keysHeld(w.critters, c))
}

func TestCrowdsStopAtTheEdgeOfASpace(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	c := w.direct()
	c.SetCrowds(true)
	for i := range 30 {
		w.critterIn(replicate.Space(min(i%3, 1)), critter{X: 500 + float32(i)})
	}
	for space, want := range []int{10, 20, 0} {
		c.SetSpace(replicate.Space(space))
		w.run(3 * time.Second)
		total := 0
		for _, crowd := range c.replica.Crowds() {
			total += crowd.Count
		}
		assert.Equal(t, want, total, "space %d", space)
	}
}

func TestAFamilyAndItsViewerChangeSpaceTogether(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	c, left := w.direct(), w.direct()
	cart, local := w.critterIn(0, critter{}), w.critterIn(5, critter{})
	rider := w.embody(c, survivor{})
	w.ok(w.server.SetParent(rider, cart))
	w.run(time.Second)
	require.Equal(t, 2, left.replica.Len())
	require.ErrorIs(t, w.server.SetSpace(rider, 5), replicate.ErrConfig)

	w.ok(w.server.SetSpace(cart, 5))
	w.step()
	assert.Equal(t, []replicate.Key{cart, local, rider}, c.AppendView(nil))
	assert.Empty(t, left.AppendView(nil))

	w.ok(w.server.SetParent(rider, 0))
	w.step()
	assert.Equal(t, replicate.Space(5), must2(w.server.Relations(rider)).Space, "it stays where it was set down")
}

func TestAFamilyArrivesTogether(t *testing.T) {
	for format, together := range map[int]bool{1: false, 2: true} {
		t.Run(fmt.Sprint("format ", format), func(t *testing.T) {
			w := newWorld(t, replicate.Config{Format: format})
			c := w.join(replicate.ViewerConfig{}, tripOf(150, 0))
			w.run(30)
			family := []replicate.Key{w.unit(unit{}), w.unit(unit{}), w.unit(unit{}), w.unit(unit{})}
			slices.Reverse(family) // so that parents have the higher keys
			for i, child := range family[1:] {
				w.ok(w.server.SetParent(child, family[i]))
			}
			var order []replicate.Key
			ticks := map[uint64]bool{}
			w.ok(w.units.On(c.replica, replicate.Handlers[unit]{Enter: func(key replicate.Key, _ unit) {
				order, ticks[c.replica.Tick()] = append(order, key), true
			}}))
			w.run(60)
			assert.Equal(t, family, order)
			assert.Equal(t, together, len(ticks) == 1)
		})
	}
}

func TestClosedSpacesLeaveNothingBehind(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	c := w.direct()
	c.SetCrowds(true)
	player := w.embody(c, survivor{})
	var next replicate.Space
	var open []replicate.Key
	// visit opens 100 spaces a tick, each with an entity that moves, and closes them on the next.
	visit := func(spaces int) {
		for range spaces / 100 {
			for _, key := range open {
				w.ok(w.server.Despawn(key))
			}
			open = open[:0]
			for range 100 {
				next++
				open = append(open, w.critterIn(next, critter{}))
			}
			w.ok(w.server.SetSpace(player, next))
			w.step()
			for _, key := range open {
				w.ok(w.critters.Set(w.server, key, critter{X: 1}))
			}
			w.step()
			require.Equal(t, open[99:], keysHeld(w.critters, c))
		}
	}
	visit(20_000) // the dead are kept for five seconds
	before := liveHeap()
	if testing.Short() {
		visit(10_000)
	} else {
		visit(100_000)
	}
	growth := liveHeap() - before
	t.Logf("the heap grew by %d bytes", growth)
	assert.Less(t, growth, int64(32<<10))
	assert.Equal(t, 101, w.server.Stats().Entities)
}

func TestAnEmptySpaceCostsNothing(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	c := w.direct()
	var next replicate.Space
	wander := func() {
		next++
		c.SetSpace(next)
		w.step()
	}
	for range 200 {
		wander()
	}
	assert.Zero(t, testing.AllocsPerRun(1000, wander))
}
