package replicate

import (
	"github.com/earshot-go/earshot/replicate/internal/compose"
	"github.com/earshot-go/earshot/replicate/internal/view"
)

// Mentioned returns the entities that the viewer's last packet named in any way.
func (v *Viewer) Mentioned() (keys []Key) {
	for i := range v.sender.View.Len() {
		if key, _ := v.sender.View.At(i); v.sender.View.Mentioned(key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// Records returns how many entities the viewer keeps a record of.
func (v *Viewer) Records() int { return v.sender.View.Len() }

// Tracks returns how many entities the replica keeps a track of.
func (p *Replica) Tracks() int { return len(p.core.Tracks()) }

// DisableFastPaths makes the server classify and encode every entity in full.
func (s *Server) DisableFastPaths() { s.shared.Views.DisableFastPaths() }

// Choice is one entity's part of a packet.
type Choice = view.Choice

// Explain has the server report what it puts in each packet.
func (s *Server) Explain(report func(choices []Choice)) {
	s.shared.OnPacket = func(from *compose.Sender, scratch *view.Scratch) { report(from.View.Choices(scratch)) }
}

// Outcome says what came of the last call for a packet, and the stream's state after it.
func (v *Viewer) Outcome() (outcome, state string) {
	return v.sender.Outcome().String(), v.sender.Stream.State().String()
}

// Paths counts how the entities of one view were handled in one tick.
type Paths struct {
	All    int
	Idle   int // passed over from now on
	Steady int // encoded in a run
	Packed int // encoded singly, as a packed delta
	Cached int // ages of baselines that the tick's delta cache holds
}

// Paths describes the viewer's last AppendPacket, which must be the server's last.
func (v *Viewer) Paths() Paths {
	scratch := v.server.shared.Views.Acquire()
	defer v.server.shared.Views.Release(scratch)
	p := Paths{All: v.sender.View.Len()}
	p.Idle, p.Cached = v.sender.View.FastPaths()
	p.Steady, p.Packed = scratch.Batch.FastUpdates()
	return p
}

// EventsSent counts the reliable events in the last packet, until its fate is known.
func (v *Viewer) EventsSent() int { return v.sender.Outbox.InFlight(v.sender.Stream.Last()) }
