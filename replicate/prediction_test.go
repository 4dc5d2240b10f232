package replicate_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
)

// onBadLinks runs a test at a round trip of 150 ms and 10% loss, with several patterns of loss.
func onBadLinks(t *testing.T, test func(t *testing.T, r *road, link clientutils.LinkConfig)) {
	for seed := range 4 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r, link := newRoad(t), tripOf(150, 10)
			link.Jitter = time.Duration(seed%2) * 20 * time.Millisecond
			r.seed = uint64(seed)
			test(t, r, link)
		})
	}
}

func TestADriverAloneOnTheRoadIsNeverCorrected(t *testing.T) {
	onBadLinks(t, func(t *testing.T, r *road, link clientutils.LinkConfig) {
		c, cart := r.travel(rider{}, link), must(r.wagons.Spawn(r.server, wagon{X: 3}))
		r.mount(c.key, cart)
		r.ok(r.server.SetController(cart, c.Viewer))
		c.input.Forward = 1
		r.run(time.Second)

		before, travelled := c.prediction.Stats(), 0.0
		last, _ := c.wagons.Render(cart, c.alpha)
		c.onDraw = func() {
			c.input.Turn = float32(math.Sin(r.now.Seconds()))
			now, _ := c.wagons.Render(cart, c.alpha)
			moved := math.Hypot(float64(now.X-last.X), float64(now.Z-last.Z))
			require.InDelta(t, 0.25, moved, 0.03, "half a tick's travel")
			last, travelled = now, travelled+moved
			x, _, _ := c.where(c.key)
			require.Equal(t, now.X+1, x, "the driver is in the seat")
		}
		r.run(20 * time.Second)
		after := c.prediction.Stats()
		assert.Equal(t, before.Corrections, after.Corrections)
		assert.Greater(t, after.Reconciled-before.Reconciled, uint64(400))
		assert.Greater(t, travelled, 280.0)

		c.onDraw = nil
		pushed, _ := r.wagons.Value(r.server, cart)
		pushed.Z += 2
		r.ok(r.wagons.Set(r.server, cart, pushed))
		r.run(time.Second)
		assert.Equal(t, after.Corrections+1, c.prediction.Stats().Corrections, "a push is one correction")
	})
}

func TestControlPassesBetweenClients(t *testing.T) {
	onBadLinks(t, func(t *testing.T, r *road, link clientutils.LinkConfig) {
		a, b := r.travel(rider{}, link), r.travel(rider{}, link)
		cart := must(r.wagons.Spawn(r.server, wagon{}))
		r.mount(a.key, cart)
		r.mount(b.key, cart)
		a.input.Forward, b.input.Forward = 1, 1
		r.run(time.Second)
		for _, c := range []*traveller{a, b} {
			last, _ := c.wagons.Render(cart, c.alpha)
			c.onDraw = func() {
				now, ok := c.wagons.Render(cart, c.alpha)
				require.True(t, ok)
				require.InDelta(t, last.X, now.X, 2.5, "the 6 m or more between the present and the past are eased")
				last = now
			}
		}
		for _, pair := range [][2]*traveller{{a, b}, {b, a}, {a, b}} {
			driver, passenger := pair[0], pair[1]
			r.ok(r.server.SetController(cart, driver.Viewer))
			r.run(2 * time.Second)
			before := driver.prediction.Stats().Corrections
			r.run(time.Second)
			assert.Equal(t, before, driver.prediction.Stats().Corrections)

			actual, _ := r.wagons.Value(r.server, cart)
			ahead, drives := driver.wagons.Logical(cart)
			assert.True(t, drives)
			assert.Greater(t, ahead.X, actual.X)
			_, drives = passenger.wagons.Logical(cart)
			assert.False(t, drives)
			assert.Equal(t, maps.Collect(r.wagons.Drawn(passenger.replica)), maps.Collect(passenger.wagons.Drawn(1)))
			assert.True(t, must2(driver.replica.Sighting(cart)).Controlled)
			assert.False(t, must2(passenger.replica.Sighting(cart)).Controlled)
		}
	})
}

func must2[T any](value T, ok bool) T {
	if !ok {
		panic("it is not there")
	}
	return value
}

// traceBolts records, by provisional key, each frame's x of the bolts that a client draws.
func traceBolts(t *testing.T, c *traveller) map[replicate.Key][]float32 {
	paths, lastFrame, frame := map[replicate.Key][]float32{}, map[replicate.Key]int{}, 0
	c.onDraw = func() {
		frame++
		for key, a := range c.bolts.Drawn(c.alpha) {
			for provisional, settled := range c.settled {
				if settled == key {
					key = provisional
				}
			}
			require.Greater(t, key.Index(), uint32(replicate.MaxEntities), "a bolt is drawn beside its prediction")
			require.True(t, paths[key] == nil || lastFrame[key] == frame-1, "a bolt blinked, or is drawn twice")
			paths[key], lastFrame[key] = append(paths[key], a.X), frame
		}
	}
	return paths
}

func TestAPredictedSpawnFollowsOnePath(t *testing.T) {
	onBadLinks(t, func(t *testing.T, r *road, link clientutils.LinkConfig) {
		c := r.travel(rider{Quiver: 999}, link)
		paths, shots := traceBolts(t, c), 0
		for volley := range 30 {
			c.input.Shots = 1 + volley%3
			shots += c.input.Shots
			r.step()
			require.Len(t, paths, shots, "they are drawn at once")
			r.run(time.Duration(volley%7) * 100 * time.Millisecond)
		}
		r.run(4 * time.Second)
		require.Len(t, c.settled, shots)
		assert.Empty(t, maps.Collect(c.bolts.Drawn(1)))
		for key, path := range paths {
			assert.NotZero(t, c.settled[key])
			assert.Zero(t, path[0])
			assert.InDelta(t, 90, path[len(path)-1], 3*boltPerTick, "it flies on while packets are lost")
			for i := 1; i < len(path); i++ {
				require.InDelta(t, boltPerTick/2, path[i]-path[i-1], boltPerTick/2+0.001, "frame %d of %d", i, len(path))
			}
		}
		assert.Zero(t, c.prediction.Stats().Corrections)
	})
}

func TestARefusedSpawnGoesAway(t *testing.T) {
	onBadLinks(t, func(t *testing.T, r *road, link clientutils.LinkConfig) {
		c := r.travel(rider{Quiver: 3}, link)
		traceBolts(t, c)
		r.ok(r.riders.Set(r.server, c.key, rider{Quiver: 1})) // a thief, of whom the client has yet to hear
		c.input.Shots = 3
		r.step()
		provisional := slices.Sorted(maps.Keys(maps.Collect(c.bolts.Drawn(1))))
		require.Len(t, provisional, 3)
		r.until(time.Second, func() bool { return len(c.settled) == 3 })
		actual := slices.Collect(maps.Keys(maps.Collect(r.bolts.Living(r.server))))
		require.Len(t, actual, 1)
		assert.Equal(t, map[replicate.Key]replicate.Key{provisional[0]: actual[0], provisional[1]: 0, provisional[2]: 0}, c.settled)
		assert.Equal(t, actual, slices.Collect(maps.Keys(maps.Collect(c.bolts.Drawn(1)))))
	})
}

func TestASpawnWaitsForMaxInputsAtMost(t *testing.T) {
	r := newRoad(t)
	c := r.travel(rider{Quiver: 1}, tripOf(150, 0))
	c.relink(tripOf(150, 100))
	c.input.Shots = 1
	waited := r.until(time.Minute, func() bool { return len(c.settled) == 1 })
	assert.InDelta(t, 256, int(waited/r.interval), 2)
	assert.Empty(t, maps.Collect(c.bolts.Drawn(1)))
}

func TestPredictionCarriesOnInANewStream(t *testing.T) {
	for name, restart := range map[string]func(c *traveller){
		"resumed": func(c *traveller) { _ = c.Resume(replicate.ViewerConfig{}) },
		"reset":   func(c *traveller) { c.Reset(); c.replica.Reset() },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRoad(t)
			c := r.travel(rider{Quiver: 9}, tripOf(150, 0))
			c.input = reins{Forward: 1, Shots: 1}
			r.step()
			c.relink(tripOf(150, 0))
			restart(c)
			r.run(2 * time.Second)
			assert.Equal(t, []replicate.Key{0}, slices.Collect(maps.Values(c.settled)), "the shot was lost with its stream")

			before := c.prediction.Stats().Corrections
			c.input.Shots = 1
			r.run(time.Second)
			assert.Contains(t, slices.Collect(maps.Values(c.settled)), keysHeld(r.bolts, c.camper)[0])
			assert.Equal(t, before, c.prediction.Stats().Corrections)
			assert.Greater(t, must2(c.riders.Logical(c.key)).X, must2(r.riders.Value(r.server, c.key)).X)
		})
	}
}

// watchStops has clients note where they draw a rider, to the metre, leaving out repeats.
func watchStops(key replicate.Key, clients ...*traveller) []*[]int {
	var all []*[]int
	for _, c := range clients {
		stops := new([]int)
		c.onDraw = func() {
			if x, _, ok := c.where(key); ok {
				*stops = slices.Compact(append(*stops, int(math.Round(float64(x)))))
			}
		}
		all = append(all, stops)
	}
	return all
}

func TestJumpsAreNeverDrawnAsSlides(t *testing.T) {
	type world struct {
		*road
		player *traveller
		cart   replicate.Key
	}
	drive := func(w world) {
		w.mount(w.player.key, w.cart)
		w.ok(w.server.SetController(w.cart, w.player.Viewer))
	}
	ride := func(w world) { w.mount(w.player.key, w.cart) }
	for name, c := range map[string]struct {
		acts []func(w world)
		want []int
	}{
		"a passenger mounts and dismounts": {[]func(world){ride, func(w world) { w.dismount(w.player.key, 60) }}, []int{10, 41, 60}},
		"a driver mounts and dismounts": {[]func(world){drive, func(w world) {
			w.dismount(w.player.key, 60)
			w.ok(w.server.SetController(w.cart, nil))
		}}, []int{10, 41, 60}},
		"the cart is destroyed": {[]func(world){ride, func(w world) {
			w.dismount(w.player.key, 60)
			w.ok(w.server.Despawn(w.cart))
		}}, []int{10, 41, 60}},
		"a step teleports": {[]func(world){func(w world) { w.player.input.Blink = true }}, []int{10, 500}},
		"a change of space": {[]func(world){func(w world) {
			w.ok(w.server.SetSpace(w.player.key, 7))
			w.ok(w.riders.Set(w.server, w.player.key, rider{X: 70}))
		}}, []int{10, 70}},
		"a cart changes space with its driver": {[]func(world){drive, func(w world) {
			w.ok(w.server.SetSpace(w.cart, 7))
			w.ok(w.wagons.Set(w.server, w.cart, wagon{X: 80}))
		}}, []int{10, 41, 81}},
	} {
		t.Run(name, func(t *testing.T) {
			onBadLinks(t, func(t *testing.T, r *road, link clientutils.LinkConfig) {
				w := world{r, r.travel(rider{X: 10}, link), must(r.wagons.Spawn(r.server, wagon{X: 40}))}
				onlooker := r.travel(rider{}, link)
				r.ok(onlooker.Subscribe(w.player.key))
				stops := watchStops(w.player.key, w.player, onlooker)
				r.run(time.Second)
				for _, act := range c.acts {
					act(w)
					r.run(time.Second)
				}
				assert.Equal(t, c.want, *stops[0], "the player")
				assert.Equal(t, c.want, *stops[1], "an onlooker")
			})
		})
	}
}

func TestARiderStaysOnItsCartAsTheyLeaveTheView(t *testing.T) {
	onBadLinks(t, func(t *testing.T, r *road, link clientutils.LinkConfig) {
		cart, key := must(r.wagons.Spawn(r.server, wagon{X: 40})), must(r.riders.Spawn(r.server, rider{}))
		r.mount(key, cart)
		c := r.travel(rider{}, link)
		stops := watchStops(key, c)
		r.run(time.Second)
		r.ok(r.server.SetSpace(cart, 1))
		r.run(time.Second)
		assert.Equal(t, []int{41}, *stops[0])
		assert.Len(t, maps.Collect(c.riders.Drawn(1)), 1)
	})
}

func TestAPredictorsStepCanTeleport(t *testing.T) {
	for _, marked := range []bool{true, false} {
		w := newCamp(t, replicate.Config{})
		c := w.join(replicate.ViewerConfig{}, tripOf(150, 10))
		key := w.embody(c, survivor{X: 10})
		step := func(p *survivor, in stride) { p.X += float32(in.DX * blinkLength) }
		cfg := replicate.PredictorConfig[survivor, stride]{Step: step, Quantize: true, Smoothing: easing}
		if marked {
			cfg.Teleported = func(before, after survivor) bool { return after.X-before.X > 100 }
		}
		predictor := must(replicate.NewPredictor(c.replica, w.survivors, w.strides, cfg))
		w.each(func() {
			for _, command := range w.strides.AppendDue(nil, c.Viewer) {
				w.change(key, func(p *survivor) { step(p, command.Input) })
			}
		})
		w.settled(c)
		var stops []float32
		next := stride{DX: 1}
		c.onTick = func() { must(predictor.Send(next)); next = stride{} }
		c.onFrame = func() { stops = slices.Compact(append(stops, must2(predictor.RenderAt(0.5)).X)) }
		w.run(time.Second)
		if marked {
			assert.Equal(t, []float32{10, 500}, stops)
		} else {
			assert.Equal(t, []float32{10, 255, 500}, stops)
		}
	}
}

func TestAStepOutOfRangeChangesNothingAtEitherEnd(t *testing.T) {
	r := newRoad(t)
	c := r.travel(rider{X: 1900, Trail: []itemStack{{}}}, tripOf(150, 0))
	c.input.Blink = true
	r.run(time.Second)
	require.ErrorIs(t, r.runErr, replicate.ErrRange)
	predicted, actual := must2(c.riders.Logical(c.key)), must2(r.riders.Value(r.server, c.key))
	assert.Equal(t, [2]float32{1900, 1900}, [2]float32{predicted.X, actual.X})
	assert.Zero(t, c.prediction.Stats().Corrections)
	assert.Equal(t, predicted.Trail[0].Count, heldBy(t, r.riders, c.camper, c.key).Trail[0].Count+c.prediction.Stats().Pending,
		"replays change a list in place, and leave the replica's alone")
}

func TestASceneHoldsOnlyWhatItsViewerFollowsOrControls(t *testing.T) {
	r := newRoad(t)
	c := r.travel(rider{}, tripOf(0, 0))
	mine, other := must(r.wagons.Spawn(r.server, wagon{})), must(r.wagons.Spawn(r.server, wagon{}))
	r.ok(r.server.SetController(mine, c.Viewer))
	var command replicate.Command[reins]
	ran := false
	r.ok(command.Run(c.Viewer, func(s *replicate.Scene, _ reins) {
		ran = true
		assert.Equal(t, []replicate.Key{mine}, slices.Collect(maps.Keys(maps.Collect(r.wagons.EditAll(s)))))
		for _, key := range []replicate.Key{other, c.key, 0} {
			_, ok := r.wagons.Edit(s, key)
			assert.False(t, ok)
		}
		assert.ErrorIs(t, command.Run(c.Viewer, r.play), replicate.ErrConfig)
	}))
	assert.True(t, ran)
	c.Close()
	assert.ErrorIs(t, command.Run(c.Viewer, r.play), replicate.ErrNoViewer)

	_, err := replicate.NewPrediction(c.replica, r.reins, replicate.PredictionConfig[reins]{})
	assert.ErrorIs(t, err, replicate.ErrConfig)
	_, err = replicate.Predict(c.prediction, newSurvival(1).critters, replicate.PredictedConfig[critter]{})
	assert.ErrorIs(t, err, replicate.ErrSchema)
}

func TestPredictionAllocatesNothingInSteadyState(t *testing.T) {
	r := newRoad(t)
	c, cart := r.travel(rider{Quiver: 999}, tripOf(150, 0)), must(r.wagons.Spawn(r.server, wagon{}))
	r.ok(r.server.SetController(cart, c.Viewer))
	c.input = reins{Forward: 1, Turn: 1}
	drawn := 0
	c.onDraw = func() {
		for range c.wagons.Drawn(c.alpha) {
			drawn++
		}
	}
	r.run(10 * time.Second)
	assert.Zero(t, testing.AllocsPerRun(100, r.step))
	assert.Positive(t, drawn)
}
