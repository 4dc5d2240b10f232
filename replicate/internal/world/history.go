package world

import (
	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// noSlot is the slot of an entity that has not changed within the history.
const noSlot = 0

// history keeps recent states by tick, for just the entities that have changed
// lately. Each of those has a slot, so that neighbours' states of one tick lie side
// by side.
type history struct {
	states slab // a row for each slot, and a ring of layers, one for each tick
	head   int  // the layer of the last tick
	// owners gives, by slot, the index of its entity: 0 if it is free or a corpse's.
	owners []uint32
	used   []int32 // by page: its slots that are not free
	free   sliceutil.FreeList[uint32]
	cursor int // the slot last swept
}

func newHistory(width, depth int) history {
	return history{states: newSlab(width, depth), owners: []uint32{noSlot: 0}}
}

func (h *history) depth() schema.Tick { return schema.Tick(h.states.layers) }

// layer returns that of so many ticks ago, fewer than the depth.
func (h *history) layer(ago schema.Tick) int {
	i := h.head - int(ago)
	if i < 0 {
		i += h.states.layers
	}
	return i
}

// admit returns a slot that has had the same state all along.
func (h *history) admit(owner uint32, state []uint32) uint32 {
	slot, ok := h.free.Take()
	if !ok {
		for slot == noSlot {
			slot = h.states.addRow()
		}
		h.owners = append(h.owners, 0)
		h.used = append(h.used, make([]int32, len(h.states.pages)-len(h.used))...)
	}
	h.states.fill(slot, state)
	h.owners[slot] = owner
	h.used[slot>>h.states.shift]++
	return slot
}

func (h *history) release(slot uint32) {
	h.owners[slot] = 0
	h.used[slot>>h.states.shift]--
	h.free.Put(slot)
}

// advance begins a tick, in which nothing has changed so far.
func (h *history) advance() {
	last := h.head
	h.head = (h.head + 1) % h.states.layers
	for i, page := range h.states.pages {
		if h.used[i] > 0 {
			copy(h.states.layer(page, h.head), h.states.layer(page, last))
		}
	}
}

// sweepShare returns how many slots to look at in a tick, to see all within the depth.
func (h *history) sweepShare() int { return len(h.owners)/h.states.layers + 1 }

// sweep returns the owner of the next slot.
func (h *history) sweep() uint32 {
	h.cursor++
	if h.cursor >= len(h.owners) {
		h.cursor = 0
	}
	return h.owners[h.cursor]
}

// deepen adds layers before the oldest, which repeat it until their turn comes.
func (h *history) deepen(depth int) {
	if more := depth - h.states.layers; more > 0 {
		h.states.insertLayers(h.head+1, more, h.layer(h.depth()-1))
	}
}
