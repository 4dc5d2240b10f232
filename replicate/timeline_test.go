package replicate_test

import (
	"maps"
	"runtime"
	"slices"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
)

func TestAnEventFindsWhatItNamesAsOfItsTick(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	w.addMovers(100)
	chest := must(w.critters.Spawn(w.server, critter{X: 99, Health: 1}))
	c := w.settled(w.join(replicate.ViewerConfig{Budget: 32_000}, tripOf(100, 0)))
	w.addMovers(200)
	var read []int
	for _, event := range []*replicate.Event[remark]{w.chat, w.puff} {
		w.ok(event.On(c.replica, func(r remark) { read = append(read, heldBy(t, w.critters, c, r.About).Health) }))
	}
	for i, event := range []*replicate.Event[remark]{w.chat, w.puff, w.chat, w.puff} {
		w.run(time.Second)
		require.Positive(t, c.Stats().Waiting)
		w.ok(w.critters.Set(w.server, chest, critter{X: 99, Health: 2 + i}))
		w.ok(event.Send(w.server, replicate.ToAll(), remark{About: chest}))
		w.until(200*time.Millisecond, func() bool { return len(read) > i })
	}
	assert.Equal(t, []int{2, 3, 4, 5}, read)
}

// shoot flies a critter from x = 80 to 100, a unit a tick, and then despawns it. It
// returns the ticks of its first and last states.
func (w camp) shoot(spawned func(key replicate.Key), ending func()) (first, last float64) {
	key := must(w.critters.Spawn(w.server, critter{X: 80}))
	spawned(key)
	w.step()
	first = float64(w.server.Stats().Tick)
	for x := 81; x <= 100; x++ {
		w.ok(w.critters.Set(w.server, key, critter{X: float32(x)}))
		w.step()
	}
	ending()
	w.ok(w.server.Despawn(key))
	return first, first + 20
}

func TestAShotIsDrawnFromItsBirthToItsLastState(t *testing.T) {
	for _, delay := range []time.Duration{0, 250 * time.Millisecond} {
		w := newCamp(t, replicate.Config{})
		c := w.settled(w.joinWith(must(replicate.NewReplica(w.survival.schema, replicate.ReplicaConfig{RenderDelay: delay})), replicate.ViewerConfig{}, tripOf(100, 0)))
		w.addMovers(1)
		w.run(2 * time.Second)
		var key replicate.Key
		drawn, hidden := map[float64]float32{}, map[float64]bool{} // by instant
		c.onFrame = func() {
			shot, ok := maps.Collect(w.critters.Drawn(c.replica))[key]
			if ok {
				drawn[c.replica.Instant().Tick] = shot.X
			} else {
				hidden[c.replica.Instant().Tick] = true
			}
		}
		first, last := w.shoot(func(k replicate.Key) { key = k }, func() {})
		w.run(time.Second)

		for at, x := range drawn {
			require.True(t, at >= first && at < last+1, "drawn at %v, outside %v to %v", at, first, last)
			require.InDelta(t, min(80+at-first, 100), x, 0.01)
		}
		for at := range hidden {
			require.True(t, at < first || at >= last+1, "missing at %v, within %v to %v", at, first, last)
		}
		assert.Equal(t, float32(100), slices.Max(slices.Collect(maps.Values(drawn))), delay)
		for at, want := range map[float64]bool{first - 0.01: false, first: true, last + 0.99: true, last + 1: false} {
			_, ok := w.critters.At(c.replica, key, replicate.Instant{Tick: at})
			assert.Equal(t, want, ok, "%v, for a life from %v to %v", at, first, last)
		}
	}
}

func TestLeaveHasTheLastState(t *testing.T) {
	for _, later := range []bool{false, true} {
		w := newCamp(t, replicate.Config{})
		c := w.join(replicate.ViewerConfig{}, tripOf(100, 0))
		key := w.embody(c, survivor{Health: 100, Bag: fullBag(3)})
		w.settled(c)
		var left []survivor
		w.ok(w.survivors.On(c.replica, replicate.Handlers[survivor]{Leave: func(_ replicate.Key, p survivor, why replicate.Departure) {
			assert.Equal(t, replicate.Destroyed, why)
			left = append(left, p)
		}}))
		w.ok(w.survivors.Set(w.server, key, survivor{Bag: fullBag(2)}))
		if later {
			require.NoError(t, c.down.SetConfig(tripOf(100, 100)))
			w.step()
			require.EqualValues(t, 1, c.down.Stats().Lost)
			require.NoError(t, c.down.SetConfig(tripOf(100, 0)))
		}
		w.ok(w.server.Despawn(key))
		w.run(time.Second)
		assert.Equal(t, []survivor{{Bag: fullBag(2)}}, left, "a tick later: %v", later)
	}
}

func TestEventsCarryTheirTickAndCanWaitToBeDrawn(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	c := w.settled(w.joinWith(must(replicate.NewReplica(w.survival.schema, replicate.ReplicaConfig{RenderDelay: 400 * time.Millisecond})), replicate.ViewerConfig{}, tripOf(100, 0)))
	w.addMovers(1)
	w.run(2 * time.Second)
	var key replicate.Key
	var log []string
	for name, event := range map[string]*replicate.Event[remark]{"reliable": w.chat, "unreliable": w.puff} {
		w.ok(event.On(c.replica, func(r remark) {
			log = append(log, name+" arrives")
			assert.EqualValues(t, r.N, c.replica.EventTick())
			assert.Less(t, c.replica.Instant().Tick, float64(r.N)-3)
			heldBy(t, w.critters, c, r.About)
		}))
		w.ok(event.OnDrawn(c.replica, func(r remark) {
			log = append(log, name+" is drawn")
			assert.EqualValues(t, r.N, c.replica.EventTick())
			assert.InDelta(t, float64(r.N)+0.3, c.replica.Instant().Tick, 0.3)
			grenade, ok := w.critters.At(c.replica, r.About, replicate.Instant{Tick: float64(r.N - 1)})
			assert.True(t, ok)
			assert.Equal(t, float32(100), grenade.X)
			assert.NotContains(t, keysHeld(w.critters, c), key)
		}))
	}
	w.shoot(func(k replicate.Key) { key = k }, func() {
		boom := remark{N: int(w.server.Stats().Tick) + 1, About: key}
		w.ok(w.puff.Send(w.server, replicate.ToObservers(key), boom))
		w.ok(w.chat.Send(w.server, replicate.ToObservers(key), boom))
	})
	w.run(time.Second)
	assert.Equal(t, []string{"unreliable arrives", "reliable arrives", "unreliable is drawn", "reliable is drawn"}, log)
}

func TestAnEventKeepsItsTickThroughLoss(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	c := w.settled(w.join(replicate.ViewerConfig{}, lossy(40)))
	var arrived, drawn, late int
	w.ok(w.chat.On(c.replica, func(r remark) {
		require.EqualValues(t, r.N, c.replica.EventTick())
		arrived, late = arrived+1, late+int(min(c.replica.Tick()-c.replica.EventTick(), 1))
	}))
	w.ok(w.chat.OnDrawn(c.replica, func(r remark) {
		require.GreaterOrEqual(t, c.replica.Instant().Tick, float64(r.N))
		drawn++
	}))
	for range 100 {
		w.ok(w.chat.Send(w.server, replicate.ToAll(), remark{N: int(w.server.Stats().Tick) + 1}))
		w.run(2 * w.interval)
	}
	w.run(5 * time.Second)
	assert.Equal(t, []int{100, 100}, []int{arrived, drawn})
	assert.Positive(t, late)
}

func TestTheClientIsToldWhenItsFirstViewIsComplete(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	w.addMovers(400)
	c := w.join(replicate.ViewerConfig{Budget: 32_000}, lossy(10))
	key := w.embody(c, survivor{Bag: fullBag(200)})
	for round := range 2 {
		whole := w.until(time.Minute, func() bool {
			p, _ := w.survivors.Get(c.replica, key)
			if c.replica.Len() == 401 && len(p.Bag) == 200 {
				return true
			}
			require.False(t, c.replica.Complete(), "round %d", round)
			return false
		})
		assert.Greater(t, whole, time.Second)
		w.until(2*time.Second, c.replica.Complete)
		w.ok(c.Resume(replicate.ViewerConfig{}))
		w.until(2*time.Second, func() bool { return c.replica.Len() == 0 || !c.replica.Complete() })
	}
}

func TestAnOwnerOnlyEntityIsHiddenFromAllOthers(t *testing.T) {
	play := func(secret bool) (packets [][]byte) {
		w := newCamp(t, replicate.Config{})
		w.addMovers(3)
		owner, other := w.direct(), w.direct()
		other.onSent = func(packet []byte) { packets = append(packets, slices.Clone(packet)) }
		quest, step := must(w.survivors.Spawn(w.server, survivor{})), must(w.critters.Spawn(w.server, critter{}))
		w.ok(w.server.SetParent(step, quest))
		w.ok(w.server.SetOwner(quest, owner.Viewer))
		w.ok(w.server.SetOwnerOnly(quest, true))
		w.ok(other.Subscribe(quest))
		for n := range 30 {
			if secret {
				w.change(quest, func(p *survivor) { p.X = float32(n) })
				w.ok(w.chat.Send(w.server, replicate.ToObservers(quest), remark{}))
			}
			w.step()
		}
		other.onSent = nil
		held := func() []int { return []int{owner.replica.Len(), other.replica.Len()} }
		assert.Equal(t, []int{5, 3}, held())
		w.ok(w.server.SetOwner(quest, other.Viewer))
		w.run(time.Second / 2)
		assert.Equal(t, []int{3, 5}, held())
		w.ok(w.server.SetOwnerOnly(quest, false))
		w.run(time.Second / 2)
		assert.Equal(t, []int{5, 5}, held())
		return packets
	}
	assert.Equal(t, play(false), play(true))
}

func TestTheServerReadsBackItsEntitiesViewersRelationsAndTags(t *testing.T) {
	const ghost, boss = 1, 2
	var w camp
	ranked := map[uint64]bool{}
	w = newCamp(t, replicate.Config{
		Veto: func(_ *replicate.Viewer, key replicate.Key) bool { return w.server.Tag(key) == ghost },
		Priority: func(waiting replicate.Waiting) float32 {
			ranked[w.server.Tag(waiting.Key)] = true
			return waiting.Rate
		},
	})
	a, b := w.direct(), w.join(replicate.ViewerConfig{Budget: 8000}, clientutils.LinkConfig{})
	assert.Equal(t, []*replicate.Viewer{a.Viewer, b.Viewer}, slices.Collect(w.server.Viewers()))
	parent, child := must(w.critters.Spawn(w.server, critter{X: 1.234})), must(w.critters.Spawn(w.server, critter{}))
	player := must(w.survivors.Spawn(w.server, survivor{}))
	assert.Equal(t, map[replicate.Key]critter{parent: {X: 1.234}, child: {}}, maps.Collect(w.critters.Living(w.server)))

	w.ok(w.server.SetOwner(child, b.Viewer))
	w.ok(w.server.SetGroup(child, 7))
	w.ok(w.server.SetParent(child, parent))
	w.ok(w.server.SetTag(player, ghost))
	w.ok(w.server.SetTag(parent, boss))
	relations := func() replicate.Relations {
		r, ok := w.server.Relations(child)
		require.True(t, ok)
		return r
	}
	assert.Equal(t, replicate.Relations{Owner: b.Viewer, Group: 7, Parent: parent}, relations())
	w.addMovers(100)
	w.run(2 * time.Second)
	assert.Empty(t, keysHeld(w.survivors, a))
	assert.Equal(t, map[uint64]bool{0: true, boss: true}, ranked)

	w.rules = nil
	for v := range w.server.Viewers() {
		v.Close()
	}
	w.ok(w.server.Despawn(parent))
	w.step()
	assert.Equal(t, replicate.Relations{Group: 7}, relations())
	for key := range w.critters.Living(w.server) {
		w.ok(w.server.Despawn(key))
	}
	w.step()
	assert.Equal(t, replicate.ServerStats{Tick: w.server.Stats().Tick, Entities: 1}, w.server.Stats())
	_, ok := w.server.Relations(child)
	assert.False(t, ok)
	for range 200 {
		require.Zero(t, w.server.Tag(must(w.critters.Spawn(w.server, critter{}))), "a slot's next entity has no tag")
	}
}

func TestAHiddenFieldCausesNoCorrections(t *testing.T) {
	for _, format := range []int{1, 2} {
		s := replicate.NewSchema()
		kind := replicate.Define(s, "player",
			replicate.Float("x", func(c *critter) *float32 { return &c.X }, -9, 9, 0.01),
			replicate.Int("health", func(c *critter) *int { return &c.Health }, 1, 99).OwnerOnly())
		strides := replicate.DefineInput(s, "stride", replicate.Float("dx", func(m *stride) *float32 { return &m.DX }, -1, 1, 0.01))
		w := newSite(t, s, replicate.Config{Format: format})
		key := must(kind.Spawn(w.server, critter{Health: 50}))
		c := w.join(replicate.ViewerConfig{}, tripOf(100, 0))
		w.ok(c.Follow(key))
		me := must(replicate.NewPredictor(c.replica, kind, strides, replicate.PredictorConfig[critter, stride]{Step: func(*critter, stride) {}}))
		w.each(func() { strides.AppendDue(nil, c.Viewer) })
		w.run(time.Second)
		c.onTick = func() { must(me.Send(stride{})) }
		w.run(4 * time.Second)
		assert.Greater(t, me.Stats().Reconciled, uint64(100))
		assert.Zero(t, me.Stats().Corrections)
		own := heldBy(t, kind, c, key)
		assert.Equal(t, critter{}, own)
		assert.Equal(t, own, must(kind.Quantize(own)))
	}
}

func TestADespawnedEntitysStructIsFreed(t *testing.T) {
	type brain [1 << 20]byte
	type drone struct {
		Brain *brain
		Parts map[int]struct{ Brain *brain }
	}
	s := replicate.NewSchema()
	plain := replicate.Define[drone](s, "plain")
	jointed := replicate.Define(s, "jointed",
		replicate.Map("parts", func(d *drone) *map[int]struct{ Brain *brain } { return &d.Parts }, 2, replicate.Int("n", replicate.Self[int], 0, 9)))
	w := newSite(t, s, replicate.Config{})
	w.direct()
	for _, kind := range []*replicate.Kind[drone]{plain, jointed} {
		value := drone{Brain: new(brain)}
		value.Parts = map[int]struct{ Brain *brain }{1: {value.Brain}}
		watched, key := weak.Make(value.Brain), must(kind.Spawn(w.server, value))
		w.ok(kind.Set(w.server, key, value))
		w.ok(w.server.SetAlwaysRelevant(key, true))
		w.run(time.Second / 4)
		runtime.GC()
		require.True(t, watched.Value() != nil)
		w.ok(w.server.Despawn(key))
		w.step()
		runtime.GC()
		assert.True(t, watched.Value() == nil)
	}
	runtime.KeepAlive(w)
}

func TestARidersEyeStaysWhenItsVehicleGoes(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	c := w.join(replicate.ViewerConfig{}, tripOf(0, 0))
	atOrigin, nearby := must(w.critters.Spawn(w.server, critter{})), must(w.critters.Spawn(w.server, critter{X: 510}))
	vehicle, seated := must(w.critters.Spawn(w.server, critter{X: 500})), survivor{X: 1}
	rider := w.embody(c, seated)
	w.ok(w.server.SetParent(rider, vehicle))
	w.run(time.Second)
	require.Equal(t, []replicate.Key{nearby, vehicle}, keysHeld(w.critters, c))

	w.ok(w.server.Despawn(vehicle))
	w.run(time.Second)
	assert.Equal(t, []replicate.Key{nearby}, keysHeld(w.critters, c))
	w.ok(w.survivors.Set(w.server, rider, seated))
	w.run(time.Second)
	assert.Equal(t, []replicate.Key{atOrigin}, keysHeld(w.critters, c))
}
