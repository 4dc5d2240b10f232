package bench

import (
	"github.com/earshot-go/earshot/delta"
	"github.com/earshot-go/earshot/priority"
	"github.com/earshot-go/earshot/relevance"
)

// grid is what the sparse and the dense grid spell alike.
type grid interface {
	Rebuild(positions []relevance.Position)
	AppendWithin(dst []uint32, x, z, r float32) []uint32
	AppendWithinSquared(ids []uint32, squares []float32, x, z, r float32) ([]uint32, []float32)
}

type earshotViewer struct {
	view     relevance.View
	scores   priority.Sparse
	baseline *delta.Baseline[uint32]
	acks     [ackDelay]delta.Ack // on their way back
}

type earshotServer struct {
	w       *world
	depth   depth
	grid    grid
	eyes    *relevance.Grid // the viewers alone, to serve them in cell order
	viewers []earshotViewer
	ticks   int

	marks                     relevance.Marks
	ranker                    priority.Ranker
	near, entered, left, best []uint32
	rates                     []float32
	packet                    delta.Packet[uint32]
}

// Earshot tests points so cheaply that it does best with wider cells than plain.
var quantizer = relevance.NewQuantizer(0, 0, 2*cellSize)

func earshotTo(d depth) contender {
	return contender{"earshot", func(w *world) server { return newEarshotServer(w, d, relevance.NewGrid(quantizer)) }}
}

func newEarshotServer(w *world, d depth, g grid) *earshotServer {
	s := &earshotServer{
		w: w, depth: d, grid: g, eyes: relevance.NewGrid(relevance.NewQuantizer(0, 0, 2*radius)),
		viewers: make([]earshotViewer, w.viewers),
	}
	for i := range s.viewers {
		v := &s.viewers[i]
		if d == toRelevance {
			v.view.Grow(w.viewCapacity())
		} else {
			v.scores.Grow(w.viewCapacity())
		}
		if d >= toDelta {
			v.baseline = delta.New[uint32](delta.Config{History: history, Capacity: w.viewCapacity()})
		}
	}
	return s
}

func (s *earshotServer) tick(o *outcome) {
	s.grid.Rebuild(s.w.pos)
	s.eyes.Rebuild(s.w.pos[:len(s.viewers)])
	for _, id := range s.eyes.IDs() {
		s.serve(int(id), o)
	}
	s.ticks++
}

func (s *earshotServer) serve(id int, o *outcome) {
	v, eye := &s.viewers[id], s.w.pos[id]
	if s.depth == toRelevance {
		s.near = s.grid.AppendWithin(s.near[:0], eye.X, eye.Z, radius)
		s.entered, s.left = v.view.Update(s.entered[:0], s.left[:0], s.near, &s.marks)
		o.view(id, v.view.IDs(), s.entered, s.left)
		return
	}

	s.near, s.rates = s.grid.AppendWithinSquared(s.near[:0], s.rates[:0], eye.X, eye.Z, radius)
	s.entered, s.left = v.scores.Update(s.entered[:0], s.left[:0], s.near, &s.ranker)
	o.view(id, v.scores.IDs(), s.entered, s.left)
	rates := s.rates
	for i, square := range rates {
		rates[i] = rate(square)
	}
	v.scores.BumpAll(rates)
	s.best = v.scores.AppendTake(s.best[:0], chosen, &s.ranker)
	if o != nil {
		o.list(partChosen, id, s.best)
	}
	if s.depth == toPriority {
		return
	}

	ack, p := &v.acks[s.ticks%ackDelay], &s.packet
	if s.ticks >= ackDelay {
		if err := v.baseline.Acknowledge(*ack, 0); err != nil {
			panic(err)
		}
	}
	v.baseline.Update(s.entered, s.left)
	v.baseline.Plan(p)
	*ack = delta.Ack{Seq: p.Seq, Digest: p.Digest}
	if o != nil {
		o.plan(id, p.Entered, p.Left, p.Base, p.Digest)
	}
}
