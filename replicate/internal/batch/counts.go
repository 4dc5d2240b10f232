package batch

import "github.com/earshot-go/earshot/replicate/internal/codec"

// Counts describes a view's part of its stream. Nothing is decided by them.
type Counts struct {
	InView      int
	Waiting     int // entities whose news did not fit this tick
	LongestWait uint64
	Kinds       []KindCounts
}

// KindCounts is the part that one kind takes.
type KindCounts struct {
	Bits        uint64
	Updates     uint64
	Waiting     int
	LongestWait uint64
}

// BeginTick forgets who waited in the last.
func (c *Counts) BeginTick() {
	if c.Waiting == 0 {
		return
	}
	c.Waiting = 0
	for i := range c.Kinds {
		c.Kinds[i].Waiting = 0
	}
}

// Sent counts an update of the given size.
func (c *Counts) Sent(u *Update, size codec.Bits) {
	k := &c.Kinds[u.Kind]
	k.Updates += uint64(u.Count)
	k.Bits += uint64(size)
}

// Postponed counts one that has now waited so many ticks.
func (c *Counts) Postponed(u *Update, wait uint32) {
	c.Waiting++
	c.LongestWait = max(c.LongestWait, uint64(wait))
	if u.Form != Departure {
		k := &c.Kinds[u.Kind]
		k.Waiting++
		k.LongestWait = max(k.LongestWait, uint64(wait))
	}
}
