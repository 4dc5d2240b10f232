package replicate_test

// Corners of format 2 that the simulation reaches only now and then.

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
)

func TestABudgetHoldsAcrossResume(t *testing.T) {
	const budget = 8000
	w := newCamp(t, replicate.Config{})
	c := w.settled(w.join(replicate.ViewerConfig{Budget: budget}, tripOf(0, 0)))
	w.addMovers(100)
	var sent []spending
	c.onSent = func(packet []byte) { sent = append(sent, spending{w.now, 8 * len(packet)}) }
	for i := range 20 {
		w.run(time.Second/3 + time.Duration(i)*w.interval)
		w.ok(c.Resume(replicate.ViewerConfig{}))
	}
	most := 0
	for i, first := range sent {
		total := 0
		for _, e := range sent[i:] {
			if e.at-first.at <= time.Second {
				total += e.bits
			}
		}
		most = max(most, total)
	}
	require.LessOrEqual(t, most, budget)
	require.Greater(t, most, budget*9/10)
}

// The second update is whole, and the first is not yet acknowledged.
func TestATeleportIsNoSlideJustAfterAnEntityArrives(t *testing.T) {
	for name, then := range map[string]func(camp, *camper, replicate.Key){
		"its reason changes": func(w camp, c *camper, key replicate.Key) { w.ok(c.Subscribe(key)) },
		"it is despawned":    func(w camp, _ *camper, key replicate.Key) { w.ok(w.server.Despawn(key)) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newCamp(t, replicate.Config{})
			c := w.settled(w.join(replicate.ViewerConfig{}, tripOf(400, 0)))
			key := must(w.critters.Spawn(w.server, critter{X: 1}))
			w.step()
			born := float64(w.server.Stats().Tick)
			w.ok(w.critters.Teleport(w.server, key, critter{X: 50}))
			then(w, c, key)
			w.run(time.Second / 2)
			for at, want := range map[float64]float32{born + 0.5: 1, born + 1: 50} {
				drawn, there := w.critters.At(c.replica, key, replicate.Instant{Tick: at})
				require.True(t, there)
				require.Equal(t, want, drawn.X)
			}
		})
	}
}

// The departure is repeated in every packet, while its event waits behind another.
func TestNewEntitiesDoNotWaitForADepartureThatAnEventNames(t *testing.T) {
	w := newCampOf(t, newSurvival(4000), replicate.Config{})
	c := w.settled(w.join(replicate.ViewerConfig{}, tripOf(1000, 0)))
	gone := must(w.critters.Spawn(w.server, critter{}))
	w.run(2 * time.Second)
	w.ok(w.chat.Send(w.server, replicate.ToAll(), remark{About: w.embody(c, survivor{Bag: fullBag(4000)})}))
	w.ok(w.chat.Send(w.server, replicate.ToAll(), remark{About: gone}))
	w.ok(w.server.Despawn(gone))
	w.run(200 * time.Millisecond)
	key := must(w.critters.Spawn(w.server, critter{}))
	w.run(600 * time.Millisecond)
	heldBy(t, w.critters, c, key)
}

func TestAReplyFollowsTheStateOfWhatItPutsUnderControl(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	c := w.direct()
	key := must(w.survivors.Spawn(w.server, survivor{X: 500, Health: 7}))
	parent := must(w.critters.Spawn(w.server, critter{X: 500}))
	w.ok(w.server.SetParent(key, parent))
	w.ok(w.craft.Handle(w.server, func(call replicate.Call[remark, remark]) {
		w.ok(w.server.SetController(key, c.Viewer))
		w.ok(call.Reply(remark{}))
		for range 400 { // which are nearer than the parent, and fill the packet
			must(w.critters.Spawn(w.server, critter{X: 1}))
		}
	}))
	answered := false
	w.ok(w.craft.Send(c.replica, remark{}, func(remark, error) {
		answered = true
		require.Equal(t, 7, heldBy(t, w.survivors, c, key).Health)
	}))
	w.until(time.Minute, func() bool { return answered })
}

func TestAnEventInAFurtherPacketWaitsForCollectionsOnAReliableTransport(t *testing.T) {
	w := newCampOf(t, newSurvival(4000), replicate.Config{})
	c := w.settled(w.join(replicate.ViewerConfig{Reliable: true}, tripOf(100, 0)))
	key := w.embody(c, survivor{Bag: fullBag(4000)})
	heard := false
	w.ok(w.chat.On(c.replica, func(remark) {
		heard = true
		require.Len(t, heldBy(t, w.survivors, c, key).Bag, 4000)
	}))
	w.ok(w.chat.Send(w.server, replicate.ToAll(), remark{About: key}))
	w.until(time.Minute, func() bool { return heard })
}

func TestAChildThatLeavesBeforeItsParentArrivesIsNeverDrawn(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	c := w.direct()
	child, parent := must(w.critters.Spawn(w.server, critter{})), must(w.critters.Spawn(w.server, critter{X: 90}))
	w.ok(w.server.SetParent(child, parent))
	w.ok(w.server.SetController(child, c.Viewer)) // so it goes first
	for range 2000 {
		must(w.critters.Spawn(w.server, critter{X: 1}))
	}
	w.step()
	at := replicate.Instant{Tick: float64(w.server.Stats().Tick)}
	require.Equal(t, c.replica.Len()+1, c.replica.Tracks(), "the child waits")
	w.ok(w.server.Despawn(child))
	w.ok(w.server.Despawn(parent))
	for range 20 {
		w.step()
		_, there := w.critters.At(c.replica, child, at)
		require.False(t, there)
	}
}

func TestProgressStandsWhenTheReceiverCancels(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	c := w.settled(w.join(replicate.ViewerConfig{Budget: 64_000}, tripOf(0, 0)))
	var incoming replicate.Transfer
	w.ok(w.terrain.On(c.replica, func(_ region, t replicate.Transfer) { incoming = t }))
	outgoing := must(w.terrain.Send(c.Viewer, region{}, noiseBytes(8000)))
	w.until(time.Minute, func() bool {
		done, size := incoming.Progress()
		return size > 0 && done > size/2
	})
	before, _ := outgoing.Progress()
	var held [][]byte // so that one acknowledgement both cancels the bytes and takes them
	c.onSent = func(packet []byte) { held = append(held, slices.Clone(packet)) }
	c.relink(tripOf(0, 100))
	w.run(time.Second)
	incoming.Cancel()
	for _, packet := range held {
		w.ok(c.replica.Apply(packet))
	}
	c.relink(tripOf(0, 0))
	w.run(time.Second)
	after, _ := outgoing.Progress()
	_, err := outgoing.Result()
	require.ErrorIs(t, err, replicate.ErrCancelled)
	require.Positive(t, before)
	require.GreaterOrEqual(t, after, before)
}
