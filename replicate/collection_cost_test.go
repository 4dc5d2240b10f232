package replicate_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
)

func TestOneStackAmong200CostsUnder24BytesAPacket(t *testing.T) {
	edits := map[string]func(bag []itemStack, at int) []itemStack{
		"change": func(bag []itemStack, at int) []itemStack {
			bag[at] = itemStack{60000, 999}
			return bag
		},
		"insert": func(bag []itemStack, at int) []itemStack { return slices.Insert(bag, at, itemStack{60000, 999}) },
		"remove": func(bag []itemStack, at int) []itemStack { return slices.Delete(bag, at, at+1) },
	}
	for name, edit := range edits {
		largest := 0
		for _, at := range []int{0, 1, 100, 198} {
			w := newCamp(t, replicate.Config{})
			c := w.join(replicate.ViewerConfig{}, tripOf(100, 0))
			want := fullBag(200)
			if name == "insert" {
				want = want[:199]
			}
			key := w.embody(c, survivor{Bag: want})
			w.settled(c)
			w.run(3 * time.Second)

			c.onSent = func(packet []byte) { largest = max(largest, len(packet)) }
			want = edit(want, at)
			w.change(key, func(p *survivor) { p.Bag = edit(p.Bag, at) })
			w.run(time.Second)
			require.Equal(t, want, heldBy(t, w.survivors, c, key).Bag)
		}
		t.Logf("%s: at most %d bytes, headers included", name, largest)
		assert.Less(t, largest, 24, name)
	}
}

func TestEmptyBagsTakeLittleMemory(t *testing.T) {
	weigh := func(bags bool) int64 {
		s := replicate.NewSchema()
		fields := []replicate.Field[survivor]{
			replicate.Float("x", func(p *survivor) *float32 { return &p.X }, -1000, 1000, 0.01).Axis(replicate.X),
			replicate.Float("z", func(p *survivor) *float32 { return &p.Z }, -1000, 1000, 0.01).Axis(replicate.Z),
		}
		if bags {
			fields = append(fields, replicate.List("bag", func(p *survivor) *[]itemStack { return &p.Bag }, 200,
				replicate.Int("count", func(s *itemStack) *int { return &s.Count }, 0, 999)).OwnerOnly())
		}
		players := replicate.Define(s, "player", fields...)
		before := liveHeap()
		server := must(replicate.NewServer(s, replicate.Config{Format: 2}))
		for i := range 1000 {
			v := must(server.AddViewer(replicate.ViewerConfig{Radius: 5}))
			key := must(players.Spawn(server, survivor{Z: float32(i)}))
			require.NoError(t, server.SetOwner(key, v))
			require.NoError(t, v.Follow(key))
		}
		for tick := range 70 {
			for key, p := range players.Living(server) {
				p.X = float32(tick)
				require.NoError(t, players.Set(server, key, p))
			}
			server.Tick(time.Duration(tick) * time.Second / 30)
			server.Serve(1, func(*replicate.Viewer, []byte) {})
		}
		defer runtime.KeepAlive(server)
		return liveHeap() - before
	}
	extra := weigh(true) - weigh(false)
	t.Logf("1,000 empty bags: %d bytes", extra)
	assert.Less(t, extra, int64(1e6))
}

func TestASteadyTickOfFormat2AllocatesNothing(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	w.addMovers(30)
	c := w.join(replicate.ViewerConfig{}, tripOf(100, 0))
	mine := survivor{Bag: fullBag(200), Belt: fullBag(10)}
	key := w.embody(c, mine)
	var events, drawn, said int
	w.ok(w.chat.On(c.replica, func(remark) { events++ }))
	w.ok(w.puff.OnDrawn(c.replica, func(remark) { drawn++ }))
	w.ok(w.say.Handle(w.server, func(*replicate.Viewer, remark) { said++ }))
	w.settled(c)

	var commands []replicate.Command[stride]
	w.each(func() {
		commands = w.strides.AppendDue(commands[:0], c.Viewer)
		mine.X = float32(int(mine.X+1) % 20)
		w.ok(w.survivors.Set(w.server, key, mine))
		w.ok(w.chat.Send(w.server, replicate.ToAll(), remark{N: 1, About: key}))
		w.ok(w.puff.Send(w.server, replicate.ToObservers(key), remark{N: 2}))
	})
	c.onTick = func() {
		must(w.strides.Send(c.replica, stride{1}))
		w.ok(w.say.Send(c.replica, remark{N: 3}))
	}
	stacks := 0
	c.onFrame = func() {
		for _, p := range w.survivors.Drawn(c.replica) {
			stacks = len(p.Bag)
		}
	}
	w.run(20 * time.Second)
	events, drawn, said = 0, 0, 0
	assert.Zero(t, testing.AllocsPerRun(1, func() { w.run(100 * w.interval) }))
	assert.Equal(t, []int{200, 200, 200, 200}, []int{stacks, events, drawn, said})
}

func TestSettingUnchangedCollectionsAllocatesNothing(t *testing.T) {
	s := replicate.NewSchema()
	kind := replicate.Define(s, "hoard", hoardFields()...)
	server := must(replicate.NewServer(s, replicate.Config{}))
	value := fullHoard()
	key := must(kind.Spawn(server, value))
	var now time.Duration
	tick := func() {
		now += time.Second / 30
		panicOn(kind.Set(server, key, value))
		server.Tick(now)
	}
	for range 3 {
		tick()
	}
	assert.Zero(t, testing.AllocsPerRun(50, tick))
}

func itemsIn(p survivor) (total int) {
	for _, s := range slices.Concat(p.Bag, p.Belt) {
		total += s.Count
	}
	return total
}

func TestBagsNeverTearAndCraftedNeverPrecedesTheItem(t *testing.T) {
	const sword = 60000 // crafted ones count up from here, and have a count of 0
	w := newCamp(t, replicate.Config{})
	w.addMovers(300)
	c := w.join(replicate.ViewerConfig{Budget: 32_000}, tripOf(100, 5))
	start := survivor{Bag: fullBag(100), Belt: fullBag(20)}
	key := w.embody(c, start)
	w.settled(c)

	rng := rand.New(rand.NewPCG(1, 2))
	moving := true
	w.each(func() {
		w.change(key, func(p *survivor) {
			p.X = float32(int(p.X+1) % 20)
			from, to := &p.Bag, &p.Belt
			if len(p.Belt) > len(p.Bag) {
				from, to = to, from
			}
			count := map[int]int{0: 1, 1: 1, 2: 1, 3: 1, 4: 2, 5: 2}[rng.IntN(40)]
			if rng.IntN(150) == 0 {
				count = 50 // too many for one packet
			}
			for i := 0; moving && i < count; i++ {
				at := rng.IntN(len(*from))
				*to = slices.Insert(*to, rng.IntN(len(*to)), (*from)[at])
				*from = slices.Delete(*from, at, at+1)
			}
		})
	})
	w.ok(w.craft.Handle(w.server, func(call replicate.Call[remark, remark]) {
		w.change(key, func(p *survivor) { p.Bag = append(p.Bag, itemStack{Item: uint16(sword + call.Request.N)}) })
		w.ok(call.Reply(call.Request))
		w.ok(w.chat.Send(w.server, replicate.ToViewer(call.From), remark{N: call.Request.N, About: key}))
	}))

	var replies, events, behind, current int
	has := func(n int) bool {
		p := heldBy(t, w.survivors, c, key)
		return slices.Contains(slices.Concat(p.Bag, p.Belt), itemStack{Item: uint16(sword + n)})
	}
	w.ok(w.chat.On(c.replica, func(r remark) {
		events++
		assert.True(t, has(r.N), "event %d", r.N)
	}))
	w.ok(w.survivors.On(c.replica, replicate.Handlers[survivor]{Change: func(_ replicate.Key, p survivor) {
		require.Equal(t, itemsIn(start), itemsIn(p))
		if s, _ := c.replica.Sighting(key); s.Behind {
			behind++
		} else {
			current++
		}
	}}))
	c.onFrame = func() {
		for _, p := range w.survivors.Drawn(c.replica) {
			require.Equal(t, itemsIn(start), itemsIn(p))
		}
	}
	for n := range 60 {
		w.ok(w.craft.Send(c.replica, remark{N: n}, func(r remark, err error) {
			replies++
			assert.NoError(t, err)
			assert.True(t, has(r.N), "reply %d", r.N)
		}))
		w.run(time.Second)
	}
	moving = false
	w.run(5 * time.Second)
	t.Logf("%d states with the bags current, %d with them behind", current, behind)
	assert.Equal(t, []int{60, 60}, []int{replies, events})
	assert.Positive(t, behind)
	assert.Greater(t, current, behind)
	want, _ := w.survivors.Value(w.server, key)
	assert.Equal(t, want.Belt, heldBy(t, w.survivors, c, key).Belt)
}

func TestA64KBAvatarArrivesAndStaysPlayable(t *testing.T) {
	const slots = 16384 // of 4 bytes
	w := newCampOf(t, newSurvival(slots), replicate.Config{})
	c := w.join(replicate.ViewerConfig{Budget: 32_000}, tripOf(100, 0))
	key := w.embody(c, survivor{Bag: fullBag(slots)})
	rng := rand.New(rand.NewPCG(3, 4))
	w.each(func() {
		w.change(key, func(p *survivor) {
			p.X += 0.1
			p.Bag[rng.IntN(slots)].Count++
		})
	})
	w.until(2*time.Second, func() bool { return c.replica.Len() == 1 })

	var oldest uint64 // in ticks, of the position
	var sighting replicate.Sighting
	c.onTick = func() {
		sighting, _ = c.replica.Sighting(key)
		oldest = max(oldest, w.server.Stats().Tick-sighting.Tick)
	}
	w.step()
	require.True(t, sighting.Behind)
	require.Empty(t, heldBy(t, w.survivors, c, key).Bag)
	require.False(t, c.replica.Complete())

	w.until(time.Minute, func() bool { return len(heldBy(t, w.survivors, c, key).Bag) == slots })
	arrived := w.now
	w.until(10*time.Second, func() bool { return !sighting.Behind })
	t.Logf("the bag arrives after %v and is current after %v; the position is at most %d ticks old", arrived, w.now, oldest)
	assert.Less(t, arrived, 25*time.Second, "the budget alone allows 16.4 s")
	for range 90 {
		w.step()
		require.False(t, sighting.Behind)
	}
	assert.LessOrEqual(t, oldest, uint64(4))
	assert.True(t, c.replica.Complete())

	w.rules = nil
	w.run(time.Second)
	want, _ := w.survivors.Value(w.server, key)
	assert.True(t, slices.Equal(want.Bag, heldBy(t, w.survivors, c, key).Bag))
}

func TestALongRoundTripAt128HzIsNoCliff(t *testing.T) {
	rates := map[int]float64{}
	for _, ms := range []int{100, 300, 400, 500, 600} {
		w := newCamp(t, replicate.Config{TickRate: 128})
		w.addMovers(60)
		c := w.settled(w.join(replicate.ViewerConfig{}, tripOf(ms, 0)))
		w.run(3 * time.Second)
		before := c.Stats()
		w.run(2 * time.Second)
		after := c.Stats()
		rates[ms] = float64(after.Bits-before.Bits) / float64(after.Updates-before.Updates)
		t.Logf("%d ms: %d kbit/s, %.1f bits an update, %d updates a second", ms, (after.Bits-before.Bits)/2000, rates[ms], (after.Updates-before.Updates)/2)
		assert.Greater(t, after.Updates-before.Updates, uint64(2*60*60))
	}
	assert.Less(t, rates[500], 1.25*rates[400])
	assert.Less(t, rates[600], 1.25*rates[500])
	assert.Less(t, rates[500], 1.5*rates[300])
}

func TestHiddenCollectionsLeaveOtherViewersBytesUnchanged(t *testing.T) {
	play := func(secrets bool) (owner, other [][]byte) {
		w := newCamp(t, replicate.Config{})
		w.addMovers(40)
		mine, theirs := w.join(replicate.ViewerConfig{}, tripOf(100, 10)), w.join(replicate.ViewerConfig{Budget: 16_000}, tripOf(100, 10))
		mine.onSent = func(packet []byte) { owner = append(owner, slices.Clone(packet)) }
		theirs.onSent = func(packet []byte) { other = append(other, slices.Clone(packet)) }
		key := w.embody(mine, survivor{})
		for tick := range 300 {
			w.change(key, func(p *survivor) {
				p.X = float32(min(tick%100, 30))
				if secrets {
					p.Bag = fullBag(tick * 37 % 200)
				}
			})
			if tick%20 == 0 {
				w.ok(w.chat.Send(w.server, replicate.ToAll(), remark{About: key}))
			}
			if tick == 270 {
				require.Empty(t, heldBy(t, w.survivors, theirs, key).Bag)
				defer func() { require.Empty(t, keysHeld(w.survivors, theirs)) }()
				w.ok(w.server.Despawn(key))
				break
			}
			w.step()
		}
		w.run(2 * time.Second)
		return owner, other
	}
	owner, other := play(false)
	ownerWith, otherWith := play(true)
	assert.Equal(t, other, otherWith)
	assert.NotEqual(t, owner, ownerWith)
}
