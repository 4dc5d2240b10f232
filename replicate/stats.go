package replicate

import "time"

// ViewerStats describes one viewer's stream. Counts run from [Server.AddViewer].
type ViewerStats struct {
	Packets uint64 // sent
	Bits    uint64 // sent, with headers and [Config.Overhead]
	Updates uint64 // entity states sent, resends included

	// Arrived and Lost count the packets whose fate is known. One that was
	// overtaken counts as lost, since the replica refuses it.
	Arrived, Lost uint64
	// Loss is the share of recent packets that were lost, from 0 to 1.
	Loss float64
	// RoundTrip is smoothed, and as coarse as a tick.
	RoundTrip time.Duration
	// Silence is the time since the client was last heard. Close a viewer whose
	// silence has gone on too long.
	Silence time.Duration
	// Throttled reports that about 64 packets are unacknowledged, so that the
	// viewer sends no news until the client answers.
	Throttled bool

	InView      int    // entities
	Waiting     int    // entities whose news did not fit this tick
	LongestWait uint64 // the most ticks for which one has ever waited

	EventsQueued  int    // unsent, or reliable and unacknowledged
	EventsExpired uint64 // unreliable events that found no room within a second

	InputsAccepted uint64
	InputsLate     uint64 // accepted after their tick
	InputsRefused  uint64 // too late, too early or too many
	InputLead      uint64 // how many ticks ahead the client is asked to send
}

// KindStats is the part of a viewer's stream that one kind of entity takes.
type KindStats struct {
	Bits        uint64 // of states and their ids
	Updates     uint64
	Waiting     int
	LongestWait uint64
}

// Stats describes the viewer's stream.
func (v *Viewer) Stats() ViewerStats {
	stats := v.stats
	if v.server == nil {
		return stats
	}
	for _, k := range v.kinds {
		stats.Updates += k.Updates
	}
	if v.stream.seq > 0 {
		stats.Silence = v.server.now - v.stream.lastHeard
	}
	stats.Throttled = !v.stream.open()
	stats.EventsQueued = v.outbox.len()
	stats.InputLead = v.inputs.lead
	return stats
}

// Stats describes this kind's part of a viewer's stream.
func (k *Kind[T]) Stats(v *Viewer) KindStats {
	if v.server == nil || !v.server.catalog.hasKind(k.index, k.layout) {
		return KindStats{}
	}
	return v.kinds[k.index]
}

func (v *Viewer) beginCounts() {
	if v.stats.Waiting == 0 {
		return
	}
	v.stats.Waiting = 0
	for i := range v.kinds {
		v.kinds[i].Waiting = 0
	}
}

func (v *Viewer) countSent(u *update, bits int) {
	k := &v.kinds[u.kind]
	k.Updates += uint64(u.count)
	k.Bits += uint64(bits)
}

// postpone records that some updates found no room this tick.
func (v *Viewer) postpone(updates []update) {
	for i := range updates {
		u := &updates[i]
		if u.copies > 0 {
			continue
		}
		r := v.recordOf(u)
		r.wait = min(r.wait+v.elapsed, maxWait)
		v.stats.Waiting++
		v.stats.LongestWait = max(v.stats.LongestWait, uint64(r.wait))
		if u.form != formDeparture {
			k := &v.kinds[u.kind]
			k.Waiting++
			k.LongestWait = max(k.LongestWait, uint64(r.wait))
		}
	}
}

// countFates records the packets that an acknowledgement of newest has settled.
func (v *Viewer) countFates(newest uint64) {
	st, stats := &v.stream, &v.stats
	for seq := st.confirmed + 1; seq <= newest; seq++ {
		lost := 0.0
		if st.arrived&slotOf(seq) != 0 {
			stats.Arrived++
		} else {
			stats.Lost++
			lost = 1
		}
		stats.Loss += (lost - stats.Loss) / 64
	}
	if newest-st.confirmed == window-1 {
		return // a probe, which may have been repeated
	}
	trip := v.server.now - st.sentAt[newest%window]
	if stats.RoundTrip == 0 {
		stats.RoundTrip = trip
	}
	stats.RoundTrip += (trip - stats.RoundTrip) / 8
}
