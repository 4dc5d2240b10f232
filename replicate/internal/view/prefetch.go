package view

import "github.com/earshot-go/earshot/replicate/internal/codec"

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

// prefetchOthers reads what Collect will need of some entries that are not steady, and
// marks those that are still idle as skipped.
func (c *collector) prefetchOthers(found []codec.Packed, places []uint32) (sum uint64) {
	w, entries, records := c.world, c.ledger.entries, c.ledger.records
	for _, i := range places {
		n := &entries[i]
		idle, dirty := uint32(n.path), w.Entity(n.index).Dirty()
		r := &records[n.record&(idle-1)] // an idle entry's is not worth reading
		sum += uint64(r.Sent) + uint64(r.wait)
		if dirty > c.last {
			idle = 0
		}
		found[i] = codec.Skip * codec.Packed(idle)
	}
	return sum
}

// prefetchAllRecords suits a view that is over its budget, and so has few on a fast path.
func (l *ledger) prefetchAllRecords() (sum uint64) {
	for i := 0; i < len(l.records); i++ {
		sum += uint64(l.records[i].since)
	}
	return sum
}
