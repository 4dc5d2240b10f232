package replicate

// Mentioned returns the entities that the viewer's last packet named in any way.
func (v *Viewer) Mentioned() (keys []Key) {
	for i := range v.entries {
		if _, r, _ := v.lookUp(v.entries[i].key()); r.sent&slotOf(v.stream.seq) != 0 {
			keys = append(keys, v.entries[i].key())
		}
	}
	return keys
}

// Records returns how many entities the viewer keeps a record of.
func (v *Viewer) Records() int { return len(v.entries) }

// Tracks returns how many entities the replica keeps a track of.
func (p *Replica) Tracks() int { return len(p.tracks) }

// DisableFastPaths makes the server classify and encode every entity in full.
func (s *Server) DisableFastPaths() { s.slow = true }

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
	s := v.server
	p := Paths{All: len(v.entries), Cached: len(s.sheets.popular)}
	for _, u := range s.benches.free[len(s.benches.free)-1].updates {
		if u.form == formRun {
			p.Steady += int(u.count)
		} else if u.form == formInline && u.size > 0 {
			p.Packed++
		}
	}
	for _, n := range v.entries {
		if n.gait == idle {
			p.Idle++
		}
	}
	return p
}
