package replicate

import (
	"math"
	"time"
)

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
	// RoundTrip is smoothed, and without [Viewer.ReceiveAt] as coarse as a tick.
	RoundTrip time.Duration
	// Silence is the time since the client last showed that it is receiving: it
	// grows when either direction is dead. Close a viewer whose silence has gone
	// on too long.
	Silence time.Duration
	// Throttled reports that about 64 packets are unacknowledged, so that the
	// viewer sends no news until the client answers.
	Throttled bool
	// Bandwidth is the bits a second that congestion control thinks the path
	// carries, or 0 while the path has shown no limit.
	Bandwidth int
	// SendRate is the packets a second that the viewer sends when it has more news
	// than fits: the tick rate, unless it was given less or has lowered its own.
	SendRate float64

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
	if v.server == nil {
		return v.final
	}
	counts, inputs := v.sender.View.Counts(), v.sender.Inputs.Stats()
	stats := ViewerStats{
		Loss: v.sender.Path.Loss(), RoundTrip: v.sender.Path.RoundTrip(),
		Silence: v.sender.Stream.Silence(v.server.shared.Clock.Now()), Throttled: !v.sender.Stream.CarriesNews(),
		Bandwidth: int(min(v.sender.Path.Bandwidth(), math.MaxInt32)), SendRate: v.sender.Pacer.SendRate(),
		InView: counts.InView, Waiting: counts.Waiting, LongestWait: counts.LongestWait,
		InputsAccepted: inputs.Accepted, InputsLate: inputs.Late, InputsRefused: inputs.Refused, InputLead: uint64(v.sender.Inputs.Lead()),
	}
	stats.Packets, stats.Bits = v.sender.Sent()
	stats.EventsQueued, stats.EventsExpired = v.sender.Events()
	stats.Arrived, stats.Lost = v.sender.Path.Fates()
	for _, k := range counts.Kinds {
		stats.Updates += k.Updates
	}
	return stats
}

// Stats describes this kind's part of a viewer's stream.
func (k *Kind[T]) Stats(v *Viewer) KindStats {
	if v.server == nil || k.check(v.server.definitions) != nil {
		return KindStats{}
	}
	return KindStats(v.sender.View.Counts().Kinds[k.index])
}
