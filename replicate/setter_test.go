package replicate_test

import (
	"math"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/earshot-go/earshot/replicate"
)

// playInParallel returns every packet of a game whose entities are set, and whose viewers
// are served, on so many goroutines.
func playInParallel(t *testing.T, workers int) (packets [][]byte) {
	w := newWorld(t, replicate.Config{Format: 2})
	keys, setters := make([]replicate.Key, 300), make([]*replicate.Setter, workers)
	for i := range keys {
		keys[i] = w.unit(unit{})
	}
	for i := range setters {
		setters[i] = w.server.NewSetter()
	}
	replicas := map[*replicate.Viewer]*replicate.Replica{}
	for i := range 6 {
		c := w.direct()
		w.ok(c.Follow(keys[i]))
		replicas[c.Viewer] = c.replica
	}
	for tick := range 40 {
		var done sync.WaitGroup
		for first, by := range setters {
			done.Go(func() {
				for i := first; i < len(keys); i += workers {
					sin, cos := math.Sincos(float64(i+tick*(i%5)) / 10)
					assert.NoError(t, w.units.SetWith(by, keys[i], unit{X: float32(9 * cos), Z: float32(9 * sin)}))
				}
			})
		}
		done.Wait()
		w.server.Tick(time.Duration(tick+1) * w.interval)
		w.server.Serve(workers, func(v *replicate.Viewer, packet []byte) {
			packets = append(packets, append([]byte(nil), packet...))
			w.ok(replicas[v].Apply(packet))
			w.ok(v.Receive(replicas[v].AppendAck(nil)))
		})
	}
	for _, replica := range replicas {
		require.Equal(t, len(keys), replica.Len())
	}
	return packets
}

func TestGoroutinesThatSetAndServeChangeNoByte(t *testing.T) {
	require.Equal(t, playInParallel(t, 1), playInParallel(t, 3))
}
