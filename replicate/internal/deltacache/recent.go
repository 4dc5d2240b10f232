package deltacache

import (
	"github.com/earshot-go/earshot/internal/simd"
	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/motion"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// recentTicks is how far back recent states are kept.
const recentTicks = 32

const block = simd.MotionBlock

// page holds the recent smooth lanes of a block of one kind's history slots.
type page struct {
	kind uint8
	used schema.Tick // the last tick in which one of them changed
	// runs has, for each slot that changed in that tick, for how many ticks it has been
	// steady, and in the high half, for how many its other public lanes have not changed.
	runs   [block]uint32
	codes  []uint32           // by tick in a ring, then by lane, then by slot
	others []uint32           // by slot: those other lanes' words
	since  [block]schema.Tick // from which they have been so
}

// recentKind is one kind's part of the recent states.
type recentKind struct {
	packer         *motion.Packer
	smooth, others []uint32 // words of a state
	fits           bool     // the kernel can pack it
	pages          []int32  // by block of slots: its place among all pages, from 1, or 0
}

// recent keeps the recent states of movers a second time, lane by lane, so that a
// vector kernel can code many entities at once. It is kept up only while it is in use.
type recent struct {
	kinds  []recentKind
	pages  []*page
	places []uint32    // by index: where in a column it is, or 0, where columns hold zero
	from   schema.Tick // since which every tick is recorded
	last   schema.Tick
}

func newRecent(packers []*motion.Packer) (c recent) {
	for _, p := range packers {
		smooth, others, fits := p.Words()
		c.kinds = append(c.kinds, recentKind{packer: p, smooth: smooth, others: others, fits: fits})
	}
	return c
}

// record takes in the last tick.
func (c *recent) record(w *world.World) {
	now := w.Tick()
	if c.last != now-1 {
		c.from = now
	}
	c.last = now
	c.places = sliceutil.Resized(c.places, w.Slots())
	clear(c.places)
	for _, index := range w.Changed() {
		e := w.Entity(index)
		k, slot := &c.kinds[e.Kind()], e.Slot()
		if slot == 0 || !k.fits || e.Changed() != now {
			continue
		}
		number := c.pageFor(k, e.Kind(), slot/block)
		c.places[index] = 1 + number*block + slot%block
		c.pages[number].record(k, slot%block, w.Table(e.Kind()).Current(e), e.Steady(), now)
	}
}

func (c *recent) pageFor(k *recentKind, kind uint8, number uint32) uint32 {
	if int(number) >= len(k.pages) {
		k.pages = append(k.pages, make([]int32, int(number)+1-len(k.pages))...)
	}
	if k.pages[number] == 0 {
		c.pages = append(c.pages, &page{kind: kind, codes: make([]uint32, recentTicks*len(k.smooth)*block), others: make([]uint32, block*len(k.others))})
		k.pages[number] = int32(len(c.pages))
	}
	return uint32(k.pages[number] - 1)
}

func (p *page) record(k *recentKind, slot uint32, state []uint32, steady, now schema.Tick) {
	if p.used != now {
		p.used, p.runs = now, [block]uint32{}
	}
	codes := p.at(k, now)[slot:]
	for lane, word := range k.smooth {
		codes[lane*block] = state[word]
	}
	others := p.others[int(slot)*len(k.others):]
	for i, word := range k.others {
		if others[i] != state[word] {
			others[i], p.since[slot] = state[word], now
		}
	}
	// Its first steady tick may be its birth, when it had no slot and was not recorded.
	p.runs[slot] = uint32(max(steady, 2)-2) | uint32(min(now-p.since[slot], recentTicks))<<16
}

func (p *page) at(k *recentKind, tick schema.Tick) []uint32 {
	size := len(k.smooth) * block
	return p.codes[int(tick%recentTicks)*size:][:size]
}

// reach reports whether baselines of these ages are all recorded.
func (c *recent) reach(ages Ages, now schema.Tick) bool {
	return c.last == now && ages&isTwo != 0 && max(ages.age(1), ages.age(2)) < min(recentTicks, now-c.from)
}

// pack returns a column by place, in the memory of another.
func (c *recent) pack(column []uint64, p *Packer, lanes *[]simd.MotionLane) []uint64 {
	column = sliceutil.Resized(column, 1+len(c.pages)*block)
	column[0] = 0
	var m simd.Motion
	prepared := -1
	for i, page := range c.pages {
		if page.used != c.last {
			continue
		}
		k := &c.kinds[page.kind]
		if prepared != int(page.kind) {
			*lanes, m = k.packer.ForBlocks(*lanes, &p.weights)
			m.LowRun, m.HighRun, prepared = int32(p.c), int32(p.a), int(page.kind)
		}
		states := simd.MotionStates{page.at(k, c.last), page.at(k, c.last-p.a), page.at(k, c.last-p.b), page.at(k, c.last-p.c)}
		simd.PackMotion((*[block]uint64)(column[1+i*block:]), &page.runs, &states, *lanes, &m)
	}
	return column
}
