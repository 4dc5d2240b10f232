package recording_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
	"github.com/earshot-go/earshot/replicate/recording"
)

var errFull = errors.New("no space left on device")

// disk is a writer of limited size, which waits while it is held.
type disk struct {
	data []byte
	size int
	held chan struct{}
}

func newDisk(size int) *disk { return &disk{size: size, held: make(chan struct{}, 1)} }

func (d *disk) hold()    { d.held <- struct{}{} }
func (d *disk) release() { <-d.held }

func (d *disk) Write(p []byte) (int, error) {
	d.hold()
	defer d.release()
	n := min(len(p), d.size-len(d.data))
	if d.data = append(d.data, p[:n]...); n < len(p) {
		return n, errFull
	}
	return n, nil
}

func drain(r *recording.Recorder) {
	for r.Stats().Queued > 0 {
		time.Sleep(50 * time.Microsecond)
	}
}

func TestASlowWriterLeavesAMarkedGap(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		const queue = 2000
		g, file := newGame(t, setup{format: format, link: lossy, further: true}), newDisk(1<<30)
		r := must(must(recording.TapViewer(g.viewer)).Record(file, recording.Config{Queue: queue}))
		keepUp := func(ticks int) {
			for range ticks {
				g.run(1)
				drain(r)
			}
		}
		keepUp(30)
		file.hold()
		g.run(100) // which would never return if the tick waited
		assert.InDelta(t, queue, r.Stats().Queued, 400)
		file.release()
		drain(r)
		keepUp(30)
		before := r.Stats().Gaps
		file.hold()
		g.run(80)
		r.Stop() // in a gap, and without waiting
		file.release()
		require.NoError(t, r.Wait())
		assert.Equal(t, before+1, r.Stats().Gaps)

		player, c := g.play(t, file.data)
		seeker, sought := g.play(t, file.data)
		var missing, present int
		for !player.Done() {
			require.NoError(t, seeker.Seek(player.Tick()))
			require.Equal(t, g.held(c.Replica), g.held(sought.Replica))
			require.Equal(t, player.InGap(), seeker.InGap())
			if player.InGap() {
				missing++
			} else {
				present++
				require.Equal(t, g.heldAt(player.Tick()), g.held(c.Replica), "tick %d", player.Tick())
			}
			require.NoError(t, player.Advance(interval))
		}
		assert.Greater(t, missing, 50)
		assert.Greater(t, present, 60)
		assert.Greater(t, player.Tick(), uint64(230))
		assert.Empty(t, only(c.told, "leave disconnected"))
		table := must(must(open(file.data)).Bits(0, 1000))
		assert.InDelta(t, present, int(table.Duration/interval), 3, "the table's time leaves out the gaps")
	})
}

func TestAFullDiskIsAnErrorAndWhatWasWrittenPlays(t *testing.T) {
	g, file := newGame(t, setup{format: 2, link: lossy}), newDisk(10_000)
	tap := must(recording.TapViewer(g.viewer))
	r, other := must(tap.Record(file, recording.Config{})), record(t, tap)
	g.run(200)
	require.ErrorIs(t, r.Wait(), errFull, "without a call of Stop")
	assert.ErrorContains(t, r.Err(), "after 10000 bytes")
	g.run(20)
	assert.Zero(t, r.Stats().Queued)
	r.Stop()

	assert.True(t, must(open(file.data)).Cut())
	assert.Greater(t, g.replays(file.data).Tick(), uint64(30))
	assert.Greater(t, g.replays(other()).Tick(), uint64(210))
}

type shortWriter struct{}

func (shortWriter) Write(p []byte) (int, error) { return len(p) - 1, nil }

func TestAShortWriteIsAnError(t *testing.T) {
	g := newGame(t, setup{format: 1})
	r := must(must(recording.TapViewer(g.viewer)).Record(shortWriter{}, recording.Config{}))
	g.run(3)
	assert.ErrorIs(t, r.Wait(), io.ErrShortWrite)
}

func TestABufferKeepsTheLastSeconds(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		g := newGame(t, setup{format: format, link: lossy, further: true})
		buffer := must(must(recording.TapReplica(g.client.Replica)).Keep(2 * time.Second))
		g.run(50)
		for range 5 {
			g.run(23)
			clip := must(buffer.Clip())
			first, last := clip.Ticks()
			assert.Equal(t, g.client.Tick(), last)
			assert.InDelta(t, 62, last-first, 22)
			var file bytes.Buffer
			must(clip.WriteTo(&file))
			g.replays(file.Bytes())
		}

		var clip *recording.Recording
		var number int
		g.check(g.hits.On(g.client.Replica, func(h hit) { clip, number = must(buffer.Clip()), h.Number }))
		for clip == nil {
			g.run(1)
		}
		cam, saw := g.newClient(t), 0
		g.check(g.hits.On(cam.Replica, func(h hit) { saw = h.Number }))
		require.NoError(t, must(recording.NewPlayer(clip, cam.Replica, recording.PlayerConfig{})).Advance(time.Minute))
		assert.Equal(t, number, saw, "a clip made by a handler has its event")
	})
}

func heap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemoryDoesNotGrowWithLength(t *testing.T) {
	if testing.Short() {
		t.Skip("it plays minutes of a game")
	}
	const warm, more, slack = 600, 2600, 100_000
	name := filepath.Join(t.TempDir(), "long.esr")
	tapsShare := func(ticks int) int64 {
		g, file := newGame(t, setup{format: 2, link: lossy, further: true, noChecks: true}), must(os.Create(name))
		tap := must(recording.TapViewer(g.viewer))
		r := must(tap.Record(file, recording.Config{}))
		must(tap.Keep(time.Second))
		must(tap.Measure())
		for range ticks / 20 {
			g.run(20)
			drain(r)
		}
		with := heap()
		tap.Close()
		g.check(r.Wait(), file.Close())
		defer runtime.KeepAlive(g)
		return with - heap()
	}
	before := tapsShare(warm)
	assert.Greater(t, before, int64(slack), "the tap is what is measured")
	assert.Less(t, tapsShare(warm+more)-before, int64(slack), "recording")

	file := must(os.ReadFile(name))
	require.Greater(t, len(file), 3*slack)
	player := must(recording.NewPlayer(must(open(file)), must(replicate.NewReplica(newRules(2).schema, replicate.ReplicaConfig{})), recording.PlayerConfig{}))
	require.NoError(t, player.Advance(warm*interval))
	before = heap()
	require.NoError(t, player.Advance(more*interval))
	assert.Less(t, heap()-before, int64(slack), "playing")
	runtime.KeepAlive(player)

	probe := &heapProbe{Reader: bytes.NewReader(file)}
	whole := must(recording.Open(probe, int64(len(file))))
	probe.on = true
	must(whole.Bits(0, warm+more))
	require.Greater(t, len(probe.heaps), 5)
	assert.Less(t, probe.heaps[len(probe.heaps)-1]-probe.heaps[2], int64(slack), "counting")
}

// heapProbe notes the heap's size as a file is read.
type heapProbe struct {
	*bytes.Reader
	on    bool
	heaps []int64
}

func (p *heapProbe) ReadAt(dst []byte, offset int64) (int, error) {
	if p.on && offset%(1<<16) == 0 {
		p.heaps = append(p.heaps, heap())
	}
	return p.Reader.ReadAt(dst, offset)
}

func TestATapAllocatesNothingInSteadyState(t *testing.T) {
	bothFormats(t, func(t *testing.T, format int) {
		w := newMarch(t, format, 20)
		tap := must(recording.TapViewer(w.viewer))
		r := must(tap.Record(io.Discard, recording.Config{KeyframeEvery: time.Second}))
		defer r.Stop()
		must(tap.Keep(time.Second))
		must(tap.Measure())
		must(recording.TapWorld(w.server))
		second := func() {
			for range 30 {
				w.step()
				for r.Stats().Queued > 0 {
					runtime.Gosched()
				}
			}
		}
		for range 10 {
			second()
		}
		assert.Zero(t, testing.AllocsPerRun(5, second))
	})
}
