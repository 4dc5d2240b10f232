package congestion_test

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/clientutils"
	"github.com/earshot-go/earshot/internal/bottleneck"
	"github.com/earshot-go/earshot/replicate"
)

var (
	full   = flag.Bool("full", false, "try every tick rate, bandwidth and round trip, not only a few")
	format = flag.Int("format", 1, "of the packets")
	seed   = flag.Uint64("seed", 1, "of the simulated runs")
)

const ms, sec = time.Millisecond, time.Second

// path is a bottleneck behind a 64 KB queue, and the server's tick rate.
type path struct {
	tickRate float64
	bits     int
	trip     time.Duration
}

func (p path) String() string { return fmt.Sprintf("%vHz,%dk,%v", p.tickRate, p.bits/1000, p.trip) }

func (p path) config() bottleneck.Config {
	link := clientutils.LinkConfig{Latency: p.trip / 2, BitsPerSecond: p.bits, QueueBytes: 64 << 10}
	return bottleneck.Config{TickRate: p.tickRate, Link: link, Seed: *seed}
}

// usable returns the bits a second that the link and the packet limit allow.
func (p path) usable() float64 { return min(float64(p.bits), p.tickRate*1200*8) }

// bound returns how long packets may queue.
func (p path) bound() time.Duration {
	if p.bits < 128_000 {
		return 200 * ms
	}
	return 100 * ms
}

func eachPath(t *testing.T, test func(*testing.T, path)) {
	paths := []path{{30, 32_000, 300 * ms}, {30, 256_000, 20 * ms}, {30, 512_000, 300 * ms}, {60, 128_000, 300 * ms}, {128, 64_000, 20 * ms}}
	if *full {
		paths = nil
		for _, tickRate := range []float64{30, 60, 128} {
			for bits := 32_000; bits <= 512_000; bits *= 2 {
				for _, trip := range []time.Duration{20 * ms, 100 * ms, 200 * ms, 300 * ms} {
					paths = append(paths, path{tickRate, bits, trip})
				}
			}
		}
	}
	for _, p := range paths {
		t.Run(p.String(), func(t *testing.T) {
			t.Parallel()
			test(t, p)
		})
	}
}

type client = bottleneck.Client

// run is a rig whose errors fail a test.
type run struct {
	*bottleneck.Rig
	t *testing.T
}

func start(t *testing.T, cfg bottleneck.Config) run {
	rig, err := bottleneck.New(cfg)
	require.NoError(t, err)
	return run{rig, t}
}

func (r run) join(cfg replicate.ViewerConfig) *client {
	cfg.Format = *format
	c, err := r.Join(cfg)
	require.NoError(r.t, err)
	return c
}

func (r run) play(d time.Duration) *bottleneck.Span {
	span, err := r.Play(d)
	require.NoError(r.t, err)
	return span
}

func (r run) setRate(p path, bits int) {
	p.bits = bits
	require.NoError(r.t, r.SetLink(p.config().Link))
}
