package replicate_test

import (
	"bytes"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
)

// parcel is a transfer at the end that receives it.
type parcel struct {
	replicate.Transfer
	id    int
	data  []byte
	err   error
	calls int // of its OnDone
}

// parcels collects them, in the order in which they begin.
type parcels []*parcel

func (all *parcels) begin(header region, t replicate.Transfer) {
	p := &parcel{Transfer: t, id: header.ID}
	*all = append(*all, p)
	t.OnDone(func(data []byte, err error) { p.data, p.err, p.calls = data, err, p.calls+1 })
}

// ended reports whether so many have begun, and the last of those is over.
func (all *parcels) ended(n int) func() bool {
	return func() bool { return len(*all) >= n && (*all)[n-1].calls > 0 }
}

func (w camp) downloads(c *camper) *parcels {
	all := new(parcels)
	w.ok(w.terrain.On(c.replica, all.begin))
	return all
}

func (w camp) uploads() *parcels {
	all := new(parcels)
	w.ok(w.photo.Handle(w.server, func(_ *replicate.Viewer, header region, t replicate.Transfer) { all.begin(header, t) }))
	return all
}

// eachWay runs a test of downloads, and then of uploads.
func eachWay(t *testing.T, link clientutils.LinkConfig, test func(t *testing.T, w camp, c *camper, send func(id int, data []byte) (replicate.Transfer, error), got *parcels)) {
	start := func(t *testing.T) (camp, *camper) {
		w := newCamp(t, replicate.Config{})
		return w, w.settled(w.join(replicate.ViewerConfig{Budget: 128_000}, link))
	}
	t.Run("down", func(t *testing.T) {
		w, c := start(t)
		test(t, w, c, func(id int, data []byte) (replicate.Transfer, error) {
			return w.terrain.Send(c.Viewer, region{id}, data)
		}, w.downloads(c))
	})
	t.Run("up", func(t *testing.T) {
		w, c := start(t)
		test(t, w, c, func(id int, data []byte) (replicate.Transfer, error) {
			return w.photo.Send(c.replica, region{id}, data)
		}, w.uploads())
	})
}

type sendFunc = func(id int, data []byte) (replicate.Transfer, error)

func requireResult(t *testing.T, transfer replicate.Transfer, want error) {
	t.Helper()
	over, err := transfer.Result()
	require.True(t, over)
	require.ErrorIs(t, err, want)
}

func TestPayloadsArriveWholeAndInOrderWithProgress(t *testing.T) {
	eachWay(t, lossy(20), func(t *testing.T, w camp, _ *camper, send sendFunc, got *parcels) {
		sizes := []int{50_000, 0, 1, 1200, 9000}
		var sent []replicate.Transfer
		for id, size := range sizes {
			sent = append(sent, must(send(id, noiseBytes(size))))
		}
		var here, there []int
		w.until(time.Minute, func() bool {
			done, size := sent[0].Progress()
			require.Equal(t, sizes[0], size)
			here = append(here, done)
			if len(*got) > 0 {
				arrived, _ := (*got)[0].Progress()
				require.LessOrEqual(t, done, arrived, "the sender counts only what has arrived")
				there = append(there, arrived)
			}
			over, _ := sent[len(sent)-1].Result()
			return over
		})
		for _, progress := range [][]int{here, there} {
			assert.True(t, slices.IsSorted(progress))
			assert.Equal(t, sizes[0], slices.Max(progress))
			assert.Greater(t, len(slices.Compact(progress)), 20)
		}
		require.Len(t, *got, len(sizes))
		for id, p := range *got {
			assert.Equal(t, []int{id, 1}, []int{p.id, p.calls})
			assert.True(t, bytes.Equal(noiseBytes(sizes[id]), p.data))
			requireResult(t, p.Transfer, nil)
			requireResult(t, sent[id], nil)
		}
	})
}

func TestEitherEndCancelsAPayloadAndTheNextArrives(t *testing.T) {
	for _, who := range []string{"the sender at once", "the sender", "the receiver"} {
		eachWay(t, lossy(10), func(t *testing.T, w camp, _ *camper, send sendFunc, got *parcels) {
			first, second := must(send(1, noiseBytes(mostPhoto))), must(send(2, noiseBytes(3000)))
			if who != "the sender at once" {
				w.run(2 * time.Second)
			}
			if who == "the receiver" {
				(*got)[0].Cancel()
			} else {
				first.Cancel()
			}
			w.until(2*time.Second, got.ended(2))
			w.run(time.Second)
			first.Cancel()
			second.Cancel()
			requireResult(t, first, replicate.ErrCancelled)
			requireResult(t, second, nil)
			cancelled := (*got)[0]
			assert.ErrorIs(t, cancelled.err, replicate.ErrCancelled, who)
			assert.Nil(t, cancelled.data)
			assert.Equal(t, 1, cancelled.calls)
			done, _ := cancelled.Progress()
			assert.Equal(t, who != "the sender at once", done > 10_000, "%s: %d bytes had arrived", who, done)
			assert.Equal(t, noiseBytes(3000), (*got)[1].data)
		})
	}
}

func TestAPayloadThatNobodyTakesIsCancelled(t *testing.T) {
	for _, size := range []int{10, 100_000} {
		w := newCamp(t, replicate.Config{})
		c := w.direct()
		down, up := must(w.terrain.Send(c.Viewer, region{}, noiseBytes(size))), must(w.photo.Send(c.replica, region{}, noiseBytes(size)))
		w.run(time.Second / 2)
		requireResult(t, down, replicate.ErrCancelled)
		requireResult(t, up, replicate.ErrCancelled)
	}
}

func TestPayloadsAreBoundedInSizeAndNumber(t *testing.T) {
	eachWay(t, tripOf(0, 0), func(t *testing.T, w camp, _ *camper, send sendFunc, got *parcels) {
		refused, err := send(0, make([]byte, mostTerrain+1))
		require.ErrorIs(t, err, replicate.ErrTooLarge)
		refused.Cancel()
		refused.OnDone(nil)
		requireResult(t, refused, replicate.ErrNeverSent)
		done, size := refused.Progress()
		assert.Zero(t, done+size)

		_, err = send(1000, nil)
		require.ErrorIs(t, err, replicate.ErrRange)
		for id := range 256 {
			must(send(id, nil))
		}
		_, err = send(0, nil)
		require.ErrorIs(t, err, replicate.ErrQueueFull)
		w.until(3*time.Second, got.ended(256))
		w.run(time.Second)
		must(send(0, nil))
	})
}

func TestAStreamThatEndsEndsItsTransfers(t *testing.T) {
	eachWay(t, tripOf(100, 0), func(t *testing.T, w camp, c *camper, send sendFunc, got *parcels) {
		begun, waiting := must(send(1, noiseBytes(100_000))), must(send(2, noiseBytes(100)))
		w.run(time.Second)
		c.Reset()
		w.run(time.Second)
		requireResult(t, begun, replicate.ErrOutcomeUnknown)
		requireResult(t, waiting, replicate.ErrNeverSent)
		require.Len(t, *got, 1)
		assert.ErrorIs(t, (*got)[0].err, replicate.ErrCancelled)
	})
}

func TestASendersOnDoneRunsWhereTheGameMay(t *testing.T) {
	eachWay(t, tripOf(100, 0), func(t *testing.T, w camp, c *camper, send sendFunc, _ *parcels) {
		first, second := must(send(1, []byte{1})), must(send(2, []byte{2}))
		calls := 0
		first.OnDone(func(data []byte, err error) {
			calls++
			assert.NoError(t, err)
			assert.Nil(t, data)
			done, _ := second.Progress()
			assert.Equal(t, 1, done)
			c.Close()
		})
		w.run(time.Second)
		assert.Equal(t, 1, calls)
		assert.Zero(t, w.server.Stats().Viewers)

		second.OnDone(func(_ []byte, err error) { calls = must(calls+1, err) })
		assert.Equal(t, 2, calls, "one that is over says so at once")
	})
}

func TestAViewerIsGoneByTheTimeItsUploadFails(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	c, others := w.direct(), -1
	w.ok(w.photo.Handle(w.server, func(_ *replicate.Viewer, _ region, upload replicate.Transfer) {
		upload.OnDone(func([]byte, error) {
			others = len(slices.Collect(w.server.Viewers()))
			w.ok(w.chat.Send(w.server, replicate.ToAll(), remark{}))
			c.Close()
		})
	}))
	must(w.photo.Send(c.replica, region{}, noiseBytes(100_000)))
	w.run(time.Second)
	c.Close()
	assert.Zero(t, others)
}

func TestViewersShareADownloadWithoutACopyEach(t *testing.T) {
	w := newCamp(t, replicate.Config{})
	data := noiseBytes(4 << 20)
	for range 20 {
		w.downloads(w.direct())
	}
	before := liveHeap()
	for _, c := range w.campers {
		must(w.terrain.Send(c.Viewer, region{}, data))
	}
	w.run(3 * w.interval)
	assert.Less(t, liveHeap()-before, int64(len(data)/2))
	runtime.KeepAlive(w.site)
}

func TestADownloadGetsItsShareAndChatDoesNotWait(t *testing.T) {
	const size = 200_000
	for _, test := range []struct {
		budget, overhead, movers int
		loss, share              float64
	}{{32_000, 0, 0, 0, 1}, {32_000, 28, 0, 0, 1}, {32_000, 0, 0, 5, 1}, {256_000, 28, 0, 0, 1}, {32_000, 28, 100, 0, 0.25}} {
		w := newCamp(t, replicate.Config{Overhead: test.overhead})
		w.addMovers(test.movers)
		c := w.settled(w.join(replicate.ViewerConfig{Budget: test.budget}, tripOf(100, test.loss)))
		got := w.downloads(c)
		var sentAt []time.Duration
		var slowest time.Duration
		w.ok(w.chat.On(c.replica, func(r remark) { slowest = max(slowest, w.now-sentAt[r.N]) }))
		w.each(func() {
			if w.server.Stats().Tick%17 == 0 {
				w.ok(w.chat.Send(w.server, replicate.ToAll(), remark{N: len(sentAt), Text: "anyone got some wood?"}))
				sentAt = append(sentAt, w.now)
			}
		})
		var second []int // the bits of each of the last ticks
		c.onSent = func(packet []byte) { second[len(second)-1] += 8 * (len(packet) + test.overhead) }
		before := c.Stats().Updates
		must(w.terrain.Send(c.Viewer, region{}, noiseBytes(size)))
		took := w.until(10*time.Minute, func() bool {
			bits := 0
			for _, n := range second {
				bits += n
			}
			require.LessOrEqual(t, bits, test.budget)
			second = append(second[max(len(second)-29, 0):], 0)
			return got.ended(1)()
		})
		ratio := took.Seconds() / (8 * size / (test.share * float64(test.budget)))
		t.Logf("%+v: %.1f s, %.2f times its share; chat within %v; %.0f updates a second", test, took.Seconds(), ratio, slowest, float64(c.Stats().Updates-before)/took.Seconds())
		assert.Less(t, ratio, 1.3, "%+v", test)
		assert.Positive(t, slowest)
		if test.loss == 0 {
			assert.Less(t, slowest, 200*time.Millisecond, "%+v", test)
		}
		if test.movers > 0 {
			assert.Greater(t, ratio, 0.8, "entities keep the rest")
		}
	}
}

func TestADownloadClimbsToALargeBudgetWithinASecondOrSo(t *testing.T) {
	for _, uncontrolled := range []bool{false, true} {
		w := newCamp(t, replicate.Config{})
		c := w.settled(w.join(replicate.ViewerConfig{Budget: 1_000_000, NoCongestionControl: uncontrolled}, tripOf(100, 0)))
		got := w.downloads(c)
		must(w.terrain.Send(c.Viewer, region{}, noiseBytes(200_000)))
		took := w.until(time.Minute, got.ended(1))
		t.Logf("NoCongestionControl %v: %v, where the budget allows 1.6 s", uncontrolled, took)
		if uncontrolled {
			assert.Less(t, took.Seconds(), 1.3*1.6)
		}
		assert.Less(t, took.Seconds(), 1.6+1.2)
	}
}

func TestADownloadLeavesEntitiesAsFreshAsWithout(t *testing.T) {
	updates := func(download bool) uint64 {
		w := newCamp(t, replicate.Config{})
		w.addMovers(40)
		c := w.settled(w.join(replicate.ViewerConfig{Budget: 128_000}, tripOf(100, 0)))
		got := w.downloads(c)
		if download {
			must(w.terrain.Send(c.Viewer, region{}, noiseBytes(1<<20)))
		}
		before := c.Stats().Updates
		w.run(5 * time.Second)
		require.Equal(t, download, len(*got) == 1)
		return c.Stats().Updates - before
	}
	assert.Equal(t, updates(false), updates(true))
}

func Test16MBFitsItselfToThePath(t *testing.T) {
	const rate = 8_000_000
	w := newCamp(t, replicate.Config{Overhead: 28})
	w.addMovers(10)
	link := clientutils.LinkConfig{Latency: 30 * time.Millisecond, BitsPerSecond: rate, OverheadBytes: 28, QueueBytes: 1 << 20}
	c := w.settled(w.join(replicate.ViewerConfig{}, link))
	c.timed = true
	got, data := w.downloads(c), noiseBytes(mostTerrain)
	must(w.terrain.Send(c.Viewer, region{}, data))
	var queue time.Duration
	took := w.until(10*time.Minute, func() bool {
		queue = max(queue, c.down.QueueDelay(w.now))
		return got.ended(1)()
	})
	ratio := took.Seconds() / (8 * mostTerrain / float64(rate))
	t.Logf("%.1f s, %.2f times what the link allows, behind a queue of at most %v", took.Seconds(), ratio, queue)
	assert.True(t, bytes.Equal(data, (*got)[0].data))
	assert.Less(t, ratio, 1.5)
	assert.Less(t, queue, 300*time.Millisecond)
	assert.Zero(t, c.down.Stats().Overflowed)
}

func TestAppendFurtherYieldsWhatServeDoesAndIsOptional(t *testing.T) {
	play := func(how string) (packets [][]byte, ticks int) {
		w := newCamp(t, replicate.Config{})
		c := w.settled(w.join(replicate.ViewerConfig{Budget: 2_000_000, NoCongestionControl: true}, tripOf(0, 0)))
		got := w.downloads(c)
		must(w.terrain.Send(c.Viewer, region{}, noiseBytes(100_000)))
		take := func(_ *replicate.Viewer, packet []byte) {
			require.LessOrEqual(t, len(packet), 1200)
			packets = append(packets, slices.Clone(packet))
			w.ok(c.replica.Apply(packet))
		}
		for ; !got.ended(1)(); ticks++ {
			require.Less(t, ticks, 200)
			w.server.Tick(w.now + time.Duration(ticks)*w.interval)
			require.Empty(t, c.AppendFurther(nil), "not before the tick's first packet")
			if how == "Serve" {
				w.server.Serve(2, take)
			} else {
				take(nil, must(c.AppendPacket(nil)))
			}
			for how == "AppendFurther" {
				packet := c.AppendFurther([]byte{7})
				if len(packet) == 1 {
					break
				}
				take(nil, packet[1:])
			}
			w.ok(c.Receive(c.replica.AppendAck(nil)))
		}
		return packets, ticks
	}
	served, fast := play("Serve")
	appended, _ := play("AppendFurther")
	single, slow := play("AppendPacket")
	assert.Equal(t, served, appended)
	assert.Len(t, single, slow)
	assert.Greater(t, slow, 5*fast)
}

func TestAQueueOnTheUplinkDoesNotPassForCongestion(t *testing.T) {
	updates := func(timed bool) (uint64, int) {
		w := newCamp(t, replicate.Config{})
		w.addMovers(150)
		c := w.join(replicate.ViewerConfig{}, tripOf(60, 0))
		c.timed = timed
		w.uploads()
		w.settled(c)
		w.run(3 * time.Second)
		// The upload's 128 kbit/s outrun the uplink, whose queue grows to half a second.
		require.NoError(t, c.up.SetConfig(clientutils.LinkConfig{Latency: 30 * time.Millisecond, BitsPerSecond: 80_000, MaxBacklog: time.Second / 2}))
		must(w.photo.Send(c.replica, region{}, noiseBytes(mostPhoto)))
		before := c.Stats().Updates
		limited := 0
		w.each(func() { limited += min(c.Stats().Bandwidth, 1) })
		w.run(600 * w.interval)
		require.Greater(t, c.Stats().RoundTrip, 400*time.Millisecond)
		return c.Stats().Updates - before, limited
	}
	with, limit := updates(true)
	without, falseLimit := updates(false)
	t.Logf("with the times, %d updates and %d ticks under a limit; without, %d and %d", with, limit, without, falseLimit)
	assert.Zero(t, limit)
	assert.Positive(t, falseLimit)
	assert.Greater(t, with, uint64(150*30*20*98/100))
}
