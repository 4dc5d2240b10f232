package view

import (
	"github.com/earshot-go/earshot/internal/sliceutil"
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
