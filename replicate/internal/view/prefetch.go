package view

import (
	"github.com/earshot-go/earshot/internal/sliceutil"
	"github.com/earshot-go/earshot/replicate/internal/batch"
	"github.com/earshot-go/earshot/replicate/internal/schema"
	"github.com/earshot-go/earshot/replicate/internal/world"
)

// A viewer's memory has left the cache by its next tick, and Go has no prefetch.
// But reads in a tight loop wait for memory side by side, where the same reads
// amid other work would wait one after another. Each function returns a sum that
// the caller must store.

// prefetchEntries reads one entry in each cache line.
func (l *ledger) prefetchEntries() (sum uint64) {
	for i := 0; i < len(l.entries); i += 4 {
		sum += uint64(l.entries[i].index)
	}
	return sum
}

// prefetchRecords reads what Collect will need of the entries on the full path.
func (l *ledger) prefetchRecords(w *world.World, buf *[]uint32) (sum uint64) {
	full, count := sliceutil.Resized(*buf, len(l.entries)), 0
	for i := range l.entries {
		full[count] = uint32(i)
		count += int((uint32(l.entries[i].path) - 1) >> 31) // 1 for pathFull, without a branch
	}
	for _, i := range full[:count] {
		n := &l.entries[i]
		r := &l.records[n.record]
		sum += uint64(r.Sent) + uint64(r.wait) + uint64(w.Entity(n.index).Changed())
	}
	*buf = full
	return sum
}

// prefetchAllRecords suits a view that is over its budget, and so has few on a fast path.
func (l *ledger) prefetchAllRecords() (sum uint64) {
	for i := 0; i < len(l.records); i++ {
		sum += uint64(l.records[i].since)
	}
	return sum
}

// prefetchStates reads the first baseline of some deferred updates.
func (c *collector) prefetchStates(places []uint32) (sum uint64) {
	now := c.world.Tick()
	for _, i := range places {
		u := &c.batch.Updates[i]
		t, e := c.world.Table(u.Kind), c.world.Entity(c.ledger.entries[u.Entry].index)
		if age := now - schema.Tick(u.Body); u.Form == batch.Deferred && age < c.history && t.Width > 0 {
			sum += uint64(t.Ago(e, age)[0])
		}
	}
	return sum
}
