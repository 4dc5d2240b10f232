package view

import (
	"sync"
	"sync/atomic"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/batch"
	"github.com/earshot-go/earshot/replicate/internal/codec"
	"github.com/earshot-go/earshot/replicate/internal/deltacache"
	"github.com/earshot-go/earshot/replicate/internal/interest"
	"github.com/earshot-go/earshot/wire"
)

// Scratch is the workspace for building one packet. There is one for each
// goroutine at work, so it may hold things sized by the world.
type Scratch struct {
	Batch batch.Batch

	marks       interest.Marks
	added       []entry
	differences []codec.Packed // by entry
	usage       deltacache.Usage
	packers     deltacache.Packers
	wanted      []deltacache.Wanted
	side        wire.Writer // the collections of the update being encoded
	ranking     batch.Ranking
	distances   []float32 // by update
	runs        bool      // the batch was collected on the steady path, where no entry waits
	deferred    bool      // some of its updates have no bodies yet
	scored      bool      // the ranking has their scores
	loss        float64   // that it was collected for
	stuck       bool      // a departure in it has been tried maxTries times
	spent       []uint32  // places of the entries that the client can no longer hold
	crowd       interest.CrowdScratch

	indices    []uint32
	prefetched uint64 // keeps the reads that prefetch from being dropped
}

type scratchPool struct {
	mu    sync.Mutex
	free  sliceutil.FreeList[*Scratch]
	usage deltacache.Usage // what released scratches have asked of the delta cache
	taken atomic.Int32
}

// Acquire returns a scratch for the calling goroutine alone.
func (s *Shared) Acquire() *Scratch {
	p := &s.scratches
	p.mu.Lock()
	defer p.mu.Unlock()
	p.taken.Add(1)
	if scratch, ok := p.free.Take(); ok {
		return scratch
	}
	return new(Scratch)
}

// Release takes back a scratch whose last packet was finished.
func (s *Shared) Release(scratch *Scratch) {
	p := &s.scratches
	p.mu.Lock()
	defer p.mu.Unlock()
	p.usage.Take(&scratch.usage)
	p.free.Put(scratch)
	p.taken.Add(-1)
}

// Busy reports whether any packet is being built.
func (s *Shared) Busy() bool { return s.scratches.taken.Load() != 0 }
