package replicate_test

import (
	"errors"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
)

type craftCall = replicate.Call[remark, remark]

func TestMessagesAndRequestsComeOutInDispatchOnceAndInOrder(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	c := w.join(replicate.ViewerConfig{}, lossy(25))
	require.ErrorIs(t, w.say.Send(c.replica, remark{}), replicate.ErrNotConnected)
	w.settled(c)

	var heard, replies []int
	var ticks []uint64
	hear := func(from *replicate.Viewer, r remark) {
		require.Same(t, c.Viewer, from)
		require.Len(t, r.Text, r.N%7*500)
		heard, ticks = append(heard, r.N), append(ticks, w.server.Stats().Tick)
	}
	w.ok(w.say.Handle(w.server, hear))
	w.ok(w.craft.Handle(w.server, func(call craftCall) {
		hear(call.From, call.Request)
		w.ok(call.Reply(remark{N: call.Request.N / 2}))
	}))
	dispatched := 0
	w.each(func() { dispatched = len(heard) })
	c.onFrame = func() { require.Len(t, heard, dispatched, "Receive calls no handler") }
	for n := range 100 {
		r := remark{N: n, Text: strings.Repeat("x", n%7*500)}
		if n%2 == 0 {
			w.ok(w.say.Send(c.replica, r))
		} else {
			w.ok(w.craft.Send(c.replica, r, func(r remark, err error) { replies = append(replies, must(r, err).N) }))
		}
	}
	w.until(time.Minute, func() bool { return len(replies) == 50 })
	w.run(2 * time.Second)
	assert.Equal(t, upTo(100), heard)
	assert.Equal(t, upTo(50), replies)
}

func Test10000RequestsAreEachAnsweredOnceAtHalfLoss(t *testing.T) {
	const total = 10_000
	w := newCamp(t, replicate.Config{})
	c := w.settled(w.join(replicate.ViewerConfig{}, lossy(50)))
	var handled, answered []int
	w.ok(w.craft.Handle(w.server, func(call craftCall) {
		handled = append(handled, call.Request.N)
		w.ok(call.Reply(call.Request))
	}))
	sent := 0
	c.onTick = func() {
		for ; sent < total; sent++ {
			n := sent
			err := w.craft.Send(c.replica, remark{N: n}, func(r remark, err error) {
				require.Equal(t, n, must(r, err).N)
				answered = append(answered, n)
			})
			if errors.Is(err, replicate.ErrQueueFull) {
				return
			}
			w.ok(err)
		}
	}
	took := w.until(10*time.Minute, func() bool { return len(answered) >= total })
	t.Logf("%.1f s, where the rate allows %.1f", took.Seconds(), total/240.0-1)
	w.run(3 * time.Second)
	assert.Equal(t, upTo(total), handled)
	assert.Equal(t, upTo(total), answered)
}

func Test600ReliableEventsASecondFlowAtALongRoundTrip(t *testing.T) {
	for _, loss := range []float64{0, 1} {
		w := newCamp(t, replicate.Config{})
		c := w.settled(w.join(replicate.ViewerConfig{}, tripOf(600, loss)))
		var got []int
		var sentAt []time.Duration
		var slowest time.Duration
		w.ok(w.chat.On(c.replica, func(r remark) { got, slowest = append(got, r.N), max(slowest, w.now-sentAt[r.N]) }))
		queued := 0
		for range 30 * 20 {
			for range 20 {
				w.ok(w.chat.Send(w.server, replicate.ToAll(), remark{N: len(sentAt)}))
				sentAt = append(sentAt, w.now)
			}
			queued = max(queued, c.Stats().EventsQueued)
			w.step()
		}
		w.run(2 * time.Second)
		t.Logf("%v%% loss: the slowest took %v, and at most %d were queued", loss, slowest, queued)
		assert.Equal(t, upTo(12_000), got)
		if loss == 0 {
			assert.Less(t, slowest, 350*time.Millisecond)
		}
	}
}

func TestARequestIsAnsweredLaterRefusedOrUnhandled(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	c := w.direct()
	var order []int
	errs := map[int]error{}
	ask := func(n int) {
		w.ok(w.craft.Send(c.replica, remark{N: n}, func(_ remark, err error) { order, errs[n] = append(order, n), err }))
		w.run(time.Second / 4)
	}
	ask(0)
	var refused *replicate.RefusedError
	require.ErrorAs(t, errs[0], &refused)

	var calls []craftCall
	w.ok(w.craft.Handle(w.server, func(call craftCall) { calls = append(calls, call) }))
	ask(1)
	ask(2)
	ask(3)
	require.ErrorIs(t, calls[1].Reply(remark{N: -1}), replicate.ErrRange)
	w.ok(calls[1].Reply(remark{}))
	assert.ErrorIs(t, calls[1].Reply(remark{}), replicate.ErrConfig)
	assert.ErrorIs(t, calls[1].Refuse(""), replicate.ErrConfig)
	w.ok(calls[0].Refuse(strings.Repeat("é", 200)))
	w.run(time.Second / 4)
	assert.Equal(t, []int{0, 2, 1}, order)
	assert.NoError(t, errs[2])
	require.ErrorAs(t, errs[1], &refused)
	assert.Len(t, refused.Reason, 254)
	assert.True(t, utf8.ValidString(refused.Reason))

	c.Close()
	assert.ErrorIs(t, calls[2].Reply(remark{}), replicate.ErrNoViewer)
	assert.ErrorIs(t, craftCall{}.Reply(remark{}), replicate.ErrNoViewer)
	assert.ErrorIs(t, c.Dispatch(), replicate.ErrNoViewer)
	assert.ErrorIs(t, w.craft.Send(c.replica, remark{}, nil), replicate.ErrConfig)
}

func TestAReplyFollowsTheStateOfAllThatTheClientOwns(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	w.addMovers(300)
	c := w.join(replicate.ViewerConfig{Budget: 32_000}, lossy(20))
	me, chest := w.embody(c, survivor{}), must(w.survivors.Spawn(w.server, survivor{X: 99}))
	w.ok(w.server.SetOwner(chest, c.Viewer))
	w.settled(c)
	var built replicate.Key
	w.ok(w.craft.Handle(w.server, func(call craftCall) {
		w.ok(call.Reply(call.Request))
		w.change(me, func(p *survivor) { p.Health = call.Request.N })
		w.change(chest, func(p *survivor) { p.Bag = fullBag(10 * call.Request.N) })
		built = must(w.critters.Spawn(w.server, critter{Z: 99}))
		w.ok(w.server.SetOwner(built, call.From))
	}))
	for n := 1; n <= 20; n++ {
		done := false
		w.ok(w.craft.Send(c.replica, remark{N: n}, func(_ remark, err error) {
			done = must(true, err)
			assert.Equal(t, n, heldBy(t, w.survivors, c, me).Health)
			assert.Len(t, heldBy(t, w.survivors, c, chest).Bag, 10*n)
			heldBy(t, w.critters, c, built)
		}))
		w.until(5*time.Second, func() bool { return done })
	}
}

func TestAClientsMessagesKeepToTheRate(t *testing.T) {
	w := newCamp(t, replicate.Config{MessageRate: 60})
	flooder, quiet := w.direct(), w.direct()
	heard := map[*replicate.Viewer]int{}
	w.ok(w.say.Handle(w.server, func(from *replicate.Viewer, _ remark) { heard[from]++ }))
	for range 1024 {
		w.ok(w.say.Send(flooder.replica, remark{}))
	}
	require.ErrorIs(t, w.say.Send(flooder.replica, remark{}), replicate.ErrQueueFull)
	w.run(5 * time.Second)
	assert.InDelta(t, 60+5*60, heard[flooder.Viewer], 5)

	w.ok(w.say.Send(quiet.replica, remark{}))
	w.run(2 * w.interval)
	assert.Equal(t, 1, heard[quiet.Viewer])
	w.run(12 * time.Second)
	assert.Equal(t, 1024, heard[flooder.Viewer], "the rest wait, and none is lost")
	assert.ErrorIs(t, w.say.Send(quiet.replica, remark{Text: strings.Repeat("x", 4001)}), replicate.ErrRange)
}

func TestUnansweredRequestsAreBounded(t *testing.T) {
	w := newCamp(t, replicate.Config{MessageRate: 1e6})
	c := w.direct()
	var calls []craftCall
	w.ok(w.craft.Handle(w.server, func(call craftCall) { calls = append(calls, call) }))
	ask := func() error { return w.craft.Send(c.replica, remark{}, func(remark, error) {}) }
	for range 1024 {
		w.ok(ask())
	}
	w.run(3 * time.Second)
	require.Len(t, calls, 1024)
	require.ErrorIs(t, ask(), replicate.ErrQueueFull)
	w.ok(calls[0].Reply(remark{}))
	w.run(time.Second / 4)
	w.ok(ask())
	w.run(time.Second / 4)
	assert.Len(t, calls, 1025)
}

func TestAServerThatNeverDispatchesHoldsLittle(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	c := w.direct()
	for range 1024 {
		w.ok(w.say.Send(c.replica, remark{Text: strings.Repeat("x", 4000)}))
	}
	sent := 0
	for tick := range 600 {
		w.server.Tick(w.now + time.Duration(tick)*w.interval)
		w.server.Serve(1, func(_ *replicate.Viewer, packet []byte) { w.ok(c.replica.Apply(packet)) })
		c.replica.Advance(w.interval)
		ack := c.replica.AppendAck(nil)
		w.ok(c.Receive(ack))
		sent += len(ack)
	}
	assert.InDelta(t, 70_000, sent, 10_000, "64 KB, and then only polls")
}

func TestTheClientKeepsToItsBudget(t *testing.T) {
	for _, budget := range []int{8_000, 32_000, 200_000} {
		w := newCamp(t, replicate.Config{})
		c := w.settled(w.joinWith(must(replicate.NewReplica(w.survival.schema, replicate.ReplicaConfig{Budget: budget})), replicate.ViewerConfig{}, tripOf(100, 0)))
		got := w.uploads()
		var sentAt, slowest time.Duration
		w.ok(w.say.Handle(w.server, func(*replicate.Viewer, remark) { slowest = max(slowest, w.now-sentAt) }))
		w.each(func() { w.strides.AppendDue(nil, c.Viewer) })
		c.onTick = func() { must(w.strides.Send(c.replica, stride{1})) }
		w.run(time.Second)
		must(w.photo.Send(c.replica, region{}, noiseBytes(mostPhoto)))

		most := 0
		for range 10 {
			bits := 0
			sentAt = w.now
			w.ok(w.say.Send(c.replica, remark{Text: "hello"}))
			for range 30 {
				w.step()
				bits += 8 * len(c.ack)
			}
			most = max(most, bits)
		}
		require.Len(t, *got, 1)
		done, _ := (*got)[0].Progress()
		t.Logf("%d bit/s: at most %d in a second, %d of them the upload's; a message within %v", budget, most, done*8/10, slowest)
		assert.LessOrEqual(t, most, budget)
		assert.Greater(t, done*8/10, (budget-8000)*8/10)
		assert.Less(t, slowest, 400*time.Millisecond)
		assert.Zero(t, c.Stats().InputsRefused)
	}
}

func TestAPendingRequestTellsNeverSentFromOutcomeUnknown(t *testing.T) {
	for name, end := range map[string]func(w camp, c *camper){
		"the replica is reset": func(_ camp, c *camper) { c.replica.Reset() },
		"the viewer is reset": func(w camp, c *camper) {
			c.Reset()
			w.server.Tick(w.now)
			w.ok(c.replica.Apply(must(c.AppendPacket(nil))))
		},
	} {
		w := newCamp(t, replicate.Config{})
		c := w.direct()
		w.ok(w.craft.Handle(w.server, func(craftCall) {}))
		var outcomes []error
		ask := func() {
			w.ok(w.craft.Send(c.replica, remark{}, func(_ remark, err error) {
				outcomes = append(outcomes, err)
				assert.ErrorIs(t, w.say.Send(c.replica, remark{}), replicate.ErrNotConnected)
			}))
		}
		ask() // handled, and unanswered
		w.run(time.Second)
		ask() // lost
		c.replica.AppendAck(nil)
		ask()
		end(w, c)
		c.replica.Reset()
		assert.Equal(t, []error{replicate.ErrOutcomeUnknown, replicate.ErrOutcomeUnknown, replicate.ErrNeverSent}, outcomes, name)
	}
}

func TestAHandlerMayCloseOrResetItsViewer(t *testing.T) {
	for _, end := range []func(*replicate.Viewer){(*replicate.Viewer).Close, (*replicate.Viewer).Reset} {
		w := newCamp(t, replicate.Config{})
		c, calls := w.direct(), 0
		w.ok(w.craft.Handle(w.server, func(call craftCall) {
			calls++
			assert.ErrorIs(t, call.From.Dispatch(), replicate.ErrConfig)
			end(call.From)
			assert.ErrorIs(t, call.Reply(remark{}), replicate.ErrNoViewer)
		}))
		for range 3 {
			w.ok(w.craft.Send(c.replica, remark{}, func(remark, error) {}))
		}
		must(w.photo.Send(c.replica, region{}, nil))
		w.run(time.Second)
		assert.Equal(t, 1, calls)
	}
}

func TestResumeCarriesEverythingOnExactlyOnceAcrossTransports(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	w.addMovers(20)
	c := w.join(replicate.ViewerConfig{Budget: 200_000}, lossy(20))
	key := w.embody(c, survivor{Bag: fullBag(200)})
	down, up := w.downloads(c), w.uploads()
	var events, said, handled, replies []int
	disconnections := 0
	w.ok(w.survivors.On(c.replica, replicate.Handlers[survivor]{Leave: func(_ replicate.Key, _ survivor, why replicate.Departure) {
		assert.Equal(t, replicate.Disconnected, why)
		disconnections++
	}}))
	w.ok(w.chat.On(c.replica, func(r remark) {
		events = append(events, r.N)
		assert.Equal(t, key, r.About)
	}))
	w.ok(w.say.Handle(w.server, func(_ *replicate.Viewer, r remark) { said = append(said, r.N) }))
	w.ok(w.craft.Handle(w.server, func(call craftCall) {
		handled = append(handled, call.Request.N)
		w.ok(call.Reply(call.Request))
	}))
	w.step()
	w.ok(c.Resume(replicate.ViewerConfig{})) // before even the schema has arrived
	w.settled(c)
	terrain, photo := must(w.terrain.Send(c.Viewer, region{}, noiseBytes(200_000))), must(w.photo.Send(c.replica, region{}, noiseBytes(100_000)))

	sent := 0
	for round := range 10 {
		for range 40 + round {
			w.ok(w.chat.Send(w.server, replicate.ToAll(), remark{N: sent, About: key}))
			w.ok(w.say.Send(c.replica, remark{N: sent}))
			w.ok(w.craft.Send(c.replica, remark{N: sent}, func(r remark, err error) { replies = append(replies, must(r, err).N) }))
			sent++
			w.step()
		}
		if round%2 == 0 {
			c.relink(tripOf(150, 0))
			w.ok(c.Resume(replicate.ViewerConfig{Reliable: true}))
		} else {
			c.relink(lossy(20))
			w.ok(c.Resume(replicate.ViewerConfig{PacketLimit: 500, Overhead: 28}))
		}
		if round == 1 {
			over, _ := terrain.Result()
			require.False(t, over)
		}
	}
	w.run(10 * time.Second)
	for _, got := range [][]int{events, said, handled, replies} {
		assert.Equal(t, upTo(sent), got)
	}
	requireResult(t, terrain, nil)
	requireResult(t, photo, nil)
	require.Equal(t, []int{1, 1}, []int{len(*down), len(*up)})
	assert.Equal(t, noiseBytes(200_000), (*down)[0].data)
	assert.Equal(t, noiseBytes(100_000), (*up)[0].data)
	assert.Equal(t, 10, disconnections)
	assert.Equal(t, fullBag(200), heldBy(t, w.survivors, c, key).Bag)
	assert.True(t, c.replica.Complete())

	assert.ErrorIs(t, c.Resume(replicate.ViewerConfig{PacketLimit: 20}), replicate.ErrTooLarge)
	c.Close()
	assert.ErrorIs(t, c.Resume(replicate.ViewerConfig{}), replicate.ErrNoViewer)
}
