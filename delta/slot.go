package delta

import (
	"fmt"
	"math"
)

// SlotKey names one occupant of a reusable slot, as index<<16 | generation.
// The zero key is an ordinary key: the first occupant of slot zero.
type SlotKey uint64

// NewSlotKey returns the key of a slot's occupant.
func NewSlotKey(index uint32, generation uint16) SlotKey {
	return SlotKey(index)<<16 | SlotKey(generation)
}

// Index returns the slot, which suits dense arrays.
func (k SlotKey) Index() uint32 { return uint32(k >> 16) }

// Generation returns the number of earlier occupants of the slot.
func (k SlotKey) Generation() uint16 { return uint16(k) }

// String returns the index and generation, as in "41:7".
func (k SlotKey) String() string { return fmt.Sprintf("%d:%d", uint64(k>>16), k.Generation()) }

// Reuse says which free slot an [Allocator] hands out next.
type Reuse uint8

const (
	// ReuseLatest takes the slot freed last, which is likeliest to be in cache.
	ReuseLatest Reuse = iota
	// ReuseOldest takes the slot freed first, which spreads the generations.
	ReuseOldest
)

// AllocatorConfig configures an [Allocator]. Zero fields mean defaults.
type AllocatorConfig struct {
	// Reuse defaults to [ReuseLatest].
	Reuse Reuse
	// MaxSlots bounds the indices, which stay below it. The default, and the
	// most that takes effect, is 2^31-1.
	MaxSlots int
}

// Allocator hands out dense [SlotKey] values. A freed key never becomes live
// again: a slot is retired after its 65,536th occupant, and still counts against
// MaxSlots. The zero value is ready to use, with the default configuration.
type Allocator struct {
	config     AllocatorConfig
	slots      []slot
	head, tail uint32 // the free list's ends, as index+1; head is zero if it is empty
	live       int
}

type slot struct {
	next       uint32 // the next free slot, as index+1
	generation uint16
	live       bool
}

// NewAllocator returns an empty allocator. It panics on a negative MaxSlots or an
// unknown Reuse.
func NewAllocator(config AllocatorConfig) *Allocator {
	if config.MaxSlots < 0 {
		panic("delta: NewAllocator: MaxSlots must not be negative")
	}
	if config.Reuse > ReuseOldest {
		panic("delta: NewAllocator: Reuse is unknown")
	}
	return &Allocator{config: config}
}

// Alloc returns a key never returned before, or false if every slot is live or
// retired.
func (a *Allocator) Alloc() (SlotKey, bool) {
	index := a.head - 1
	if a.head != 0 {
		a.head = a.slots[index].next
	} else {
		n := len(a.slots)
		if n == math.MaxInt32 || n > 0 && n == a.config.MaxSlots {
			return 0, false
		}
		index = uint32(n)
		a.slots = append(a.slots, slot{})
	}
	a.slots[index].live = true
	a.live++
	return NewSlotKey(index, a.slots[index].generation), true
}

// Free releases a key. It returns false, and does nothing, if the key is not live.
func (a *Allocator) Free(key SlotKey) bool {
	if !a.Live(key) {
		return false
	}
	s, link := &a.slots[key.Index()], key.Index()+1
	s.live, s.next = false, 0
	a.live--
	if s.generation == math.MaxUint16 {
		return true
	}
	s.generation++
	switch {
	case a.head == 0:
		a.head, a.tail = link, link
	case a.config.Reuse == ReuseOldest:
		a.slots[a.tail-1].next, a.tail = link, link
	default:
		s.next, a.head = a.head, link
	}
	return true
}

// Live reports whether key has been allocated and not freed.
func (a *Allocator) Live(key SlotKey) bool {
	index := uint64(key >> 16)
	return index < uint64(len(a.slots)) && a.slots[index].live && a.slots[index].generation == key.Generation()
}

// Key returns the key of a slot's present occupant, if it has one.
func (a *Allocator) Key(index uint32) (SlotKey, bool) {
	if uint(index) >= uint(len(a.slots)) || !a.slots[index].live {
		return 0, false
	}
	return NewSlotKey(index, a.slots[index].generation), true
}

// Len returns the number of live keys.
func (a *Allocator) Len() int { return a.live }

// IndexSpace returns one more than the highest index ever handed out: the length
// of an array that any key can index.
func (a *Allocator) IndexSpace() int { return len(a.slots) }

// Clear frees every live key, in ascending order, and keeps the index space.
func (a *Allocator) Clear() {
	for i, s := range a.slots {
		a.Free(NewSlotKey(uint32(i), s.generation))
	}
}
