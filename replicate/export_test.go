package replicate

import "github.com/earshot-go/earshot/replicate/internal/view"

// Mentioned returns the entities that the viewer's last packet named in any way.
func (v *Viewer) Mentioned() (keys []Key) {
	for i := range v.view.Len() {
		if key, _ := v.view.At(i); v.view.Mentioned(key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// Records returns how many entities the viewer keeps a record of.
func (v *Viewer) Records() int { return v.view.Len() }

// Tracks returns how many entities the replica keeps a track of.
func (p *Replica) Tracks() int { return len(p.core.Tracks()) }

// DisableFastPaths makes the server classify and encode every entity in full.
func (s *Server) DisableFastPaths() { s.views.DisableFastPaths() }

// Choice is one entity's part of a packet.
type Choice = view.Choice

// Explain has the server report what it puts in each packet.
func (s *Server) Explain(report func(v *Viewer, choices []Choice)) {
	s.onPacket = func(v *Viewer, scratch *view.Scratch) { report(v, v.view.Choices(scratch)) }
}

// Outcome says what came of the last call for a packet, and the stream's state after it.
func (v *Viewer) Outcome() (outcome, state string) {
	return v.outcome.String(), v.stream.State().String()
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
	scratch := v.server.views.Acquire()
	defer v.server.views.Release(scratch)
	p := Paths{All: v.view.Len()}
	p.Idle, p.Cached = v.view.FastPaths()
	p.Steady, p.Packed = scratch.Batch.FastUpdates()
	return p
}

// EventsSent counts the reliable events in the last packet, until its fate is known.
func (v *Viewer) EventsSent() int { return v.outbox.InFlight(v.stream.Last()) }
