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
