package replicate

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// crew is what Server.Serve keeps between ticks.
type crew struct {
	order   []placedViewer // neighbours together, so that what they share stays in cache; empty when out of date
	sending []*Viewer
	next    atomic.Int32
	batch   int
	done    sync.WaitGroup
	work    func()
}

type placedViewer struct {
	cell   uint64
	viewer *Viewer
}

// usualPacket is the most bytes reserved for a viewer's packet before it needs them.
const usualPacket = 1500

// reorderEvery is how many ticks pass between sortings of the viewers.
const reorderEvery = 16

// Serve builds this tick's packet for every viewer on the given number of
// goroutines, this one included, or with zero one for each processor. It then
// calls send on this goroutine, in the order the viewers were added, for each that
// has a packet. The bytes are those of [Viewer.AppendPacket] however many workers
// there are, and are valid until the next Serve.
func (s *Server) Serve(workers int, send func(viewer *Viewer, packet []byte)) {
	c := &s.crew
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	workers = max(1, min(workers, len(s.viewers)))
	if len(c.order) == 0 || s.tick%reorderEvery == 0 {
		s.orderViewers()
	}
	if c.work == nil {
		c.work = s.work
	}
	c.batch = max(1, len(c.order)/(16*workers))
	c.next.Store(0)
	c.done.Add(workers)
	for range workers - 1 {
		go c.work()
	}
	s.work()
	c.done.Wait()

	c.sending = append(c.sending[:0], s.viewers...) // send may close viewers
	for _, v := range c.sending {
		if len(v.packet) > 0 {
			send(v, v.packet)
		}
	}
}

func (s *Server) orderViewers() {
	c := &s.crew
	c.order = c.order[:0]
	for _, v := range s.viewers {
		c.order = append(c.order, placedViewer{s.grid.Quantizer().Key(v.eye.X, v.eye.Z), v})
	}
	slices.SortFunc(c.order, func(a, b placedViewer) int { return cmp.Compare(a.cell, b.cell) })
}

func (s *Server) work() {
	c := &s.crew
	defer c.done.Done()
	b := s.benches.get()
	for {
		from := int(c.next.Add(int32(c.batch))) - c.batch
		if from >= len(c.order) {
			break
		}
		for _, placed := range c.order[from:min(from+c.batch, len(c.order))] {
			v := placed.viewer
			v.packet = v.serve(slices.Grow(v.packet[:0], min(s.cfg.PacketLimit, usualPacket)), b)
		}
	}
	s.benches.put(b)
}
