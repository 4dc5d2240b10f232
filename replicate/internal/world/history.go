package world

import (
	"slices"

	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/schema"
)

// noSlot is the slot of an entity that has not changed within the history.
const noSlot = 0

// history keeps recent states by tick, for just the entities that have changed
// lately. Each of those has a slot, which is its place in every frame, so that
// neighbours' states of one tick lie side by side.
type history struct {
	width  int
	frames [][]uint32 // a ring, one for each tick; each has a state for every slot
	head   int        // the frame of the last tick
	// owners gives, by slot, the index of its entity: 0 if it is free or a corpse's.
	owners []uint32
	free   sliceutil.FreeList[uint32]
	used   int
	cursor int // the slot last swept
}

func newHistory(width, depth int) history {
	h := history{width: width, frames: make([][]uint32, depth)}
	h.admit(0, make([]uint32, width)) // noSlot
	return h
}

func (h *history) depth() schema.Tick { return schema.Tick(len(h.frames)) }

// frame returns the states of so many ticks ago, fewer than the depth.
func (h *history) frame(ago schema.Tick) []uint32 {
	i := h.head - int(ago)
	if i < 0 {
		i += len(h.frames)
	}
	return h.frames[i]
}

// admit returns a slot that has had the same state all along.
func (h *history) admit(owner uint32, state []uint32) uint32 {
	h.used++
	slot, ok := h.free.Take()
	if !ok {
		for i := range h.frames {
			h.frames[i] = append(h.frames[i], state...)
		}
		h.owners = append(h.owners, owner)
		return uint32(len(h.owners) - 1)
	}
	for _, frame := range h.frames {
		copy(frame[int(slot)*h.width:], state)
	}
	h.owners[slot] = owner
	return slot
}

func (h *history) release(slot uint32) {
	h.owners[slot] = 0
	h.free.Put(slot)
	h.used--
}

// advance begins a frame, in which nothing has changed so far.
func (h *history) advance() {
	last := h.frames[h.head]
	h.head = (h.head + 1) % len(h.frames)
	if h.used > 1 {
		copy(h.frames[h.head], last)
	}
}

// sweepShare returns how many slots to look at in a tick, to see all within the depth.
func (h *history) sweepShare() int { return len(h.owners)/len(h.frames) + 1 }

// sweep returns the owner of the next slot.
func (h *history) sweep() uint32 {
	h.cursor++
	if h.cursor >= len(h.owners) {
		h.cursor = 0
	}
	return h.owners[h.cursor]
}

// deepen adds frames before the oldest, which repeat it until their turn comes.
func (h *history) deepen(depth int) {
	oldest := h.frame(h.depth() - 1)
	for len(h.frames) < depth {
		h.frames = slices.Insert(h.frames, h.head+1, slices.Clone(oldest))
	}
}
