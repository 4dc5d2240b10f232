package replicate

import (
	"sync"

	"github.com/earshot-go/earshot/aggregate"
	"github.com/earshot-go/earshot/priority"
	"github.com/earshot-go/earshot/wire"
)

// bench is the workspace for building one packet. There is one for each
// goroutine at work, so it may hold things sized by the world.
type bench struct {
	marks []uint8 // by entity: why it is in the view being built; zero between uses
	ids   []uint32
	links []link
	added []entry

	updates []update    // in order of key
	spent   []uint32    // places in the entries
	own     int         // the followed entity's place in updates, or -1
	synced  bool        // the client has the followed entity's present state
	arena   wire.Writer // bodies too long to hold in an update
	out     wire.Writer
	memory  []byte // the arena's

	run    [maxRun]memo
	usage  usage
	warmth uint64 // keeps the reads in warm.go from being dropped

	ranker    priority.Ranker
	scores    []float32
	distances []float32
	costs     []uint32
	chosen    []uint32

	tree      *aggregate.Tree
	points    []aggregate.Point
	summaries []aggregate.Summary
	coded     []summary
}

// benchPool is a free list. Unlike a sync.Pool it never lets a bench go, so a
// steady tick allocates nothing.
type benchPool struct {
	mu   sync.Mutex
	free []*bench
}

func (p *benchPool) get() *bench {
	p.mu.Lock()
	defer p.mu.Unlock()
	n := len(p.free)
	if n == 0 {
		return new(bench)
	}
	b := p.free[n-1]
	p.free = p.free[:n-1]
	return b
}

func (p *benchPool) put(b *bench) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, b)
}
