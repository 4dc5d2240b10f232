package recording_test

import (
	"flag"
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/recording"
)

var seeds = flag.Uint64("seeds", 1, "how many games each random test plays")

func TestAPlaybackEqualsWhatTheClientHeldAtEveryTick(t *testing.T) {
	shuffling := lossy
	shuffling.Jitter, shuffling.Reorder = 90*time.Millisecond, true
	for name, s := range map[string]setup{
		"format 1":                  {format: 1, link: shuffling},
		"format 1, on a budget":     {format: 1, link: lossy, viewer: replicate.ViewerConfig{Budget: 5000}},
		"format 2":                  {format: 2, link: shuffling},
		"format 2, on a budget":     {format: 2, link: lossy, viewer: replicate.ViewerConfig{Budget: 20_000}},
		"format 2, further packets": {format: 2, link: lossy, further: true},
		"a reliable transport":      {format: 2, further: true, viewer: replicate.ViewerConfig{Reliable: true}},
	} {
		t.Run(name, func(t *testing.T) {
			for s.seed = range *seeds {
				g, file := recorded(t, s, 300)
				c := g.replays(file)
				require.Equal(t, g.client.told[:len(c.told)], c.told, "its handlers are told the same, so no keyframe shows")
				for _, what := range []string{"enter", "change", "leave destroyed", "leave out of view", "hit", "spark"} {
					assert.NotEmpty(t, only(c.told, what), what)
				}
				assert.Greater(t, c.Tick(), uint64(280))
				assert.Equal(t, s.link.LossPercent > 0, g.viewer.Stats().Lost > 10)
				assert.Equal(t, s.further, g.furthers > 10)
			}
		})
	}
}

// The server cannot know when a further packet arrived, only that it did.
func TestFurtherPacketsThatComeLateLoseNothing(t *testing.T) {
	for seed := range *seeds {
		link := clientutils.LinkConfig{Latency: 20 * time.Millisecond, Jitter: 300 * time.Millisecond, Reorder: true, LossPercent: 10, DuplicatePercent: 5}
		g := newGame(t, setup{format: 2, seed: seed, link: link, further: true, viewer: replicate.ViewerConfig{NoCongestionControl: true}})
		finish := record(t, must(recording.TapViewer(g.viewer)))
		g.run(300)
		g.settle()
		g.settle()
		player, c := g.play(t, finish())
		require.NoError(t, player.Advance(time.Hour))
		assert.Equal(t, g.heldAt(player.Tick()), g.held(c.Replica))
		assert.Len(t, only(c.told, "hit"), g.numbered)
	}
}

func TestARecordingFollowsAViewerThroughNewStreams(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		for seed := range *seeds {
			g := newGame(t, setup{format: format, seed: seed, link: lossy, further: true})
			finish := record(t, must(recording.TapViewer(g.viewer)))
			g.run(50)
			g.viewer.Reset()
			for range 4 {
				g.run(37)
				require.NoError(t, g.viewer.Resume(replicate.ViewerConfig{}))
			}
			g.run(37)
			g.settle()
			player, c := g.play(t, finish())
			require.NoError(t, player.Advance(time.Hour))
			assert.Equal(t, g.heldAt(player.Tick()), g.held(c.Replica))
			assert.NotEmpty(t, only(c.told, "leave disconnected"))
			hits, want := only(c.told, "hit"), only(g.client.told, "hit")
			assert.Equal(t, want[len(want)-1], hits[len(hits)-1])
		}
	})
}

func TestARecordingMayStartAtAnyTime(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		for seed := range *seeds {
			g := newGame(t, setup{format: format, seed: seed, link: lossy, further: true})
			onServer := must(recording.TapViewer(g.viewer))
			g.run(90)
			onClient := must(recording.TapReplica(g.client.Replica))
			finishes := []func() []byte{record(t, onServer), record(t, onClient)}
			g.run(90)
			for _, finish := range finishes {
				file := finish()
				first, last := must(open(file)).Ticks()
				assert.InDelta(t, 85, first, 10)
				assert.InDelta(t, 175, last, 10)
				g.replays(file)
			}
		}
	})
}

func TestTapsChangeNothingThatAClientGets(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		play := func(tapped bool) []byte {
			g := newGame(t, setup{format: format, link: lossy, further: true, noChecks: true})
			if tapped {
				for _, tap := range []*recording.Tap{must(recording.TapWorld(g.server)), must(recording.TapViewer(g.viewer)), must(recording.TapReplica(g.client.Replica))} {
					defer record(t, tap)()
					must(tap.Measure())
				}
			}
			g.run(100)
			g.viewer.Reset() // which takes the next epoch
			g.run(50)
			assert.Equal(t, 1, g.server.Stats().Viewers)
			return g.sent.Bytes()
		}
		assert.Equal(t, play(false), play(true))
	})
}

func TestTheAllSeeingViewHasTheWholeWorld(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		g := newGame(t, setup{format: format, veto: func(*replicate.Viewer, replicate.Key) bool { return true }, noChecks: true})
		elsewhere, secret := g.spawn(), g.spawn()
		g.check(g.server.SetSpace(elsewhere, 3), g.server.SetOwnerOnly(secret, true))
		g.run(5)
		tap := must(recording.TapWorld(g.server))
		finish, hitsBefore := record(t, tap), g.numbered
		world := map[uint64]map[replicate.Key]body{}
		for range 120 {
			g.run(1)
			world[g.tick] = map[replicate.Key]body{}
			for key, b := range g.bodies.Living(g.server) {
				if b = must(g.bodies.Quantize(b)); !g.server.Alive(b.Target) {
					b.Target = 0
				}
				if format == 1 {
					b.Bag = nil
				}
				world[g.tick][key] = b
			}
		}
		g.check(g.sparks.Send(g.server, replicate.ToViewer(g.viewer), spark{255}), g.sparks.Send(g.server, replicate.ToGroup(9), spark{254}))
		g.exchange()
		tap.Close()
		g.run(1)

		player, c := g.play(t, finish())
		for range 119 {
			require.NoError(t, player.Advance(interval))
			require.Equal(t, world[player.Tick()], maps.Collect(g.bodies.All(c.Replica)), "tick %d", player.Tick())
		}
		assert.Contains(t, world[player.Tick()], secret)
		assert.Len(t, only(c.told, "hit"), g.numbered-hitsBefore)
		c.told = nil
		require.NoError(t, player.Advance(time.Hour))
		assert.Equal(t, []string{"spark 254"}, only(c.told, "spark"))
	})
}

func TestAReplicaThatMovesToAnotherServerEndsItsRecordingAndRestartsItsBuffer(t *testing.T) {
	g := newGame(t, setup{format: 2})
	tap := must(recording.TapReplica(g.client.Replica))
	file := newDisk(1 << 30)
	recorder, buffer := must(tap.Record(file, recording.Config{})), must(tap.Keep(time.Hour))
	g.run(60)
	g.client.Reset()

	next := newGame(t, setup{format: 2, seed: 5})
	next.rules, next.client = g.rules, g.client
	next.server = must(replicate.NewServer(g.schema, replicate.Config{TickRate: 20}))
	next.viewer = must(next.server.AddViewer(replicate.ViewerConfig{}))
	next.check(next.viewer.Follow(next.spawn()))
	for range 5 {
		next.exchange()
	}
	require.ErrorIs(t, recorder.Wait(), recording.ErrRewound)
	player, c := g.play(t, file.data)
	require.NoError(t, player.Seek(59))
	assert.Equal(t, g.heldAt(59), g.held(c.Replica))
	require.NoError(t, player.Advance(time.Hour))
	assert.Zero(t, c.Len(), "the reset is recorded")
	first, _ := must(buffer.Clip()).Ticks()
	assert.EqualValues(t, 1, first)
}

func TestMisuseIsAnError(t *testing.T) {
	g := newGame(t, setup{format: 2})
	tap := must(recording.TapViewer(g.viewer))
	fail := func(_ *recording.Tap, err error) error { return err }
	assert.ErrorIs(t, fail(recording.TapViewer(g.viewer)), replicate.ErrConfig)
	_, err := tap.Record(nil, recording.Config{})
	assert.ErrorIs(t, err, replicate.ErrConfig)
	_, err = tap.Keep(0)
	assert.ErrorIs(t, err, replicate.ErrConfig)
	_, err = must(tap.Keep(time.Second)).Clip()
	assert.ErrorIs(t, err, replicate.ErrNotConnected)

	finish := record(t, tap)
	g.viewer.Close()
	empty := must(open(finish()))
	assert.False(t, empty.Cut())
	player := must(recording.NewPlayer(empty, g.client.Replica, recording.PlayerConfig{}))
	assert.NoError(t, player.Advance(time.Second))
	assert.True(t, player.Done())

	_, err = tap.Measure()
	assert.ErrorIs(t, err, replicate.ErrConfig)
	assert.ErrorIs(t, fail(recording.TapViewer(g.viewer)), replicate.ErrNoViewer)
	assert.ErrorIs(t, fail(recording.TapReplica(g.client.Replica)), replicate.ErrConfig)
	assert.ErrorIs(t, g.client.Apply([]byte{2}), replicate.ErrConfig)
	assert.ErrorIs(t, player.SetSpeed(-1), replicate.ErrConfig)
	player.Close()
	assert.ErrorIs(t, player.Seek(1), replicate.ErrConfig)
}
