package replicate

// A viewer's memory has left the cache by its next tick, and Go has no prefetch.
// But reads in a tight loop wait for memory side by side, where the same reads
// amid other work would wait one after another.

// warmEntries reads one entry in each cache line.
func (v *Viewer) warmEntries(b *bench) {
	var sum uint32
	for i := 0; i < len(v.entries); i += 4 {
		sum += v.entries[i].index
	}
	b.warmth = uint64(sum)
}

// warmRecords reads what survey will need of the entries that have no short cut.
func (v *Viewer) warmRecords(b *bench) {
	slow, count := resized(b.chosen, len(v.entries)), 0
	for i := range v.entries {
		slow[count] = uint32(i)
		count += int((uint32(v.entries[i].gait) - 1) >> 31) // walking
	}
	var sum uint64
	for _, i := range slow[:count] {
		n := &v.entries[i]
		r := &v.records[n.record]
		sum += r.sent + uint64(r.wait) + v.server.entities[n.index].changed
	}
	b.chosen, b.warmth = slow, sum
}
