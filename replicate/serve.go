package replicate

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/earshot-go/earshot/replicate/internal/view"
)

// workerPool is what Server.Serve keeps between ticks.
type workerPool struct {
	order   []placedViewer // neighbours together, so that what they share stays in cache; empty when out of date
	sending []*Viewer
	next    atomic.Int32
	batch   int
	done    sync.WaitGroup
	work    func()
}

// reorder must follow any change to the list of viewers.
func (p *workerPool) reorder() { p.order = p.order[:0] }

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
// calls send on this goroutine, in the order the viewers were added, for each
// packet. The bytes are those of [Viewer.AppendPacket] and [Viewer.AppendFurther] however
// many workers there are, and are valid until the next Serve.
func (s *Server) Serve(workers int, send func(viewer *Viewer, packet []byte)) {
	p := &s.workers
	if workers <= 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	workers = max(1, min(workers, len(s.viewers)))
	if len(p.order) == 0 || s.world.Tick()%reorderEvery == 0 {
		s.orderViewers()
	}
	if p.work == nil {
		p.work = s.work
	}
	p.batch = max(1, len(p.order)/(16*workers))
	p.next.Store(0)
	p.done.Add(workers)
	for range workers - 1 {
		go p.work()
	}
	s.work()
	p.done.Wait()

	p.sending = append(p.sending[:0], s.viewers...) // send may close viewers
	for _, v := range p.sending {
		for i := 1; i < len(v.ends); i++ {
			send(v, v.packets[v.ends[i-1]:v.ends[i]:v.ends[i]])
		}
	}
}

func (s *Server) orderViewers() {
	p := &s.workers
	p.order = p.order[:0]
	for _, v := range s.viewers {
		eye, _ := v.sender.View.Interest.Eye()
		p.order = append(p.order, placedViewer{s.world.Cell(eye), v})
	}
	slices.SortFunc(p.order, func(a, b placedViewer) int { return cmp.Compare(a.cell, b.cell) })
}

func (s *Server) work() {
	p := &s.workers
	defer p.done.Done()
	scratch := s.shared.Views.Acquire()
	defer s.shared.Views.Release(scratch)
	for {
		from := int(p.next.Add(int32(p.batch))) - p.batch
		if from >= len(p.order) {
			break
		}
		for _, placed := range p.order[from:min(from+p.batch, len(p.order))] {
			placed.viewer.build(scratch)
		}
	}
}

// build leaves the tick's packets in v.packets.
func (v *Viewer) build(scratch *view.Scratch) {
	v.packets = v.sender.Append(slices.Grow(v.packets[:0], min(v.server.cfg.PacketLimit, usualPacket)), scratch)
	for v.ends = append(v.ends[:0], 0); len(v.packets) > v.ends[len(v.ends)-1]; v.packets = v.sender.AppendFurther(v.packets) {
		v.ends = append(v.ends, len(v.packets))
	}
}
