package view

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

// Counts returns the view's counts, for reading.
func (v *View) Counts() *Counts { return &v.counts }

func (c *Counts) beginTick() {
	if c.Waiting == 0 {
		return
	}
	c.Waiting = 0
	for i := range c.Kinds {
		c.Kinds[i].Waiting = 0
	}
}

func (c *Counts) sent(u *update, size codec.Bits) {
	k := &c.Kinds[u.kind]
	k.Updates += uint64(u.count)
	k.Bits += uint64(size)
}

func (c *Counts) postponed(u *update, wait uint32) {
	c.Waiting++
	c.LongestWait = max(c.LongestWait, uint64(wait))
	if u.form != formDeparture {
		k := &c.Kinds[u.kind]
		k.Waiting++
		k.LongestWait = max(k.LongestWait, uint64(wait))
	}
}
