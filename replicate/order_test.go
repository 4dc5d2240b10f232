package replicate_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/field"
	"github.com/earshot-go/earshot/replicate"
)

var roundTrip100ms = clientutils.LinkConfig{Latency: 50 * time.Millisecond}

// recordAll logs events with the entities' comings and goings.
func (w *world) recordAll(c *client) *[]string {
	log := w.record(c)
	for _, event := range []*replicate.Event[note]{w.notes, w.sparks} {
		w.ok(event.On(c.replica, func(n note) {
			text := n.Text
			if n.About != 0 {
				text += " " + w.seen(c, n.About).Name
			}
			*log = append(*log, text)
		}))
	}
	return log
}

func (w *world) tell(text string, about replicate.Key) {
	w.ok(w.notes.Send(w.server, replicate.ToAll(), note{Text: text, About: about}))
}

// ticksUntil steps until the condition holds, and fails past a limit.
func (w *world) ticksUntil(limit int, done func() bool) (ticks int) {
	w.t.Helper()
	for ; !done(); ticks++ {
		require.Less(w.t, ticks, limit)
		w.step()
	}
	return ticks
}

func TestAnEntityLeavesAfterTheEventsThatNameIt(t *testing.T) {
	for name, test := range map[string]struct {
		play func(w *world, grenade replicate.Key)
		want []string
	}{
		"behind a lost event": {func(w *world, grenade replicate.Key) {
			w.tell("chat", 0)
			w.tick()
			w.tell("explode", grenade)
			w.ok(w.server.Despawn(grenade))
		}, []string{"chat", "explode grenade", "destroyed grenade"}},
		"itself lost": {func(w *world, grenade replicate.Key) {
			w.tell("explode", grenade)
			w.tick()
			w.ok(w.server.Despawn(grenade))
		}, []string{"explode grenade", "destroyed grenade"}},
		"as its subject": {func(w *world, grenade replicate.Key) {
			w.ok(w.notes.Send(w.server, replicate.ToObservers(grenade), note{Text: "bang"}))
			w.tick()
			w.ok(w.server.Despawn(grenade))
		}, []string{"bang", "destroyed grenade"}},
		"out of view while the event waits on the client": {func(w *world, grenade replicate.Key) {
			c := w.clients[0]
			w.tell("chat", 0)
			w.tick()
			w.tell("tick", grenade)
			w.ok(c.replica.Apply(w.packet(c)))
			w.set(grenade, unit{X: 900})
		}, []string{"chat", "tick grenade", "out of view grenade"}},
	} {
		t.Run(name, func(t *testing.T) {
			w, c, grenade := connected(t, unit{Name: "grenade"})
			log := w.recordAll(c)
			test.play(w, grenade)
			w.run(5)
			require.Equal(t, test.want, *log)
		})
	}
}

// The server alone must keep the order: the replica would turn a late key into zero.
func TestEventsNameShortLivedEntitiesOnAnyLink(t *testing.T) {
	for _, budget := range []int{0, 12_000} {
		w := newWorld(t, replicate.Config{})
		c := w.join(replicate.ViewerConfig{Budget: budget}, lossy(25))
		rng, living := rand.New(rand.NewPCG(1, 2)), map[replicate.Key]bool{}
		notes, sparks := w.collect(c, w.notes), w.collect(c, w.sparks)
		sent := 0
		for range 1500 {
			if len(living) < 20 {
				living[w.unit(unit{})] = true
			}
			for _, key := range slices.Sorted(maps.Keys(living)) {
				w.set(key, unit{X: 90 * rng.Float32()})
				if _, held := c.replica.Sighting(key); held && rng.IntN(60) == 0 {
					w.tell("", key)
					w.ok(w.sparks.Send(w.server, replicate.ToAll(), note{About: key}))
					w.ok(w.server.Despawn(key))
					delete(living, key)
					sent++
				}
			}
			w.step()
		}
		w.run(200)
		require.Len(t, *notes, sent)
		require.Greater(t, len(*sparks), 100)
		require.False(t, slices.ContainsFunc(slices.Concat(*notes, *sparks), func(n note) bool { return n.About == 0 }))
		require.Equal(t, len(living), c.replica.Len())
		require.Equal(t, budget != 0, c.Stats().LongestWait > 0)
	}
}

func TestLaterEventsCannotKeepADestroyedEntity(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c, key := w.join(replicate.ViewerConfig{}, roundTrip100ms), w.unit(unit{})
	w.run(10)
	w.tell("", key)
	w.step()
	w.ok(w.server.Despawn(key))
	for range 15 {
		w.tell("", key)
		w.step()
	}
	require.Zero(t, c.replica.Len())
}

// joinCrowd has a client begin to take 10,000 units at 64 kbit/s. The last are furthest.
func joinCrowd(t *testing.T) (w *world, c *client, keys []replicate.Key) {
	w = newWorld(t, replicate.Config{})
	for i := range 10_000 {
		keys = append(keys, w.unit(unit{X: float32(i) / 101}))
	}
	c = w.join(replicate.ViewerConfig{Budget: 64_000}, roundTrip100ms)
	w.run(5)
	return w, c, keys
}

func TestAnAwaitedEntityGoesFirst(t *testing.T) {
	w, c, keys := joinCrowd(t)
	got, far, rider := w.collect(c, w.notes), keys[9999], keys[9998]
	w.tell("far", far)
	w.tell("chat", 0)
	w.ticksUntil(5, func() bool { return len(*got) == 2 })
	require.Equal(t, far, (*got)[0].About)

	w.ok(w.server.SetParent(rider, keys[9997]))
	w.tell("a child", rider)
	w.ticksUntil(12, func() bool { return len(*got) == 3 })
	require.Equal(t, rider, (*got)[2].About)

	for i := range 6 * 60 {
		w.tell("", keys[9990-i])
		if i%6 == 5 {
			w.step()
			require.Less(t, c.Stats().EventsQueued, 60)
		}
	}
	w.ticksUntil(10, func() bool { return len(*got) == 3+6*60 })
}

func TestAnAwaitedEntityIsSentAgainWithItsEvent(t *testing.T) {
	w, c, _ := connected(t, unit{})
	log, key := w.recordAll(c), w.unit(unit{Name: "chest"})
	w.tick() // lost
	w.tell("open", key)
	w.step()
	require.Equal(t, []string{"enter chest", "open chest"}, *log)
}

func TestAFloodOfAwaitedEntitiesStarvesNoOther(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c, key := w.join(replicate.ViewerConfig{Budget: 8000}, roundTrip100ms), w.unit(unit{})
	for i := range 120 {
		if i == 30 {
			w.set(key, unit{Health: 7})
		}
		for range 4 {
			w.tell("", w.unit(unit{X: 99}))
		}
		w.step()
	}
	require.Greater(t, c.Stats().EventsQueued, 256)
	require.Equal(t, 7, w.seen(c, key).Health)
}

func TestObserversAreThoseWhoWillSee(t *testing.T) {
	for name, arrange := range map[string]func(w *world, c *client, car, driver replicate.Key){
		"a subscribed child": func(w *world, c *client, car, driver replicate.Key) {
			w.ok(w.server.SetParent(driver, car))
			w.step()
			w.ok(c.Subscribe(driver))
		},
		"a subscribed child that is boarding": func(w *world, c *client, car, driver replicate.Key) {
			seat := w.unit(unit{})
			w.ok(errors.Join(c.Subscribe(driver), w.server.SetParent(driver, seat), w.server.SetParent(seat, car)))
		},
		"boarding a root within the margin": func(w *world, _ *client, car, _ replicate.Key) {
			ferry := w.unit(unit{})
			w.step()
			w.set(ferry, unit{X: 105})
			w.ok(w.server.SetParent(car, ferry))
		},
		"beside a followed child, with no position": func(w *world, c *client, car, driver replicate.Key) {
			root := must(w.scores.Spawn(w.server, score{}))
			w.ok(errors.Join(c.Follow(driver), w.server.SetParent(driver, root), w.server.SetParent(car, root)))
		},
		"between a tick and its packet": func(w *world, c *client, car, _ replicate.Key) {
			w.now += w.interval
			w.server.Tick(w.now)
			w.set(car, unit{})
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, replicate.Config{})
			c := w.join(replicate.ViewerConfig{Margin: 10}, clientutils.LinkConfig{})
			car, driver, got := w.unit(unit{X: 900}), w.unit(unit{X: 900}), w.collect(c, w.notes)
			w.step()
			arrange(w, c, car, driver)
			w.ok(w.notes.Send(w.server, replicate.ToObservers(car), note{About: car}))
			if packet := must(c.AppendPacket(nil)); len(packet) > 0 {
				w.ok(c.replica.Apply(packet))
			}
			w.run(5)
			require.Equal(t, []note{{About: car}}, *got)
		})
	}
}

func TestAVetoSparesTheAncestorsThatTheFollowedEntityWillHave(t *testing.T) {
	var car replicate.Key
	w := newWorld(t, replicate.Config{Veto: func(_ *replicate.Viewer, key replicate.Key) bool { return key == car }})
	c, driver := w.direct(), w.unit(unit{})
	car = w.unit(unit{})
	got := w.collect(c, w.notes)
	w.ok(c.Follow(driver))
	for n, parent := range []replicate.Key{0, car, 0} {
		w.ok(w.server.SetParent(driver, parent))
		w.ok(w.notes.Send(w.server, replicate.ToObservers(car), note{N: n}))
		w.run(3)
	}
	require.Equal(t, []note{{N: 1}}, *got)
}

func TestARefReadsZeroUnlessItsTargetIsHeld(t *testing.T) {
	w, c, hunter := connected(t, unit{})
	w.ok(c.Follow(hunter))
	var stepped replicate.Key
	var changes []replicate.Key
	me := must(replicate.NewPredictor(c.replica, w.units, w.moves, replicate.PredictorConfig[unit, move]{Step: func(u *unit, _ move) { stepped = u.Target }}))
	w.run(2)
	w.ok(w.units.On(c.replica, replicate.Handlers[unit]{Change: func(_ replicate.Key, u unit) { changes = append(changes, u.Target) }}))
	requireTarget := func(want replicate.Key) {
		t.Helper()
		at, _ := w.units.At(c.replica, hunter, c.replica.Instant())
		logical, _ := me.Logical()
		rendered, _ := me.Render()
		must(me.Send(move{}))
		for i, u := range []unit{w.seen(c, hunter), w.held(c)[hunter], at, maps.Collect(w.units.Drawn(c.replica))[hunter], logical, rendered, {Target: stepped}} {
			require.Equal(t, want, u.Target, "reading %d", i)
		}
	}

	prey := w.unit(unit{})
	w.tick() // lost
	w.set(hunter, unit{Target: prey})
	w.step()
	requireTarget(0)
	w.run(3)
	requireTarget(prey)
	require.Equal(t, []replicate.Key{0, prey}, changes)

	before := c.replica.Instant()
	w.ok(w.server.Despawn(prey))
	w.step()
	requireTarget(0)
	past, ok := w.units.At(c.replica, hunter, before)
	require.True(t, ok)
	require.Zero(t, past.Target)
}

func TestAPanickingHandlerCutsNothingShort(t *testing.T) {
	want := []string{
		"enter a", "enter b", "enter c", "enter d", "change c", "event 1", "event 2", "leave a", "leave b",
		"change d", "leave c", "leave d", "enter c", "enter d",
	}
	// Each call panics in turn, and then every one.
	for failing := range len(want) + 1 {
		w := newWorld(t, replicate.Config{})
		c := w.direct()
		var log, caught []string
		called := func(what string) {
			if log = append(log, what); len(log)-1 == failing || failing == len(want) {
				panic(what)
			}
		}
		w.ok(w.units.On(c.replica, replicate.Handlers[unit]{
			Enter:  func(_ replicate.Key, u unit) { called("enter " + u.Name) },
			Change: func(_ replicate.Key, u unit) { called("change " + u.Name) },
			Leave:  func(_ replicate.Key, u unit, _ replicate.Departure) { called("leave " + u.Name) },
		}))
		w.ok(w.notes.On(c.replica, func(n note) { called(fmt.Sprint("event ", n.N)) }))
		step := func() {
			defer func() {
				if what, ok := recover().(string); ok {
					caught = append(caught, what)
				}
				w.acknowledge(c)
			}()
			w.ok(c.replica.Apply(w.packet(c)))
		}

		a, b, third := w.unit(unit{Name: "a"}), w.unit(unit{Name: "b"}), w.unit(unit{Name: "c"})
		step()
		d := w.unit(unit{Name: "d"})
		step()
		w.set(third, unit{Name: "c", Health: 1})
		w.ok(errors.Join(w.server.Despawn(a), w.server.Despawn(b)))
		w.ok(errors.Join(w.notes.Send(w.server, replicate.ToAll(), note{N: 1}), w.notes.Send(w.server, replicate.ToAll(), note{N: 2})))
		step()
		w.set(d, unit{Name: "d", Health: 2})
		step()
		c.Reset()
		step()

		require.Equal(t, want, log)
		require.Equal(t, map[replicate.Key]unit{third: {Name: "c", Health: 1}, d: {Name: "d", Health: 2}}, w.held(c))
		if failing < len(want) {
			require.Equal(t, want[failing:failing+1], caught)
		} else {
			require.Equal(t, []string{"enter a", "enter d", "change c", "change d", "leave c"}, caught)
		}
	}
}

func TestAPanickingVetoSpoilsNoView(t *testing.T) {
	var failing bool
	w := newWorld(t, replicate.Config{Veto: func(*replicate.Viewer, replicate.Key) bool {
		if failing {
			panic("veto")
		}
		return false
	}})
	c, distant, key := w.direct(), w.direct(), w.unit(unit{})
	w.ok(distant.SetEye(field.Point{X: 900}))
	w.unit(unit{X: 900})
	for range 100 { // for longer than the window, so that the unit is passed over
		w.tell("", 0)
		w.step()
	}
	w.ok(distant.Subscribe(key))
	w.step()
	distant.Unsubscribe(key)
	w.set(key, unit{Health: 5})
	failing = true
	require.Panics(t, w.tick)
	failing = false
	must(distant.AppendPacket(nil))
	require.False(t, distant.Sees(key))
	w.run(3)
	require.Equal(t, 5, w.seen(c, key).Health)
}

func TestAViewMovesWithinAReplicasLimit(t *testing.T) {
	for name, test := range map[string]struct {
		cfg     replicate.ViewerConfig
		limit   int
		moving  bool
		refuses bool
	}{
		"in one packet":           {limit: 100},
		"with no room to spare":   {limit: 60, moving: true},
		"on a reliable transport": {cfg: replicate.ViewerConfig{Reliable: true}, limit: 100},
		"entries first":           {cfg: replicate.ViewerConfig{Budget: 16_000}, limit: 60, refuses: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, replicate.Config{Priority: func(replicate.Waiting) float32 { return 32 }})
			c := w.join(test.cfg, roundTrip100ms)
			c.replica = must(replicate.NewReplica(w.schema, replicate.ReplicaConfig{EntityLimit: test.limit}))
			var there []replicate.Key
			for range 60 {
				w.unit(unit{})
				there = append(there, w.unit(unit{X: 900}))
			}
			w.run(60)
			require.Equal(t, 60, c.replica.Len())
			w.ok(c.SetEye(field.Point{X: 900}))
			refused := false
			for i := range 300 {
				if test.moving {
					w.set(there[0], unit{X: 900 + float32(i%9)})
				}
				if packet := w.packet(c); len(packet) > 0 {
					err := c.replica.Apply(packet)
					require.True(t, err == nil || errors.Is(err, replicate.ErrLimit), "%v", err)
					refused = refused || err != nil
				}
				w.routine(c.Receive(c.replica.AppendAck(nil)))
				require.LessOrEqual(t, c.replica.Len(), test.limit)
				require.LessOrEqual(t, c.replica.Tracks(), 2*test.limit)
			}
			require.Equal(t, there, slices.Sorted(maps.Keys(w.held(c))))
			require.Equal(t, test.refuses, refused)
		})
	}
}

// A client may count the entities that are leaving against its limit.
func TestDeparturesThatKeepFailingGoWithoutEntries(t *testing.T) {
	w := newWorld(t, replicate.Config{})
	c := w.direct()
	var here, there []replicate.Key
	for range 60 {
		here, there = append(here, w.unit(unit{})), append(there, w.unit(unit{X: 900}))
	}
	w.run(3)
	w.ok(c.SetEye(field.Point{X: 900}))
	refused := 0
	for i := range 300 {
		w.set(there[0], unit{X: 900 + float32(i%9)})
		packet := w.packet(c)
		_, full := c.replica.Sighting(here[0])
		if entries := slices.ContainsFunc(c.Mentioned(), c.Sees); len(packet) > 0 && full && entries {
			refused++
		} else if len(packet) > 0 {
			w.routine(c.replica.Apply(packet))
		}
		w.routine(c.Receive(c.replica.AppendAck(nil)))
	}
	require.Positive(t, refused)
	require.Equal(t, there, slices.Sorted(maps.Keys(w.held(c))))
}

func TestAtReportsFalseForAForgottenInstant(t *testing.T) {
	w, c, runner := connected(t, unit{})
	statue := w.unit(unit{X: 5})
	for range 200 {
		w.set(runner, unit{X: float32(w.server.Stats().Tick+1) / 4})
		w.step()
	}
	newcomer := w.unit(unit{})
	w.step()
	at := func(key replicate.Key, back uint64) (unit, bool) {
		return w.units.At(c.replica, key, replicate.Instant{Tick: float64(c.replica.Tick() - back)})
	}
	for back := uint64(1); back <= 150; back++ {
		u, ok := at(runner, back)
		require.Equal(t, back <= 65, ok, "%d back", back)
		require.True(t, !ok || u.X == float32(c.replica.Tick()-back)/4, "%d back: %v", back, u.X)
	}
	_, ok := at(newcomer, 150)
	require.False(t, ok)
	u, ok := at(statue, 150)
	require.True(t, ok, "its state of that time is still known")
	require.EqualValues(t, 5, u.X)
}
