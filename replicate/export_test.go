package replicate

// Mentioned returns the entities that the viewer's last packet named in any way.
func (v *Viewer) Mentioned() (keys []Key) {
	for i := range v.records {
		if r := &v.records[i]; r.sent&slotOf(v.stream.seq) != 0 {
			keys = append(keys, r.key())
		}
	}
	return keys
}

// Records returns how many entities the viewer keeps a record of.
func (v *Viewer) Records() int { return len(v.records) }

// Tracks returns how many entities the replica keeps a track of.
func (p *Replica) Tracks() int { return len(p.tracks) }
