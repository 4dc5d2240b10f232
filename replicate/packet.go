package replicate

// AppendPacket appends this tick's packet for the viewer to dst. It appends
// nothing, and there is nothing to send, if the viewer has no news, is saving its
// budget, is waiting for a silent client, or has already been served this tick.
// The only error is [ErrNoViewer].
func (v *Viewer) AppendPacket(dst []byte) ([]byte, error) {
	s := v.server
	if s == nil {
		return dst, ErrNoViewer
	}
	b := s.benches.get()
	dst = v.serve(dst, b)
	s.benches.put(b)
	return dst, nil
}

func (v *Viewer) serve(dst []byte, b *bench) []byte {
	s := v.server
	if v.served == s.tick {
		return dst
	}
	v.elapsed = 1
	if v.served != 0 {
		v.elapsed = uint32(min(s.tick-v.served, maxWait))
	}
	v.served = s.tick
	v.look(b)
	v.survey(b, !v.crowded)
	v.lookAtCrowd(b)
	v.inputs.advance(s.tick)
	v.outbox.expire(s.tick, &v.stats)
	v.beginCounts()

	room := v.packetBitsWithin(v.pacer.allowance(s.now, s.cfg.interval()))
	b.out.Reset(dst)
	var ok bool
	if v.stream.open() {
		ok = v.compose(b, room)
	} else {
		v.postpone(b.updates)
		ok = v.probe(b, room)
	}
	if ok {
		cost := v.cost(b.out.Len())
		v.pacer.spend(cost, s.now)
		v.stream.lastSent = s.now
		v.stats.Packets++
		v.stats.Bits += uint64(cost)
		dst = b.out.Bytes()
	}
	b.out.Reset(nil)
	v.dropSpent(b)
	return dst
}

// cost returns what a packet of so many bits takes from the budget.
func (v *Viewer) cost(bits int) int64 { return int64(8 * (bytesFor(bits) + v.server.cfg.Overhead)) }

// affords reports whether a packet of so many bits fits, and saves up for it if not.
func (v *Viewer) affords(bits, room int) bool {
	if bits > room {
		v.pacer.saving = v.cost(bits)
	}
	return bits <= room
}

// compose writes the next packet, in at most room bits, if one is due.
func (v *Viewer) compose(b *bench, room int) bool {
	s, st, w := v.server, &v.stream, &b.out
	messages := v.messageDemand(room)
	news := len(b.updates) > 0 || messages.first > 0 || v.inputs.hasNews()
	// While news is in flight, empty packets draw the acknowledgement that reveals its loss.
	if !news && st.seq > 0 && st.news <= st.base && s.now-st.lastSent < s.cfg.KeepAlive {
		return false
	}
	v.writeHeader(w, st.seq+1, s.tick)
	v.inputs.writeStatus(w)
	frame := w.Len() + tailBits
	total := measure(b.updates)
	runs := !v.crowded
	if v.crowded = frame+total.bits()+messages.total > room; v.crowded {
		if runs {
			v.survey(b, false)
			total = measure(b.updates)
		}
		var ok bool
		if total, ok = v.choose(b, total, frame, room, messages); !ok {
			v.postpone(b.updates)
			return false
		}
	}
	v.writeUpdates(b, total)
	w.Bool(b.synced)
	news = v.writeMessages(w, room) || news
	if v.crowded {
		v.takeTurns()
	}
	v.inputs.sent(st.seq + 1)
	st.sent(s.tick, s.now, news)
	if st.reliable {
		v.settle()
	}
	return true
}

// probe writes the empty packet that fills the window, or repeats it bit for bit.
func (v *Viewer) probe(b *bench, room int) bool {
	s, st, w := v.server, &v.stream, &b.out
	// A client that is answering must get its places in the window back for news.
	if st.reliable || s.now-st.lastSent < probeEvery || s.tick-st.progressed <= s.cfg.ticks(probeEvery) {
		return false
	}
	if st.probing() {
		v.writeHeader(w, st.seq, st.tickAt(0))
	} else {
		v.writeHeader(w, st.seq+1, s.tick)
	}
	w.Bool(false) // no input status
	w.Golomb(0, countOrder)
	w.Golomb(0, 0)
	w.Bits(0, tailBits)
	if !v.affords(w.Len(), room) {
		return false
	}
	if !st.probing() {
		st.sent(s.tick, s.now, false)
	}
	return true
}
