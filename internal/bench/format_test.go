//go:build !released

package bench

import (
	"sync"

	"github.com/earshot-go/earshot/replicate"
)

// formats are the packet formats that the library under test can write.
var formats = []int{1, 2}

func inFormat(cfg replicate.Config, format int) replicate.Config {
	cfg.Format = format
	return cfg
}

// newSetAll returns a function that sets every entity, on so many goroutines.
func newSetAll(s *liveServer, workers int) func() {
	if workers == 1 {
		return s.setAll
	}
	var done sync.WaitGroup
	var shares []func()
	for i := range workers {
		by, from, to := s.server.NewSetter(), i*len(s.keys)/workers, (i+1)*len(s.keys)/workers
		shares = append(shares, func() {
			defer done.Done()
			for j := from; j < to; j++ {
				check(s.bodies.SetWith(by, s.keys[j], s.world.states[j]))
			}
		})
	}
	return func() {
		done.Add(workers)
		for _, share := range shares[1:] {
			go share()
		}
		shares[0]()
		done.Wait()
	}
}
